// Calls and returns. Each lane has its own frame and return address, so lanes that came from different callers can
// run a function together. A function's registers have one place, so a recursive one saves them on entry.
#include <algorithm>

#include "sim/exec/access.h"
#include "sim/exec/windows.h"
#include "sim/exec/worker.h"
#include "sim/ops/builtins.h"
#include "sim/ops/control.h"
#include "sim/ops/families.h"
#include "sim/ops/lanewise.h"

namespace wg::sim {
namespace {

constexpr uint32_t max_call_depth = 4096;

void copy_spans(Warp& warp, Mask lanes, const std::vector<Routine::Span>& to, uint32_t to_frame,
                const std::vector<Routine::Span>& from, uint32_t from_frame) {
  for (size_t i = 0; i < std::min(to.size(), from.size()); ++i) {
    for (uint32_t byte = 0; byte < std::min(to[i].bytes, from[i].bytes); byte += sizeof(uint32_t)) {
      warp.local.note_write(to_frame + to[i].offset + byte);
      uint32_t* target = &warp.local.word(0, to_frame + to[i].offset + byte);
      const uint32_t* source = &warp.local.word(0, from_frame + from[i].offset + byte);
      if (lanes == warp.alive) {
        std::memmove(target, source, sizeof(PerLane<uint32_t>));
      } else {
        for (const uint32_t lane : Lanes(lanes)) target[lane] = source[lane];
      }
    }
  }
}

void set_lanes(Warp& warp, Slot slot, Mask lanes, uint32_t value) {
  if (lanes == warp.alive) return static_cast<void>(std::fill_n(warp.row<uint32_t>(slot), warp_size, value));
  for (const uint32_t lane : Lanes(lanes)) warp.row<uint32_t>(slot)[lane] = value;
}

void grow_stack(const Op* op, Warp& warp, Mask lanes, uint64_t end) {
  if (end > max_stack_bytes || warp.depth() == max_call_depth) {
    fail(op, warp, lanes, FaultKind::stack_overflow,
         format("calls nest more than {} deep, or need more than {} bytes of stack", max_call_depth, max_stack_bytes));
  }
  warp.local.grow_to(end);
}

void save_registers(Warp& warp, uint32_t lane, const Routine& routine) {
  for (const Routine::Span row : routine.saved_registers) {
    by_row(Width(row.bytes),
           [&]<class T>(T) { warp.saved_registers[lane].push_back(read_lane<T>(warp, row.offset, lane)); });
  }
}

void restore_registers(Warp& warp, uint32_t lane, const Routine& routine) {
  std::vector<uint64_t>& stack = warp.saved_registers[lane];
  const size_t start = stack.size() - routine.saved_registers.size();
  const uint64_t* saved = stack.data() + start;
  for (const Routine::Span row : routine.saved_registers) {
    by_row(Width(row.bytes), [&]<class T>(T) { write_lane<T>(warp, row.offset, lane, *saved++); });
  }
  stack.resize(start);
}

// The first slot has the caller's frame address, plus what alloca has taken.
void enter(const Op* op, Warp& warp, const Routine& callee, Mask all) {
  const Program& program = warp.block->grid.program;
  const CallSite& call = op->detail<CallSite>();
  const Routine& caller = program.routines[call.caller];
  const uint32_t *tops = warp.row<uint32_t>(op->slot[0]), *caller_frames = warp.row<uint32_t>(caller.frame);
  for_each_group(all, std::array{tops, caller_frames}, [&](Mask lanes) {
    const uint32_t caller_frame = caller_frames[first_lane(lanes)],
                   frame = tops[first_lane(lanes)] + caller.frame_bytes;
    grow_stack(op, warp, lanes, uint64_t{tops[first_lane(lanes)]} + caller.frame_bytes + callee.frame_bytes);
    for (const uint32_t lane : Lanes(callee.saved_registers.empty() ? 0 : lanes)) save_registers(warp, lane, callee);
    copy_spans(warp, lanes, callee.parameters, frame, call.arguments, caller_frame);
    if (warp.observer) {
      const Routine::Span last = callee.parameters.empty() ? Routine::Span() : callee.parameters.back();
      warp.observer->on_call(threads_at(op, warp, lanes), frame, frame + last.offset + last.bytes,
                             frame + callee.frame_bytes);
    }
    set_lanes(warp, callee.frame, lanes, frame);
    set_lanes(warp, callee.call_site, lanes, op - warp.block->grid.ops);
  });
  warp.send(all, &warp.block->grid.ops[callee.entry], 1);
}

const Op* run_call(const Op* op, Warp& warp) {
  warp.counters.on_segment(op->counter, warp.active);
  enter(op, warp, warp.block->grid.program.routines[op->detail<CallSite>().callee], warp.active);
  return warp.choose();
}

const Op* run_indirect_call(const Op* op, Warp& warp) {
  warp.counters.on_segment(op->counter, warp.active);
  const std::vector<Routine>& routines = warp.block->grid.program.routines;
  const uint64_t* targets = warp.row<uint64_t>(op->slot[1]);
  for_each_group(warp.active, std::array{targets}, [&](Mask lanes) {
    const uint64_t target = targets[first_lane(lanes)];
    const auto callee = std::find_if(routines.begin() + 1, routines.end(), [&](const Routine& routine) {
      return function_address(routine.function) == target;
    });
    if (callee == routines.end()) {
      fail(op, warp, lanes, FaultKind::illegal_address,
           format("call to {:#x}, which is not a device function", target));
    }
    enter(op, warp, *callee, lanes);
  });
  return warp.choose();
}

// The immediate is the routine.
const Op* run_return(const Op* op, Warp& warp) {
  warp.counters.on_segment(op->counter, warp.active);
  const Program& program = warp.block->grid.program;
  const Routine& routine = program.routines[op->immediate];
  const uint32_t *call_sites = warp.row<uint32_t>(routine.call_site), *frames = warp.row<uint32_t>(routine.frame);
  for_each_group(warp.active, std::array{call_sites, frames}, [&](Mask lanes) {
    const Op* call_op = &warp.block->grid.ops[call_sites[first_lane(lanes)]];
    const CallSite& call = call_op->detail<CallSite>();
    const uint32_t frame = frames[first_lane(lanes)];
    for (const uint32_t lane : Lanes(routine.saved_registers.empty() ? 0 : lanes))
      restore_registers(warp, lane, routine);
    const uint32_t* caller_frames = warp.row<uint32_t>(program.routines[call.caller].frame);
    for_each_group(lanes, std::array{caller_frames}, [&](Mask alike) {
      copy_spans(warp, alike, call.results, caller_frames[first_lane(alike)], routine.results, frame);
    });
    warp.send(lanes, call_op + call_op->next, -1);
  });
  return warp.choose();
}

// Any kernel may have taken the pointer, so any device function may be the target.
void decode_indirect_call(Decoder& d, const ptx::Operand& target, const CallSite& call) {
  const std::vector<Image::Function>& functions = d.kernel.image.functions();
  for (uint32_t function = 0; function < functions.size(); ++function) {
    if (!functions[function].definition->is_kernel) d.kernel.routine_for(function);
  }
  d.kernel.routines[call.caller].calls_indirectly = true;
  d.end_segment(
      {.run = run_indirect_call, .sources = {d.scope.top, d.in(target, ptx::b64)}, .immediate = as_immediate(call)});
}

void decode_function_call(Decoder& d) {
  using Kind = ptx::Operand::Kind;
  d.accept("uni");
  CallSite& call = d.kernel.keep(CallSite{.caller = d.kernel.current_routine, .image = &d.kernel.image});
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
  const Image::Entity* entity = d.kernel.image.find(target.name, d.scope.unit);
  if (!entity || target.name.starts_with(device_runtime_prefix)) {
    const Handler builtin = find_builtin(target.name, call);
    d.require(builtin != nullptr, format("the function {}, which is not in the program's PTX", target.name));
    return d.emit({.run = builtin,
                   .sources = {d.scope.frame},
                   .immediate = as_immediate(call),
                   .counter = d.new_access({.kind = AccessKind::store, .counted = false})});
  }
  d.require(!entity->variable && !d.kernel.image.functions()[entity->function].definition->is_kernel,
            "a target that is not a device function");
  call.callee = d.kernel.routine_for(entity->function);
  d.kernel.routines[call.caller].callees.push_back(call.callee);
  d.end_segment({.run = run_call, .sources = {d.scope.top}, .immediate = as_immediate(call)});
}

// Slots: the address, the new top, the old top, the size. The immediate is the size of the fixed frame.
const Op* run_alloca(const Op* op, Warp& warp) {
  for (const uint32_t lane : Lanes(warp.active)) {
    const uint64_t start = read_lane<uint32_t>(warp, op->slot[2], lane) + op->immediate;
    const uint64_t size = std::min<uint64_t>(read_lane<uint64_t>(warp, op->slot[3], lane), UINT32_MAX);
    const uint64_t end = (start + size + frame_alignment - 1) / frame_alignment * frame_alignment;
    grow_stack(op, warp, lane_bit(lane), end);
    write_lane(warp, op->slot[0], lane, start);
    write_lane<uint32_t>(warp, op->slot[1], lane, end - op->immediate);
  }
  return run_next(op, warp);
}

void decode_alloca(Decoder& d) {
  d.expect_one({"u64"});
  d.require(d.operand_count() == 2 || d.literal(2) <= frame_alignment, "its alignment");
  d.emit({.run = run_alloca,
          .results = {d.out(0, ptx::b64), d.scope.top},
          .sources = {d.scope.top, d.in(1, ptx::b64)},
          .immediate = d.kernel.program.routines[d.kernel.current_routine].frame_bytes});
}

void decode_stacksave(Decoder& d) {
  d.expect_one({"u64"});
  const Value top = d.to_width(d.scope.top, Width::wide);
  emit_copy(d, d.out(0, ptx::b64), top);
}

uint32_t restored_top(uint64_t saved) {
  return std::min<uint64_t>(saved, max_stack_bytes) / frame_alignment * frame_alignment;
}

void decode_stackrestore(Decoder& d) {
  d.expect_one({"u64"});
  if (d.scope.top == d.scope.frame) return;
  d.emit({.run = plain_formula<restored_top>.run, .results = {d.scope.top}, .sources = {d.in(0, ptx::b64)}});
}

}  // namespace

void decode_call(Decoder& d) {
  switch (d.form.opcode) {
    case Opcode::call: return decode_function_call(d);
    case Opcode::alloca: return decode_alloca(d);
    case Opcode::stacksave: return decode_stacksave(d);
    case Opcode::stackrestore: return decode_stackrestore(d);
    default: throw Unsupported{};
  }
}

ir::Instruction return_from(const ir::Function& kernel, const FunctionScope& scope) {
  return scope.is_kernel
             ? exit_instruction()
             : ir::Instruction{.form = {Opcode::ret}, .run = run_return, .immediate = kernel.current_routine};
}

}  // namespace wg::sim
