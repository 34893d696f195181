// PTX's causality order, as the threads of one running block see it: which earlier accesses precede their next.
//
// __syncthreads and __syncwarp for a whole warp only set a time. Everything rarer goes through vector clocks.
#pragma once

#include <map>

#include "sim/check/vector_clock.h"
#include "sim/dry_run.h"

namespace wg::sim {

class BlockOrder {
 public:
  // `now` is the time of the latest request.
  BlockOrder(uint32_t threads, const AccessTime& now, DryRunBudget& budget);
  void start(uint32_t block);

  uint32_t block() const { return block_; }
  AccessTime last_barrier() const { return barrier_time_; }

  // These give the lanes whose part in an earlier request precedes all that the block, a warp or a lane does next.
  Mask before_block(Stamp earlier) const {
    return is_own(earlier) && earlier.time <= barrier_time_ ? all_lanes : clock_.lanes_after(earlier);
  }
  Mask before_warp(Stamp earlier, uint32_t warp) const {
    const WarpOrder& order = warps_[warp];
    if (is_own(earlier) && earlier.agent.warp == warp && earlier.time <= order.sync_time) return all_lanes;
    return before_block(earlier) | order.clock.lanes_after(earlier);
  }
  // Beyond what precedes its whole warp.
  Mask before_lane(Stamp earlier, Agent agent, uint32_t lane) const;

  // Call it before anything else that these lanes do.
  void resume(uint32_t warp, Mask lanes) {
    if ((warps_[warp].waiting & lanes) != 0) finish_waits(warps_[warp], lanes);
    warps_[warp].busy |= lanes;
  }
  void exit(uint32_t warp, Mask lanes) { warps_[warp].alive &= ~lanes; }

  void arrive_at_warp_barrier(uint32_t warp, Mask lanes, Mask members);
  void arrive_at_barrier(uint32_t warp, Mask lanes, BarrierUse use);
  // True if it was a barrier for the whole block.
  bool release_barrier(uint32_t id);

  // All that precedes these lanes' next instruction.
  VectorClock clock_of(uint32_t warp, Mask lanes) const;
  // Their copies up to a time.
  VectorClock clock_of_copies(Agent agent, Mask lanes, AccessTime time) const;
  void acquire(uint32_t warp, Mask lanes, const VectorClock& clock);
  // Each lane learns of its own copies up to a time.
  void await_copies(Agent agent, Mask lanes, AccessTime time);

 private:
  struct WarpOrder {
    Mask alive = 0;
    AccessTime sync_time = 0;  // Of the last barrier for all its lanes.
    VectorClock clock;

    Mask waiting = 0;         // At a barrier whose other members have not all come.
    PerLane<Mask> members{};  // Of each lane's last barrier.
    Mask busy = 0;            // Have done something since.

    Mask with_clocks = 0;
    PerLane<VectorClock> lane_clocks;
    BlockTimes awaited;  // Copies of which only their own lanes know.
    Mask with_times = 0;
    std::unique_ptr<PerLane<PerLane<AccessTime>>> lane_times;  // What each lane knows of each other's requests.
  };

  // One that counts its threads.
  struct NamedBarrier {
    VectorClock clock;
    Mask waiting_warps = 0;
  };

  bool is_own(Stamp stamp) const { return stamp.block == block_ && stamp.agent.engine == Engine::thread; }
  void finish_waits(WarpOrder& warp, Mask lanes);
  void sync_lanes(WarpOrder& warp, Mask lanes);
  void sync_warp(WarpOrder& warp);
  VectorClock joined_clocks(const WarpOrder& warp, Mask lanes) const;

  const AccessTime& now_;
  DryRunBudget& budget_;
  uint32_t threads_;
  uint32_t block_ = 0;
  AccessTime barrier_time_ = 0;
  VectorClock clock_;
  std::vector<WarpOrder> warps_;
  std::map<uint32_t, NamedBarrier> named_barriers_;
};

}  // namespace wg::sim
