#include "sim/exec/block.h"

#include <algorithm>
#include <cstring>

#include "base/format.h"
#include "sim/exec/worker.h"

namespace wg::sim {

Block::Block(Worker& owner, Cluster& its_cluster, uint32_t its_rank)
    : worker(owner), grid(owner.grid), cluster(its_cluster), rank(its_rank), threads_(volume_of(grid.config.block)) {
  const Program& program = grid.program;
  takes_turns_ = grid.dry == nullptr;
  const uint32_t shared_bytes = grid.config.dynamic_shared_bytes == 0
                                    ? program.resources.static_shared_bytes
                                    : program.dynamic_shared_offset + grid.config.dynamic_shared_bytes;
  const size_t register_lines = program.register_bytes / sizeof(Line) + 1;
  warps_.resize((threads_ + warp_size - 1) / warp_size);
  registers_.resize(register_lines * warps_.size());
  shared_.resize((shared_bytes + 2 * shared_margin) / sizeof(Line) + 1);

  for (uint32_t i = 0; i < warps_.size(); ++i) {
    Warp& warp = warps_[i];
    warp.index = i;
    warp.block = this;
    warp.counters = Counters(worker.sums, grid.counted != nullptr);
    warp.access_caches = worker.access_caches.data();
    warp.observer = grid.observer;
    warp.registers = registers_[i * register_lines].bytes;
    warp.shared = shared_[shared_margin / sizeof(Line)].bytes;
    warp.shared_bytes = shared_bytes;
    warp.set_constants(program.constants);
  }
  run_prologue();
}

void Block::run_prologue() {
  for (Warp& warp : warps_) {
    warp.active = warp.alive = all_lanes;
    for (const Op* op = grid.program.prologue.data(); op;) op = op->run(op, warp);
  }
}

size_t Block::bytes() const {
  return sizeof *this + (registers_.size() + shared_.size()) * sizeof(Line) +
         warps_.size() * (sizeof(Warp) + size_t{warps_[0].local.size()} * warp_size);
}

// Which block ran here before depends on the host's threads, so nothing of it may show.
void Block::clear_shared() {
  const uint32_t margin = worker.out_of_bounds.empty() ? 0 : shared_margin;
  if (const uint32_t bytes = warps_[0].shared_bytes + 2 * margin) std::memset(warps_[0].shared - margin, 0, bytes);
}

void Block::start(uint64_t block_number) {
  number = block_number;
  index = index_in(grid.config.grid, number);
  for (const uint32_t id : Lanes(std::exchange(used_barriers_, 0))) barriers_[id] = {};
  waiting_rounds_ = failed_grid_polls = 0;
  if (const Op* stand_in = worker.unroller.stand_in_for(*this)) {
    alive_ = runnable_ = 1;
    warps_[0].resume = stand_in;
    return;
  }
  clear_shared();
  const SmSlot slot = worker.sums.caches().slot_of(number);
  alive_ = runnable_ = lowest_bits(warps_.size());
  const Op* recorded = worker.unroller.ops_to_record(*this);
  const uint32_t frame_bytes = grid.program.routines[0].frame_bytes;
  for (Warp& warp : warps_) {
    if (frame_bytes != 0 || warp.local.size() != 0) warp.local.reset(frame_bytes);
    for (const auto [at, bytes] : grid.program.uninitialised_registers) std::memset(warp.registers + at, 0, bytes);
    warp.start(recorded ? recorded : grid.ops, lowest_bits(threads_ - warp.index * warp_size));
    warp.counters.on_start(slot);
  }
  if (grid.observer) grid.observer->on_block_begin(number, grid.program.shared_variables);
}

void Block::become_next() {
  worker.take_next_block();
  cluster.number = ++number;
  cluster.index[0] = ++index[0];
}

Block::State Block::run() {
  // Each round of a sample may have another thread.
  constexpr uintptr_t stack_allowance = 16 << 10;
  const uintptr_t stack_floor = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - stack_allowance;
  if (warps_[0].stack_floor != stack_floor || warps_[0].scratch != worker.scratch) {
    for (Warp& warp : warps_) warp.stack_floor = stack_floor, warp.scratch = worker.scratch;
  }
  while (Warp* warp = next_runnable()) {
    for (const Op* op = warp->resume; op;) op = op->run(op, *warp);
    worker.note_turn(*warp);
  }
  if (alive_ == 0) return State::finished;
  if (yielded_ == 0) report_deadlock();
  const bool futile = (yielded_ & ~std::exchange(failed_waits_, 0)) == 0 && !waits_for_grid_;
  cluster.note_round(futile);
  runnable_ = std::exchange(yielded_, 0);
  constexpr uint32_t rounds_to_stall = 8;
  return std::exchange(waits_for_grid_, false) && ++waiting_rounds_ % rounds_to_stall == 0 ? State::stalled
                                                                                           : State::busy;
}

void Block::arrive_counted(const Warp& warp, BarrierUse use) {
  Barrier& barrier = barriers_[use.id];
  used_barriers_ |= lane_bit(use.id);
  if (!use.blocking) {
    barrier.waiting &= ~lane_bit(warp.index);
    runnable_ |= lane_bit(warp.index);
  }
  if (++barrier.arrived >= use.warps) release(barrier);
}

const Op* Block::release(Barrier& barrier) {
  if (barrier.votes.all != 0) {
    for (const uint32_t warp : Lanes(barrier.waiting)) results_[warp] = barrier.votes;
  }
  runnable_ |= barrier.waiting;
  barrier = {};
  if (grid.observer) grid.observer->on_barrier_release(number, &barrier - barriers_.data());
  return nullptr;
}

void Block::retire(const Warp& warp) {
  alive_ &= ~lane_bit(warp.index);
  if (alive_ == 0) return;
  // If all that remain are at one barrier, the first of them is.
  Barrier& barrier = barriers_[warps_[first_lane(alive_)].barrier_id];
  if (barrier.waiting == alive_ && barrier.arrived == 0) release(barrier);
}

void Block::yield(const Warp& warp, bool waits_for_grid) {
  yielded_ |= lane_bit(warp.index);
  waits_for_grid_ |= waits_for_grid;
}

void Block::note_failed_wait(const Op* op, const Warp& warp, uint32_t lane, std::string_view barrier) {
  failed_waits_ |= lane_bit(warp.index);
  if (cluster.is_deadlocked()) {
    fail(op, warp, lane_bit(lane), FaultKind::deadlock,
         format("{} cannot complete: the threads that it waits for have exited or wait themselves", barrier));
  }
}

void Block::vote(const Warp& warp, uint32_t barrier, Mask yes) {
  barriers_[barrier].votes.yes += std::popcount(yes & warp.active);
  barriers_[barrier].votes.all += std::popcount(warp.active);
}

void Block::report_deadlock() const {
  const Warp& warp = warps_[first_lane(alive_)];
  if (warp.barrier_id >= barrier_count)
    fail(warp.barrier, warp, warp.active, FaultKind::deadlock, "wgmma needs all four warps of its warpgroup");
  fail(warp.barrier, warp, warp.active, FaultKind::deadlock,
       format("barrier {} cannot complete: the threads that it waits for have exited or wait at another barrier",
              warp.barrier_id));
}

Shape Block::thread_index(const Warp& warp, uint32_t lane) const {
  const Shape& shape = grid.config.block;
  const uint32_t thread = warp.index * warp_size + lane;
  if (thread < shape[0]) return {thread, 0, 0};
  return {thread % shape[0], thread / shape[0] % shape[1], thread / shape[0] / shape[1]};
}

Fault Block::fault(const Op* op, const Warp& warp, uint32_t lane, FaultKind kind, std::string message) const {
  return {kind, std::move(message), &grid.program.sites[op->site].site, index, thread_index(warp, lane)};
}

Threads threads_at(const Op* op, const Warp& warp, Mask lanes) {
  return {&warp.block->grid.program.sites[op->site].site, warp.block->number, warp.index, lanes};
}

void fail(const Op* op, const Warp& warp, Mask lanes, FaultKind kind, std::string message) {
  throw warp.block->fault(op, warp, first_lane(lanes), kind, std::move(message));
}

}  // namespace wg::sim
