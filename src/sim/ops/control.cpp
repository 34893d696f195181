// Branches, exits, and waiting.
#include "sim/ops/control.h"

#include <atomic>

#include "sim/exec/worker.h"
#include "sim/ops/lanewise.h"
#include "sim/ops/opcodes.h"

namespace wg::sim {
namespace {

const Op* run_branch(const Op* op, Warp& warp) {
  warp.observer.on_segment(op->counter, warp.active);
  const Mask taken = warp.predicate(op->slot[0]) & warp.active;
  if (taken == 0) return warp.jump(op, op->next);
  if (taken == warp.active) return warp.jump(op, op->taken);
  warp.observer.on_divergence(op->counter);
  return warp.diverge(op, taken);
}

// A table of `immediate` jumps follows the Op.
const Op* run_indexed_branch(const Op* op, Warp& warp) {
  warp.observer.on_segment(op->counter, warp.active);
  const uint32_t* indices = warp.row<uint32_t>(op->slot[0]);
  bool divergent = false;
  for (const uint32_t lane : Lanes(warp.active)) {
    if (indices[lane] >= op->immediate)
      fail(op, warp, lane_bit(lane), FaultKind::trap, "a branch index is out of range");
    divergent |= indices[lane] != indices[first_lane(warp.active)];
    warp.send(lane_bit(lane), op + 1 + indices[lane]);
  }
  if (divergent) warp.observer.on_divergence(op->counter);
  return warp.choose();
}

const Op* run_exit(const Op* op, Warp& warp) {
  warp.observer.on_segment(op->counter, warp.active);
  return warp.exit();
}

const Op* run_trap(const Op* op, Warp& warp) {
  warp.observer.on_segment(op->counter, warp.active);
  fail(op, warp, warp.active, FaultKind::trap, "the kernel executed a trap");
}

template <class T>
const Op* run_note_poll(const Op* op, Warp& warp) {
  warp.note_poll(read_lane<T>(warp, op->slot[0], first_lane(warp.active)), static_cast<PollScope>(op->mode));
  return run_next(op, warp);
}

const Op* run_fence(const Op* op, Warp& warp) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return run_next(op, warp);
}

const Op* run_sleep(const Op* op, Warp& warp) {
  constexpr uint32_t longest_ns = 1'000'000;
  Worker& worker = warp.block->worker;
  const uint32_t ns = std::min(warp.row<uint32_t>(op->slot[0])[first_lane(warp.active)], longest_ns);
  warp.cycles += static_cast<uint64_t>(ns * worker.grid.config.clock_ghz);
  worker.latest_wake = std::max(worker.latest_wake, warp.cycles);
  return run_next(op, warp);
}

void decode_bra(Decoder& d) {
  d.accept("uni");
  d.cost().per_warp = Counter::branches;
  const Label target = d.scope.labels[d.block.targets[0]];
  if (d.instruction.guard && d.block.next) {
    d.end_segment(branch_on(*d.instruction.guard, d.scope, target, d.scope.labels[*d.block.next]));
  } else {
    d.end_segment({.run = run_jump, .next = target});
  }
}

void decode_brx(Decoder& d) {
  d.accept("uni");
  d.expect_one({"idx"});
  d.cost().per_warp = Counter::branches;
  d.end_segment({.run = run_indexed_branch, .sources = {d.in(0, ptx::b32)}, .immediate = d.block.targets.size()});
  for (const uint32_t target : d.block.targets) d.draft.jump(d.scope.labels[target]);
}

void decode_ret(Decoder& d) {
  d.accept("uni");
  d.end_segment(return_from(d.draft, d.scope));
}

void decode_exit(Decoder& d) { d.end_segment(exit_step()); }
void decode_trap(Decoder& d) { d.end_segment({.run = run_trap}); }

void decode_fence(Decoder& d) {
  d.accept_one({"sc", "acq_rel", "acquire", "release"});
  // One host thread runs a whole block, in order.
  const bool within_block = d.expect_one({"cta", "gl", "gpu", "sys"}) == 0;
  if (!within_block) d.emit({.run = run_fence});
  note_poll(d, within_block ? ptx::Space::shared : ptx::Space::global, d.draft.constant(Width::narrow, 0));
}

void decode_nanosleep(Decoder& d) {
  d.emit({.run = run_sleep, .sources = {d.in(0, d.type())}});
  note_poll(d, ptx::Space::shared, d.draft.constant(Width::narrow, 0));
}

void decode_pmevent(Decoder& d) { d.accept("mask"); }

constexpr Opcode control_table[] = {
    {"bra", decode_bra, Counter::pipe_control},
    {"brx", decode_brx, Counter::pipe_control},
    {"ret", decode_ret, Counter::pipe_control},
    {"exit", decode_exit, Counter::pipe_control},
    {"trap", decode_trap, Counter::pipe_control},
    {"brkpt", decode_trap, Counter::pipe_control},
    {"fence", decode_fence, Counter::pipe_lsu},
    {"membar", decode_fence, Counter::pipe_lsu},
    {"nanosleep", decode_nanosleep, Counter::pipe_control},
    {"pmevent", decode_pmevent},
};

}  // namespace

Opcodes control_opcodes() { return control_table; }

const Op* run_jump(const Op* op, Warp& warp) {
  warp.observer.on_segment(op->counter, warp.active);
  return warp.jump(op, op->next);
}

const Op* run_unsupported(const Op* op, Warp& warp) {
  fail(op, warp, warp.active, FaultKind::unsupported, op->detail<std::string>());
}

Step branch_on(const ptx::Operand& guard, const FunctionScope& scope, Label taken, Label otherwise) {
  if (guard.negated) std::swap(taken, otherwise);
  return {.run = run_branch, .sources = {scope.registers[guard.index]}, .next = otherwise, .taken = taken};
}

Step exit_step() { return {.run = run_exit}; }

void note_poll(Decoder& decoder, ptx::Space space, Value seen) {
  const PollScope scope = space == ptx::Space::shared ? poll_block : poll_grid;
  decoder.draft.program.polls |= scope == poll_grid;
  const Width width = decoder.draft.values[seen].width;
  const Handler run = width == Width::predicate ? run_note_poll<bool>
                      : width == Width::wide    ? run_note_poll<uint64_t>
                                                : run_note_poll<uint32_t>;
  decoder.emit({.run = run, .sources = {seen}, .mode = scope}, "poll");
}

}  // namespace wg::sim
