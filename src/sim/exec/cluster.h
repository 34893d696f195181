// Blocks that one host thread runs together. A launch without clusters has one block in each.
#pragma once

#include "sim/exec/block.h"

namespace wg::sim {

class Cluster {
 public:
  struct SharedPlace {
    Block& block;
    uint32_t offset;
  };

  explicit Cluster(Worker& worker);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  // Clusters are numbered through the grid, x first.
  void start(uint64_t cluster_number);
  // Gives each block a turn.
  Block::State run() { return blocks_.size() == 1 ? blocks_[0]->run() : run_several(); }
  // Tells the observer that its blocks have ended.
  void end() const;

  const Block& first_block() const { return *blocks_[0]; }
  const std::vector<std::unique_ptr<Block>>& blocks() const { return blocks_; }
  uint32_t size() const { return blocks_.size(); }

  // What a shared address means to a thread of `user`. One in a block that is not there is far out of its own bounds.
  SharedPlace resolve(Block& user, uint32_t address) const;

  // barrier.cluster, for the warp's active lanes.
  void arrive(const Op* op, const Warp& warp);
  bool try_wait(const Op* op, const Warp& warp);

  // Waits that keep failing, while nothing else runs and nothing arrives, are a deadlock.
  void note_arrival() { failed_rounds_ = 0; }
  void note_round(bool futile) { failed_rounds_ = futile ? failed_rounds_ + 1 : 0; }
  bool is_deadlocked() const;

  uint64_t number = 0;
  Shape index{};

 private:
  // A warp's lanes.
  struct BarrierLanes {
    Mask arrived = 0;
    Mask released = 0;  // Their barrier has completed, and they have yet to wait for it.
  };

  Block::State run_several();
  bool try_to_complete();
  void observe(const Op* op, const Warp& warp, MbarrierAction action, bool completed) const;

  const Grid& grid_;
  std::vector<std::unique_ptr<Block>> blocks_;  // By rank.
  std::vector<PerLane<BarrierLanes>> barrier_;  // By rank and warp. Empty until it is used.
  Mask unfinished_ = 0;
  uint32_t failed_rounds_ = 0;
};

}  // namespace wg::sim
