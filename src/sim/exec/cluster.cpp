#include "sim/exec/cluster.h"

#include <utility>

#include "sim/exec/windows.h"
#include "sim/exec/worker.h"

namespace wg::sim {

Cluster::Cluster(Worker& worker) : grid_(worker.grid) {
  for (uint32_t rank = 0; rank < grid_.config.cluster.size(); ++rank)
    blocks_.push_back(std::make_unique<Block>(worker, *this, rank));
}

void Cluster::start(uint64_t cluster_number) {
  number = cluster_number;
  failed_rounds_ = 0;
  barrier_.clear();
  if (size() == 1) {
    blocks_[0]->start(number);
    index = blocks_[0]->index;
    return;
  }
  const Shape &shape = grid_.config.cluster.blocks, &whole = grid_.config.grid;
  index = index_in(grid_.config.cluster.count_in(whole), number);
  unfinished_ = lowest_bits(size());
  for (const auto& block : blocks_) {
    const Shape within = index_in(shape, block->rank);
    uint64_t block_number = 0;
    for (size_t axis = whole.size(); axis-- > 0;)
      block_number = block_number * whole[axis] + uint64_t{index[axis]} * shape[axis] + within[axis];
    block->start(block_number);
  }
}

Block::State Cluster::run_several() {
  bool has_stalled = false;
  for (const uint32_t rank : Lanes(unfinished_)) {
    const Block::State state = blocks_[rank]->run();
    if (state == Block::State::finished) unfinished_ &= ~lane_bit(rank);
    has_stalled |= state == Block::State::stalled;
  }
  return unfinished_ == 0 ? Block::State::finished : has_stalled ? Block::State::stalled : Block::State::busy;
}

void Cluster::end() const {
  if (!grid_.observer) return;
  for (const auto& block : blocks_) grid_.observer->on_block_end(block->number);
}

Cluster::SharedPlace Cluster::resolve(Block& user, uint32_t address) const {
  const uint32_t rank = rank_of(address, UINT32_MAX);
  if (rank >= size()) return {user, address};
  return {*blocks_[rank], address - address_in_block(rank, 0)};
}

void Cluster::arrive(const Op* op, const Warp& warp) {
  barrier_.resize(size());
  barrier_[warp.block->rank][warp.index].arrived |= warp.active;
  note_arrival();
  observe(op, warp, MbarrierAction::arrive, try_to_complete());
}

bool Cluster::try_wait(const Op* op, const Warp& warp) {
  barrier_.resize(size());
  Mask& released = barrier_[warp.block->rank][warp.index].released;
  // The last threads that it waited for may have exited instead.
  if ((warp.active & ~released) != 0 && try_to_complete()) observe(op, warp, MbarrierAction::expect_tx, true);
  if ((warp.active & ~released) != 0) return false;
  released &= ~warp.active;
  observe(op, warp, MbarrierAction::test_parity, true);
  return true;
}

bool Cluster::try_to_complete() {
  for (const auto& block : blocks_) {
    for (const Warp& warp : block->warps()) {
      if ((warp.alive & ~barrier_[block->rank][warp.index].arrived) != 0) return false;
    }
  }
  for (PerLane<BarrierLanes>& warps : barrier_) {
    for (BarrierLanes& lanes : warps) lanes.released |= std::exchange(lanes.arrived, 0);
  }
  return true;
}

void Cluster::observe(const Op* op, const Warp& warp, MbarrierAction action, bool completed) const {
  if (!warp.observer) return;
  warp.observer->on_mbarrier(threads_at(op, warp, warp.active), action, {blocks_[0]->number, cluster_barrier_offset},
                             completed);
}

bool Cluster::is_deadlocked() const {
  constexpr uint32_t rounds_to_give_up = 50'000;  // Enough for a wait with a time limit to reach it.
  return failed_rounds_ > rounds_to_give_up * size();
}

}  // namespace wg::sim
