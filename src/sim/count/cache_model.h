// Estimates what the L1 and L2 caches do with a launch's global requests, from samples of them.
//
// L1 sees the first requests of a few multiprocessors, and a few of their lines for much longer. L2 sees a few lines of
// every multiprocessor. A sample of lines goes to a cache that is as much smaller. What hits in L1 would hit in L2 too,
// so L1 need not come first. Exact counts then scale both.
#pragma once

#include <span>

#include "sim/count/line_sample.h"

namespace wg::sim {

// Where and when a warp runs on the modelled GPU.
struct SmSlot {
  uint64_t turn = 0;  // As in LineEvent.
  uint32_t multiprocessor = 0;
  uint32_t highest_hash = 0;  // A line with a higher one is of no interest.
};

class CacheModel {
 public:
  explicit CacheModel(const LaunchConfig& config);

  SmSlot slot_of(uint64_t block) const;

  // For the request that is so many turns ahead of the slot's. May lower the slot's highest hash.
  void add(SmSlot& slot, uint32_t turns_ahead, uint32_t access, uint64_t allocation, LineUse use) {
    LineEvent event{slot.turn + turns_ahead, 0, access, allocation, use.line, use.sectors, sectors_in(use.sectors)};
    bool may_want_less = l2_.add(event);
    if (feeds_l1(slot.multiprocessor)) {
      event.cache = slot.multiprocessor;
      may_want_less |= l1_.add(event);
      may_want_less |= long_l1_.add(event);
    }
    if (may_want_less) slot.highest_hash = highest_hash(slot.turn, slot.multiprocessor);
  }

  // For the blocks that start from now on.
  void stop_sampling() { is_stopped_ = true; }

  // Does on the calling thread what merging would otherwise do for all.
  void settle();
  void merge(const CacheModel& other);

  // Adds its own part of what `estimate` goes by. False, for samples that are too large to be worth comparing.
  bool add_inputs(std::vector<uint64_t>& words);

  // `sectors` has the exact count of each access. Adds the traffic of L1, L2 and DRAM to the result's totals.
  void estimate(std::span<const AccessPlan> accesses, std::span<const uint64_t> sectors, LaunchResult& result);

 private:
  static bool feeds_l1(uint32_t multiprocessor) { return multiprocessor % multiprocessors_per_l1_sampled == 0; }
  static constexpr uint32_t multiprocessors_per_l1_sampled = 48;

  uint32_t highest_hash(uint64_t turn, uint32_t multiprocessor) const;

  const LaunchConfig& config_;
  LineSample l1_;
  LineSample long_l1_;
  LineSample l2_;
  bool is_stopped_ = false;
};

}  // namespace wg::sim
