// What changed from one report to another, and why.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/advice/advice.h"
#include "analysis/compare/matching.h"

namespace wg::analysis {

using NamedChanges = std::vector<std::pair<std::string, Change>>;

struct PairDifference {
  const GroupSummary* before;
  const GroupSummary* after;
  std::optional<Change> time;
  NamedChanges changes;  // Every other metric that moved beyond its noise, the furthest first.
  NamedChanges reasons;  // Those among them that are work or resources, and so can explain a change in time.
  std::string limit_before;
  std::string limit_after;
  std::vector<Advice> mended;
  std::vector<Advice> arisen;
};

// Points into the summaries that it was made from.
struct Difference {
  std::string source_before;
  std::string source_after;
  std::vector<std::string> caveats;
  std::vector<PairDifference> pairs;  // The largest change in total time first.
  std::vector<const GroupSummary*> only_before;
  std::vector<const GroupSummary*> only_after;
  std::optional<Change> total_time;

  // Whether a kernel is slower by more than its noise, and than this share.
  bool has_regression(double tolerance) const;
};

struct Side {
  const report::Report& report;
  std::span<const GroupSummary> groups;
};

Difference difference_between(const Side& before, const Side& after, const report::ByName<std::string>& renames);

}  // namespace wg::analysis
