// What changed from one report to another, and why.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/advice/advice.h"
#include "analysis/compare/time_range.h"

namespace wg::analysis {

using NamedChanges = std::vector<std::pair<std::string, Change>>;

struct PairDifference {
  Pair pair;
  std::optional<Change> time;

  static PairDifference of(const Pair& pair) { return {pair, change_in_time(pair)}; }
};

// Points into the summaries that it was made from.
struct Difference {
  std::string source_before;
  std::string source_after;
  std::vector<std::string> caveats;
  std::vector<PairDifference> pairs;  // The largest change in total time first.
  Groups only_before;
  Groups only_after;
  std::optional<Change> total_time;  // Without the kernels that are order-dependent on both sides.
  bool has_same_launches;

  // Whether a kernel is slower by more than its noise, and than this share. Where launches differ, so may the total be.
  bool has_regression(double tolerance) const;
};

// Neither side may be empty.
Difference difference_between(const Groups& before, const Groups& after, const report::ByName<std::string>& renames);

// What limits the launch that stands for a group. Empty if it is not known.
std::string_view limit_of(const GroupSummary& group);

// Why a pair's time changed. It takes all the pair's metrics, so it is worked out only for those that are shown.
struct Explanation {
  NamedChanges changes;           // Every metric but time that moved beyond its noise, the furthest first.
  NamedChanges reasons;           // Those among them that are work or resources, and so can explain a change in time.
  std::string_view limit_before;  // Empty if it is not known.
  std::string_view limit_after;
  std::vector<Advice> fixed;
  std::vector<Advice> arisen;
};

// Unless `needs_limits`, the limits may be left out where nothing changed.
Explanation explanation_of(const Pair& pair, bool needs_limits);

}  // namespace wg::analysis
