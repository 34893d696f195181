// Calls and returns. Each lane has its own frame and return address, so lanes that came from different callers can
// run a function together. A function's registers have one place, so a recursive one saves them on entry.
#include <algorithm>

#include "sim/exec/access.h"
#include "sim/exec/windows.h"
#include "sim/exec/worker.h"
#include "sim/ops/builtins.h"
#include "sim/ops/control.h"
#include "sim/ops/lanewise.h"
#include "sim/ops/opcodes.h"

namespace wg::sim {
namespace {

constexpr uint32_t max_call_depth = 4096;

void copy_spans(Warp& warp, uint32_t lane, const std::vector<Routine::Span>& to, uint32_t to_frame,
                const std::vector<Routine::Span>& from, uint32_t from_frame) {
  for (size_t i = 0; i < std::min(to.size(), from.size()); ++i) {
    for (uint32_t byte = 0; byte < std::min(to[i].bytes, from[i].bytes); byte += sizeof(uint32_t)) {
      local_word(warp, lane, to_frame + to[i].offset + byte) =
          local_word(warp, lane, from_frame + from[i].offset + byte);
    }
  }
}

void save_registers(Warp& warp, uint32_t lane, const Routine& routine) {
  for (const auto [slot, bytes] : routine.saved_registers) {
    warp.saved_registers[lane].push_back(Width(bytes) == Width::predicate ? read_lane<bool>(warp, slot, lane)
                                         : Width(bytes) == Width::narrow  ? read_lane<uint32_t>(warp, slot, lane)
                                                                          : read_lane<uint64_t>(warp, slot, lane));
  }
}

void restore_registers(Warp& warp, uint32_t lane, const Routine& routine) {
  std::vector<uint64_t>& stack = warp.saved_registers[lane];
  const size_t start = stack.size() - routine.saved_registers.size();
  const uint64_t* saved = stack.data() + start;
  for (const auto [slot, bytes] : routine.saved_registers) {
    const uint64_t value = *saved++;
    if (Width(bytes) == Width::predicate) write_lane(warp, slot, lane, value != 0);
    if (Width(bytes) == Width::narrow) write_lane(warp, slot, lane, static_cast<uint32_t>(value));
    if (Width(bytes) == Width::wide) write_lane(warp, slot, lane, value);
  }
  stack.resize(start);
}

void enter(const Op* op, Warp& warp, const Routine& callee, Mask lanes) {
  const Program& program = warp.block->grid.program;
  const CallSite& call = op->detail<CallSite>();
  const Routine& caller = program.routines[call.caller];
  for (const uint32_t lane : Lanes(lanes)) {
    const uint32_t caller_frame = warp.row<uint32_t>(caller.frame)[lane], frame = caller_frame + caller.frame_bytes;
    const size_t end = frame + callee.frame_bytes;
    if (end > max_stack_bytes || warp.depth() == max_call_depth) {
      fail(
          op, warp, lane_bit(lane), FaultKind::stack_overflow,
          format("calls nest more than {} deep, or need more than {} bytes of stack", max_call_depth, max_stack_bytes));
    }
    warp.local.resize(std::max(warp.local.size(), end / sizeof(uint32_t) * warp_size));
    save_registers(warp, lane, callee);
    copy_spans(warp, lane, callee.parameters, frame, call.arguments, caller_frame);
    warp.row<uint32_t>(callee.frame)[lane] = frame;
    warp.row<uint32_t>(callee.call_site)[lane] = op - program.ops.data();
  }
  warp.send(lanes, &program.ops[callee.entry], 1);
}

const Op* run_call(const Op* op, Warp& warp) {
  warp.observer.on_segment(op->counter, warp.active);
  enter(op, warp, warp.block->grid.program.routines[op->detail<CallSite>().callee], warp.active);
  return warp.choose();
}

template <class T>
Mask lanes_like_first(const T* values, Mask lanes) {
  Mask same = 0;
  for (const uint32_t lane : Lanes(lanes)) same |= values[lane] == values[first_lane(lanes)] ? lane_bit(lane) : 0;
  return same;
}

const Op* run_indirect_call(const Op* op, Warp& warp) {
  warp.observer.on_segment(op->counter, warp.active);
  const std::vector<Routine>& routines = warp.block->grid.program.routines;
  const uint64_t* targets = warp.row<uint64_t>(op->slot[0]);
  for (Mask left = warp.active; left != 0;) {
    const uint64_t target = targets[first_lane(left)];
    const auto callee = std::find_if(routines.begin() + 1, routines.end(), [&](const Routine& routine) {
      return function_address(routine.function) == target;
    });
    if (callee == routines.end()) {
      fail(op, warp, left, FaultKind::illegal_address, format("call to {:#x}, which is not a device function", target));
    }
    const Mask lanes = lanes_like_first(targets, left);
    enter(op, warp, *callee, lanes);
    left &= ~lanes;
  }
  return warp.choose();
}

// The immediate is the routine.
const Op* run_return(const Op* op, Warp& warp) {
  warp.observer.on_segment(op->counter, warp.active);
  const Program& program = warp.block->grid.program;
  const Routine& routine = program.routines[op->immediate];
  const uint32_t* call_sites = warp.row<uint32_t>(routine.call_site);
  for (Mask left = warp.active; left != 0;) {
    const Mask lanes = lanes_like_first(call_sites, left);
    const Op* call_op = &program.ops[call_sites[first_lane(left)]];
    const CallSite& call = call_op->detail<CallSite>();
    for (const uint32_t lane : Lanes(lanes)) {
      const uint32_t frame = warp.row<uint32_t>(routine.frame)[lane];
      copy_spans(warp, lane, call.results, frame - program.routines[call.caller].frame_bytes, routine.results, frame);
      restore_registers(warp, lane, routine);
    }
    warp.send(lanes, call_op + call_op->next, -1);
    left &= ~lanes;
  }
  return warp.choose();
}

// Any kernel may have taken the pointer, so any device function may be the target.
void decode_indirect_call(Decoder& d, const ptx::Operand& target, const CallSite& call) {
  const std::vector<Image::Function>& functions = d.draft.image.functions();
  for (uint32_t function = 0; function < functions.size(); ++function) {
    if (!functions[function].definition->is_kernel) d.draft.routine_for(function);
  }
  d.draft.routines[call.caller].calls_indirectly = true;
  d.end_segment({.run = run_indirect_call, .sources = {d.in(target, ptx::b64)}, .immediate = as_immediate(call)});
}

void decode_call(Decoder& d) {
  using Kind = ptx::Operand::Kind;
  d.accept("uni");
  CallSite& call = d.draft.keep(CallSite{.caller = d.draft.current_routine});
  const size_t position = d.operand(0).kind == Kind::list ? 1 : 0;
  if (position == 1) {
    for (const ptx::Operand& result : d.operand(0).elements) call.results.push_back(d.parameter(result));
  }
  if (position + 1 < d.operand_count()) {
    for (const ptx::Operand& argument : d.operand(position + 1).elements)
      call.arguments.push_back(d.parameter(argument));
  }

  const ptx::Operand& target = d.operand(position);
  if (target.kind == Kind::reg) return decode_indirect_call(d, target, call);
  const Image::Entity* entity = d.draft.image.find(target.name, d.scope.unit);
  if (!entity) {
    const Handler builtin = find_builtin(target.name, call);
    d.require(builtin != nullptr, format("the function {}, which is not in the program's PTX", target.name));
    return d.emit({.run = builtin, .sources = {d.scope.frame}, .immediate = as_immediate(call)});
  }
  d.require(!entity->variable && !d.draft.image.functions()[entity->function].definition->is_kernel,
            "a target that is not a device function");
  call.callee = d.draft.routine_for(entity->function);
  d.draft.routines[call.caller].callees.push_back(call.callee);
  d.end_segment({.run = run_call, .immediate = as_immediate(call)});
}

constexpr Opcode call_table[] = {{"call", decode_call, Counter::pipe_control}};

}  // namespace

Opcodes call_opcodes() { return call_table; }

Step return_from(const Draft& draft, const FunctionScope& scope) {
  return scope.is_kernel ? exit_step() : Step{.run = run_return, .immediate = draft.current_routine};
}

}  // namespace wg::sim
