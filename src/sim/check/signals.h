// The ways in which threads order their accesses through memory: fences and flags, mbarriers, and groups of copies.
#pragma once

#include <deque>
#include <unordered_map>
#include <utility>

#include "sim/check/block_order.h"

namespace wg::sim {

// What has been released at each address.
using Releases = std::unordered_map<uint64_t, VectorClock>;

// What the blocks of a launch have in common.
struct GridSignals {
  Releases releases;
  VectorClock at_barrier;
  uint64_t barrier_arrivals = 0;
};

// For one running block.
class Signals {
 public:
  // An mbarrier's init, which all its uses must follow.
  struct Initialisation {
    Threads thread;
    Stamp stamp;
  };

  Signals(BlockOrder& order, GridSignals& grid, const AccessTime& now, DryRunBudget& budget)
      : order_(order), grid_(grid), now_(now), budget_(budget) {}
  void start();

  void fence(const Threads& threads);
  // Whether this is the warp's first store since its fence, and so likely to be a flag.
  bool take_fence(uint32_t warp) {
    return (std::exchange(fenced_warps_, fenced_warps_ & ~lane_bit(warp)) >> warp & 1) != 0;
  }

  // For a strong write and a strong read. `home` is of the block whose shared memory it is, or else this.
  void release(const Access& access, Signals& home);
  void acquire(const Access& access, const Signals& home);

  // Gives the init if the threads are not ordered after it.
  std::optional<Initialisation> use_mbarrier(const Threads& threads, MbarrierAction action, Signals& home,
                                             uint32_t address, bool completed);

  void commit_copies(const Threads& threads, Engine engine);
  void wait_for_copies(const Threads& threads, Engine engine, uint32_t groups_left_pending);

 private:
  struct MbarrierState {
    std::optional<Initialisation> initialisation;
    VectorClock arrivals;
    VectorClock completed;
  };

  struct Commit {
    Mask lanes;
    AccessTime time;
  };

  bool arrive_at_grid_barrier(const Access& access);
  void release_at(Releases& releases, uint64_t key, const VectorClock& clock);

  BlockOrder& order_;
  GridSignals& grid_;
  const AccessTime& now_;
  DryRunBudget& budget_;
  Releases in_block_;
  // What any of the block's threads has put behind a fence. It is usual for one thread to set the flag for all.
  VectorClock fenced_for_block_;
  VectorClock fenced_for_grid_;
  Mask fenced_warps_ = 0;
  std::map<uint32_t, MbarrierState> mbarriers_;
  std::map<std::pair<uint32_t, Engine>, std::deque<Commit>> commits_;  // By warp. Those not yet awaited.
};

// Whether a strong access, or a fence, reaches only the threads of its own block.
inline bool is_block_scoped(const PtxSite& site) { return site.form.has(ptx::Flag::cta); }

}  // namespace wg::sim
