// Those of a worker's sums that say what native code it needs.
#pragma once

#include "sim/exec/placement.h"

namespace wg::sim::native {

struct Usage {
  struct Segment {
    uint64_t executions = 0;
    uint64_t idle_lanes = 0;
  };

  std::vector<Segment> segments;
  std::vector<std::array<uint64_t, placed_layouts>> handled_moves;
};

}  // namespace wg::sim::native
