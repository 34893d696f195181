// Requests of one group that have no pattern, waiting to be counted. Counting one alone is a long chain of steps that
// wait for each other. Eight together take a vector's lanes each (fast/queues-inl.h).
#pragma once

#include "sim/count/counters.h"

namespace wg::sim {

struct RequestQueue {
  static constexpr uint32_t most = 8;

  void flush(Counters& counters) {
    if (size > 0) count_all(*this, counters);
    size = 0;
  }

  alignas(64) std::array<PerLane<uint32_t>, most> rows{};
  uint32_t size = 0;
  void (*count_all)(RequestQueue& queue, Counters& counters) = nullptr;
  uint32_t counter = 0;  // The group's.
  const AccessGroup* group = nullptr;

  // The rest is for global memory, where rows count from the start of `first_line`.
  std::array<SmSlot, most> slots{};
  TrackedRange range;
  uint64_t first_line = 0;
  TouchedRun touched;
};

}  // namespace wg::sim
