// How evenly the runs of a joined report share the work.
#pragma once

#include <optional>
#include <vector>

#include "report/report.h"

namespace wg::analysis {

struct RankLoad {
  const report::Run* run;
  uint64_t launches = 0;
  double total_ns = 0;
};

struct Imbalance {
  const report::Run* slowest = nullptr;
  double longest_ns = 0;
  double mean_ns = 0;  // Over all runs, those that launched nothing too.

  // How many times faster the job's kernels would be if they were shared evenly.
  double ratio() const { return mean_ns > 0 ? longest_ns / mean_ns : 1; }
};

struct Balance {
  std::vector<RankLoad> ranks;
  Imbalance all;
  std::vector<std::pair<const report::Kernel*, Imbalance>> kernels;  // The one that costs most waiting first.
};

// Nothing for a single run.
std::optional<Balance> balance_of(const report::Report& report);

}  // namespace wg::analysis
