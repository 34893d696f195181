#pragma once

#include <span>
#include <vector>

#include "analysis/compare/summary.h"

namespace wg::analysis {

struct Matching {
  std::vector<std::pair<const GroupSummary*, const GroupSummary*>> pairs;
  std::vector<const GroupSummary*> only_before;
  std::vector<const GroupSummary*> only_after;
};

// Pairs by name and shape, and by signature too where kernels share a name. A kernel that has one shape left over on
// each side is paired as well. `renames` gives the new bare names of old kernels.
Matching match_groups(std::span<const GroupSummary> before, std::span<const GroupSummary> after,
                      const report::ByName<std::string>& renames = {});

enum class Trend { same, too_close, lower, higher, not_comparable };

struct Change {
  report::Value before;
  report::Value after;
  double noise;  // How far apart they may be by chance.
  Trend trend;
};

// Between typical launches. Values of different origins are never comparable.
Change change_in(std::string_view metric, const Spread& before, const Spread& after);

// Between the sums over all launches. Nothing unless every launch on both sides has the metric.
std::optional<Change> change_in_total(std::string_view metric, std::span<const GroupSummary> before,
                                      std::span<const GroupSummary> after);

// "faster", "too close to call", ...
std::string_view name_of_time_trend(Trend trend);

}  // namespace wg::analysis
