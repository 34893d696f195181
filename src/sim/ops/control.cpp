// Branches, exits, and waiting.
#include "sim/ops/control.h"

#include <atomic>
#include <utility>

#include "sim/exec/worker.h"
#include "sim/ops/families.h"
#include "sim/ops/lanewise.h"

namespace wg::sim {
namespace {

const Op* run_jump(const Op* op, Warp& warp) {
  warp.counters.on_segment(op->counter, warp.active);
  return warp.jump(op, op->next);
}

const Op* run_branch(const Op* op, Warp& warp) {
  warp.counters.on_segment(op->counter, warp.active);
  const Mask taken = warp.predicate(op->slot[0]) & warp.active;
  if (taken == 0) return warp.jump(op, op->next);
  if (taken == warp.active) return warp.jump(op, op->taken);
  warp.counters.on_divergence(op->counter);
  return warp.diverge(op, taken);
}

// For a guard, or an `if` whose body is the next segment and nothing else: the other lanes are only set aside. The
// immediate is xored with the predicate.
template <bool is_branch>
const Op* run_guard(const Op* op, Warp& warp) {
  warp.counters.on_segment(op->counter, warp.active);
  const Mask entering = (warp.predicate(op->slot[0]) ^ op->immediate) & warp.active;
  if (entering == 0) return warp.jump(op, op->next);
  if (is_branch && entering != warp.active) warp.counters.on_divergence(op->counter);
  warp.outside_guard = std::exchange(warp.active, entering);
  return run_next(op, warp);
}

// Most warps of a reduction do nothing between two barriers but go round an `if`, so they are all taken at once.
const Op* run_barrier_if(const Op* op, Warp& warp) {
  const Slot condition = op->slot[0];
  const auto goes_round = [condition, none = static_cast<Mask>(op->immediate)](const Warp& candidate) {
    return candidate.active == all_lanes && candidate.predicate(condition) == none;
  };
  if (!goes_round(warp)) return run_guard<true>(op, warp);
  const Op* barrier = op + op->next;
  const uint32_t warps = warp.block->skip_to_barrier(warp, op, barrier, goes_round);
  warp.counters.on_whole_warps(op->counter, warps);
  warp.counters.on_whole_warps(barrier->counter, warps);
  return nullptr;
}

const Op* run_end_of_guard(const Op* op, Warp& warp) {
  warp.counters.on_segment(op->counter, std::exchange(warp.active, warp.outside_guard));
  return warp.jump(op, op->next);
}

// A block that has exited will never arrive. One that it left behind at an earlier barrier sees that open at once.
const Op* run_grid_barrier_watch(const Op* op, Warp& warp) {
  constexpr uint32_t polls_to_give_up = 16;
  Block& block = *warp.block;
  const uint64_t address = warp.row<uint64_t>(op->slot[0])[first_lane(warp.active)] + op->immediate;
  if (block.grid.has_finished_block && address - block.grid.workspace < line_bytes &&
      ++block.failed_grid_polls > polls_to_give_up) {
    fail(op, warp, warp.active, FaultKind::deadlock,
         "the grid's barrier cannot complete: a block that it waits for has exited");
  }
  return run_next(op, warp);
}

// A table of `immediate` jumps follows the Op.
const Op* run_indexed_branch(const Op* op, Warp& warp) {
  warp.counters.on_segment(op->counter, warp.active);
  const uint32_t* indices = warp.row<uint32_t>(op->slot[0]);
  bool divergent = false;
  for (const uint32_t lane : Lanes(warp.active)) {
    if (indices[lane] >= op->immediate)
      fail(op, warp, lane_bit(lane), FaultKind::trap, "a branch index is out of range");
    divergent |= indices[lane] != indices[first_lane(warp.active)];
    warp.send(lane_bit(lane), op + 1 + indices[lane]);
  }
  if (divergent) warp.counters.on_divergence(op->counter);
  return warp.choose();
}

[[gnu::noinline]] void observe_exit(const Op* op, Warp& warp) {
  for_each_group(warp.active, std::array{std::as_const(warp.last_sites).data()}, [&](Mask lanes) {
    const Op last{.site = warp.last_sites[first_lane(lanes)]};
    warp.observer->on_last_instruction(threads_at(&last, warp, lanes));
  });
  warp.observer->on_exit(threads_at(op, warp, warp.active));
}

const Op* run_exit(const Op* op, Warp& warp) {
  warp.counters.on_segment(op->counter, warp.active);
  // A kernel may have no instruction at all.
  if (warp.observer && !warp.block->grid.program.sites.empty()) observe_exit(op, warp);
  return warp.exit();
}

const Op* run_trap(const Op* op, Warp& warp) {
  warp.counters.on_segment(op->counter, warp.active);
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

const Op* observe_fence(const Op* op, Warp& warp) {
  warp.observer->on_fence(threads_at(op, warp, warp.active));
  return op + 1;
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
    d.end_segment(jump_to(target));
  }
}

void decode_brx(Decoder& d) {
  d.accept("uni");
  d.expect_one({"idx"});
  d.cost().per_warp = Counter::branches;
  d.end_segment({.run = run_indexed_branch, .sources = {d.in(0, ptx::b32)}, .immediate = d.block.targets.size()});
  for (const uint32_t target : d.block.targets) d.kernel.jump(d.scope.labels[target]);
}

void decode_ret(Decoder& d) {
  d.accept("uni");
  d.end_segment(return_from(d.kernel, d.scope));
}

void decode_fence(Decoder& d) {
  // These order other ways to memory, which we do not keep apart.
  if (d.accept_one({"proxy", "mbarrier_init"}) || d.accept_prefixed("sync_restrict")) return d.accept_rest();
  d.accept_one({"sc", "acq_rel", "acquire", "release"});
  // One host thread runs a whole cluster, in order.
  const bool within_block = d.expect_one({"cta", "cluster", "gl", "gpu", "sys"}) <= 1;
  d.observe(observe_fence);
  if (!within_block) d.emit({.run = run_fence});
  note_poll(d, within_block ? ptx::Space::shared : ptx::Space::global, d.kernel.constant(Width::narrow, 0));
}

void decode_nanosleep(Decoder& d) {
  d.emit({.run = run_sleep, .sources = {d.in(0, d.type())}});
  note_poll(d, ptx::Space::shared, d.kernel.constant(Width::narrow, 0));
}

}  // namespace

void decode_control(Decoder& d) {
  switch (d.form.opcode) {
    case Opcode::bra: return decode_bra(d);
    case Opcode::brx: return decode_brx(d);
    case Opcode::ret: return decode_ret(d);
    case Opcode::exit: return d.end_segment(exit_instruction());
    case Opcode::trap:
    case Opcode::brkpt: return d.end_segment({.run = run_trap});
    case Opcode::fence:
    case Opcode::membar: return decode_fence(d);
    case Opcode::nanosleep: return decode_nanosleep(d);
    // These change no result here: kernels never overlap, and registers are not scarce.
    case Opcode::pmevent:
    case Opcode::griddepcontrol:
    case Opcode::setmaxnreg: return d.accept_rest();
    default: throw Unsupported{};
  }
}

const Op* run_unsupported(const Op* op, Warp& warp) {
  fail(op, warp, warp.active, FaultKind::unsupported, op->detail<std::string>());
}

ir::Instruction jump_to(Label target) { return {.form = {Opcode::jump}, .run = run_jump, .next = target}; }

ir::Instruction branch_on(const ptx::Operand& guard, const FunctionScope& scope, Label taken, Label otherwise) {
  if (guard.negated) std::swap(taken, otherwise);
  return {.form = {Opcode::branch},
          .run = run_branch,
          .sources = {scope.registers[guard.index]},
          .next = otherwise,
          .taken = taken};
}

void turn_into_guard(ir::Instruction& branch, Opcode opcode, bool negated) {
  branch.form = {opcode};
  branch.run = opcode == Opcode::guard      ? run_guard<false>
               : opcode == Opcode::short_if ? run_guard<true>
                                            : run_barrier_if;
  branch.immediate = negated ? all_lanes : 0;
  if (negated) std::swap(branch.next, branch.taken);
}

ir::Instruction end_of_guard(ir::Instruction jump) {
  jump.form = {Opcode::end_guard};
  jump.run = run_end_of_guard;
  return jump;
}

void watch_grid_barrier(Decoder& decoder, const Address& address) {
  decoder.emit({.form = {Opcode::note_poll},
                .run = run_grid_barrier_watch,
                .sources = {address.base},
                .immediate = address.offset});
}

ir::Instruction exit_instruction() { return {.form = {Opcode::exit}, .run = run_exit}; }

void note_poll(Decoder& decoder, ptx::Space space, Value seen) {
  const PollScope scope = space == ptx::Space::shared ? poll_block : poll_grid;
  decoder.kernel.program.polls |= scope == poll_grid;
  const Handler run = by_row(decoder.kernel.values[seen].width, []<class T>(T) { return &run_note_poll<T>; });
  decoder.emit({.form = {Opcode::note_poll}, .run = run, .sources = {seen}, .mode = scope});
}

}  // namespace wg::sim
