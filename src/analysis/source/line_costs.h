// A launch's counts by source line, and which of them to look at.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "analysis/launch_profile.h"
#include "report/inlined_calls.h"

namespace wg::analysis {

struct LineCost {
  report::Metrics own;
  report::Metrics inlined;    // Of the code that its calls brought in, at any depth.
  std::vector<size_t> sites;  // Indexes of the instructions of both.
};

struct FileCosts {
  std::string path;
  std::string name;  // As much of the path's end as tells it from the launch's other files.
  std::map<int64_t, LineCost> lines;
};

struct SourceCosts {
  SourceCosts(const report::Report& report, const std::vector<report::Site>& sites);

  report::Metrics totals;
  std::map<report::Id, FileCosts> files;
  std::vector<report::InlinedCalls> calls;
  std::map<size_t, size_t> calls_by_site;  // Indexes.
};

// The instruction that advice is about, and the count that shows it best.
struct AdviceSite {
  size_t index;
  std::string_view metric;
};
std::optional<AdviceSite> site_of(const Advice& advice, std::span<const report::Site> sites);

// The counts to show first, the most telling first.
std::vector<std::string_view> telling_metrics(const LaunchProfile& profile, const report::Metrics& totals);

}  // namespace wg::analysis
