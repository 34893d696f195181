// How the GPUs of a job spend their time in collectives, and which of them the others wait for.
#pragma once

#include <string>
#include <vector>

#include "report/zoom_levels.h"

namespace wg::analysis {

// One process's use of one GPU.
struct RankTimes {
  std::string label;  // "rank 3", or "GPU 1"
  int64_t clock_offset = 0;
  int64_t collectives = 0;
  int64_t overlapped = 0;  // Time in collectives during which another kernel ran.
  int64_t exposed = 0;     // The rest of that time.
  // These three are of the collectives that were found on another GPU too.
  double waited = 0;   // For the last to arrive.
  double awaited = 0;  // How long the others waited, on average, when it came last.
  int64_t times_last = 0;
};

// A collective in which `first` waited for `last`.
struct CollectiveWait {
  report::Collective first, last;
  std::string first_rank, last_rank;
};

struct RankWaits {
  std::vector<RankTimes> ranks;         // The one that others wait for most comes first.
  std::vector<CollectiveWait> longest;  // The longest first.
  std::string verdict;
  std::string note_on_clocks;
};

RankWaits waits_among_ranks(const report::Report& report, const report::ZoomLevels& zoom, size_t most_waits);

}  // namespace wg::analysis
