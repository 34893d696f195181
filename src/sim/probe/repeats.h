// Finds one block's global accesses that repeat earlier ones.
#pragma once

#include <bitset>
#include <unordered_map>

#include "sim/dry_run.h"

namespace wg::sim {

// The loads of data that any thread of the block has loaded before, which shared memory could have served.
class RepeatedLoads {
 public:
  explicit RepeatedLoads(DryRunBudget& budget) : budget_(budget) {}

  // The share of its lanes that repeat.
  double add(const Access& access);

 private:
  DryRunBudget& budget_;
  std::unordered_map<uint64_t, std::bitset<gpu::line_bytes>> starts_by_line_;
};

// The stores that overwrite what the same threads have just stored, with nothing between that would show it to others.
class RepeatedStores {
 public:
  bool add(const Access& access);
  void forget(uint32_t warp) { recent_[warp].clear(); }

 private:
  struct Store {
    PerLane<uint64_t> addresses;
    Mask lanes;
  };

  std::unordered_map<uint32_t, std::vector<Store>> recent_;  // By warp, the latest last.
};

}  // namespace wg::sim
