#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/advice/advice.h"
#include "analysis/verdict.h"
#include "report/report.h"

namespace wg::analysis {

// All that is known of one launch.
struct LaunchProfile {
  report::Launch launch;
  report::Metrics metrics;
  bool has_counters;
  std::vector<report::Site> sites;
  std::optional<Verdict> verdict;
  std::vector<Advice> advice;
  bool has_advice_for_others = false;  // Which was dropped, since only a library's authors could follow it.

  // Whether the rules had what they need, so that their silence means that there is nothing to fix.
  bool is_well_known() const {
    return verdict && !lacks_groups(metrics) && metrics.contains(metrics::global_load_sectors);
  }
};

LaunchProfile profile_of(const report::Report& report, const report::Launch& launch);

// The same metrics as its profile has, at less cost.
report::Metrics all_metrics_of(const report::Report& report, const report::Launch& launch);

// The launch that stands for a group.
report::Id best_known_launch(const report::LaunchGroup& group);
LaunchProfile profile_of(const report::Report& report, const report::LaunchGroup& group);

struct Line {
  report::Place place;
  report::Metrics metrics;
};

// The instructions' counts added up by source line, in the order of the source.
std::vector<Line> lines_of(const std::vector<report::Site>& sites);

// The command that collects all counters, and those for each instruction, for this launch's kernel.
std::string command_for_details(const report::Launch& launch);

// The command that collects all counters for this one launch, if the program launches its kernels in the same order.
std::string command_for_launch(const report::Report& report, const report::Launch& launch);
// What an imported file does not tell that command. Empty for a run of our own.
std::string note_on_command(const report::Launch& launch);

}  // namespace wg::analysis
