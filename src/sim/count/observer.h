// All that the executor knows of counting: it reports each segment that a path finishes and each memory request.
// The calls are inline and only add to one thread's own sums; tally.h turns those into counts after the launch.
#pragma once

#include "sim/count/footprint.h"

namespace wg::sim {

struct SegmentTally {
  uint64_t executions = 0;
  uint64_t idle_lanes = 0;
  uint64_t divergences = 0;
};

// The allocation that an access used last, which it most likely uses next.
struct Window {
  uint64_t begin = 0;
  uint64_t size = 0;
  Footprint* footprint = nullptr;

  bool holds(uint64_t address, uint64_t bytes) const {
    return address - begin < size && bytes <= size - (address - begin);
  }
  void touch(uint64_t address, uint32_t sectors) const { footprint->touch(address, sectors); }
};

// The last irregular shared request of an access. Moving all its addresses by whole words changes no conflict.
struct BankPattern {
  alignas(64) PerLane<uint32_t> offsets{};  // From the first lane's word; 0 for inactive lanes.
  Mask lanes = 0;
  int32_t lowest = 0;
  int32_t highest = 0;
  BankTraffic traffic;
};

struct AccessTally {
  struct Sums {
    uint64_t requests = 0;
    uint64_t sectors = 0;
    uint64_t ideal_sectors = 0;
    uint64_t lines = 0;

    void add(Traffic traffic) {
      ++requests;
      sectors += traffic.sectors;
      ideal_sectors += traffic.ideal_sectors;
      lines += traffic.lines;
    }
  };

  void on_global(Traffic traffic) { global.add(traffic); }
  void on_local(Traffic traffic) { local.add(traffic); }
  void on_shared(BankTraffic traffic) {
    ++shared_requests;
    if (traffic.wavefronts == 1) return;
    further_wavefronts += traffic.wavefronts - 1;
    conflicts += traffic.conflicts;
  }

  Window window;
  Sums global;
  uint64_t shared_requests = 0;
  uint64_t further_wavefronts = 0;
  uint64_t conflicts = 0;
  Sums local;
  BankPattern pattern;
};

class Observer {
 public:
  Observer() = default;
  Observer(SegmentTally* segments, AccessTally* accesses) : segments_(segments), accesses_(accesses) {}

  void on_segment(uint32_t segment, Mask lanes) const {
    ++segments_[segment].executions;
    if (lanes != all_lanes) segments_[segment].idle_lanes += count_lanes(~lanes);
  }
  void on_divergence(uint32_t segment) const { ++segments_[segment].divergences; }
  AccessTally& access(uint32_t counter) const { return accesses_[counter]; }

 private:
  SegmentTally* segments_ = nullptr;
  AccessTally* accesses_ = nullptr;
};

}  // namespace wg::sim
