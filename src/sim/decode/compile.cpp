#include "sim/decode/compile.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "sim/exec/dry_grid.h"
#include "sim/fast/fast_paths.h"
#include "sim/ops/special_registers.h"

namespace wg::sim {
namespace {

// Handlers call each other, and a build without optimisation gives each call a frame.
constexpr size_t longest_chain = 256;

const Op* unwind(const Op* op, Warp& /*warp*/) { return op + 1; }
const Op* end_prologue(const Op* /*op*/, Warp& /*warp*/) { return nullptr; }

Handler best_handler(const ir::Instruction& instruction, FastPaths level, bool is_observed) {
  if (is_observed && instruction.is_transfer()) return instruction.run.plain;
  if (const Handler fast = find_fast_path(level, instruction.form)) return fast;
  return level != FastPaths::none && instruction.run.vectorized ? instruction.run.vectorized : instruction.run.plain;
}

void bound_chain(std::vector<ir::Instruction>& code) {
  if (code.size() < longest_chain) return;
  for (ir::Instruction& instruction : std::exchange(code, {})) {
    if (code.size() % longest_chain == longest_chain - 1) code.push_back({.form = {Opcode::unwind}, .run = unwind});
    code.push_back(std::move(instruction));
  }
}

void append_ops(std::vector<Op>& ops, const std::vector<ir::Instruction>& code, const RegisterPlan& plan,
                FastPaths level, bool is_observed) {
  const auto is_private = [&](Value value) { return plan.lifetimes[value] != RegisterPlan::Lifetime::lasting; };
  for (const ir::Instruction& instruction : code) {
    Op& op = ops.emplace_back(op_of(instruction, level, is_observed));
    op.unmasked = std::ranges::all_of(instruction.results, is_private);
    size_t count = 0;
    for (const auto* values : {&instruction.results, &instruction.sources}) {
      for (const Value value : *values) {
        (instruction.all_slots ? instruction.all_slots->emplace_back() : op.slot.at(count++)) = plan.slots[value];
      }
    }
  }
}

// Where control really goes when it is sent to each segment: past those that only jump forward.
std::vector<uint32_t> thread_jumps(const ir::Function& kernel) {
  std::vector<uint32_t> destinations(kernel.segments.size() + 1, kernel.segments.size());
  for (uint32_t i = kernel.segments.size(); i-- > 0;) {
    const ir::Segment& segment = kernel.segments[i];
    const ir::Instruction& first = segment.code[0];
    const uint32_t target = first.next ? kernel.label_segments[*first.next] : 0;
    destinations[i] = segment.ptx_instructions == 0 && first.is(Opcode::jump) && target > i ? destinations[target] : i;
  }
  return destinations;
}

void lay_out(ir::Function& kernel, const RegisterPlan& plan, FastPaths level) {
  Program& program = kernel.program;
  const std::vector<uint32_t> destinations = thread_jumps(kernel);
  std::vector<int32_t> starts;
  for (ir::Segment& segment : kernel.segments) {
    starts.push_back(program.ops.size());
    if (kernel.reads_clock && segment.ptx_instructions > 0) {
      segment.code.insert(segment.code.end() - 1, advance_clock(segment.ptx_instructions));
    }
    if (kernel.is_observed && segment.ptx_instructions > 0) {
      const ir::Instruction& last = segment.code.back();
      const Opcode opcode = program.sites[last.site].site.form.opcode;
      const bool only_leaves =
          segment.ptx_instructions == 1 && (last.is(Opcode::exit) || (last.is(Opcode::jump) && opcode == Opcode::bra));
      segment.code.insert(
          segment.code.end() - 1,
          {.run = run_spend, .immediate = segment.ptx_instructions, .mode = !only_leaves, .site = last.site});
    }
    bound_chain(segment.code);
    append_ops(program.ops, segment.code, plan, level, kernel.is_observed);
  }
  starts.push_back(program.ops.size());

  const auto start_of = [&](Label label) { return starts[destinations[kernel.label_segments[label]]]; };
  for (size_t i = 0; i < kernel.segments.size(); ++i) {
    const ir::Instruction& instruction = kernel.segments[i].code.back();
    const int32_t last = starts[i + 1] - 1;
    program.ops[last].next = (instruction.next ? start_of(*instruction.next) : starts[destinations[i + 1]]) - last;
    if (instruction.taken) program.ops[last].taken = start_of(*instruction.taken) - last;
  }
  for (size_t i = 0; i < kernel.routines.size(); ++i) program.routines[i].entry = start_of(kernel.routines[i].entry);
}

bool is_recursive(const ir::Function& kernel, uint32_t routine) {
  std::vector<bool> seen(kernel.routines.size());
  for (std::vector<uint32_t> pending{routine}; !pending.empty();) {
    const ir::RoutineInfo& caller = kernel.routines[pending.back()];
    pending.pop_back();
    if (caller.calls_indirectly) return true;
    for (const uint32_t callee : caller.callees) {
      if (callee == routine) return true;
      if (!seen[callee]) pending.push_back(callee);
      seen[callee] = true;
    }
  }
  return false;
}

void place_constants(ir::Function& kernel, const RegisterPlan& plan) {
  Program& program = kernel.program;
  program.register_bytes = plan.bytes;
  for (Value value = 0; value < kernel.values.size(); ++value) {
    const ir::ValueInfo& info = kernel.values[value];
    if (!info.constant) continue;
    const uint64_t bits = *info.constant + (info.in_dynamic_shared ? program.dynamic_shared_offset : 0);
    program.constants.push_back({plan.slots[value], static_cast<uint32_t>(info.width), bits});
  }
}

void place_values(ir::Function& kernel, const RegisterPlan& plan) {
  Program& program = kernel.program;
  program.resources.static_shared_bytes = kernel.shared.size();
  program.dynamic_shared_offset = kernel.shared.aligned_size(kernel.dynamic_shared_alignment);
  place_constants(kernel, plan);
  for (const Value value : find_uninitialised(kernel, plan)) {
    program.uninitialised_registers.push_back({plan.slots[value], static_cast<uint32_t>(kernel.values[value].width)});
  }
  std::vector<bool> recursive;
  for (uint32_t i = 0; i < kernel.routines.size(); ++i) {
    program.routines[i].frame = plan.slots[kernel.routines[i].frame];
    program.routines[i].call_site = plan.slots[kernel.routines[i].call_site];
    recursive.push_back(i > 0 && is_recursive(kernel, i));
  }
  for (Value value = 0; value < kernel.values.size(); ++value) {
    const ir::ValueInfo& info = kernel.values[value];
    const auto bytes = static_cast<uint32_t>(info.width);
    if (recursive[info.routine] && plan.lifetimes[value] == RegisterPlan::Lifetime::lasting) {
      program.routines[info.routine].saved_registers.push_back({plan.slots[value], bytes});
    }
  }
}

}  // namespace

Op op_of(const ir::Instruction& instruction, FastPaths level, bool is_observed) {
  return {.run = best_handler(instruction, level, is_observed),
          .immediate = instruction.immediate,
          .site = instruction.site,
          .counter = instruction.counter,
          .mode = instruction.mode,
          .placed = instruction.form.has(Flag::placed)};
}

Program compile(const Image& image, uint32_t function, FastPaths fast_paths, bool is_observed) {
  std::deque<ptx::Body> bodies;
  ir::Function kernel(image);
  kernel.is_observed = is_observed;
  kernel.routine_for(function);
  for (uint32_t routine = 0; routine < kernel.routines.size(); ++routine) {
    const ptx::Function& definition = *image.functions()[kernel.program.routines[routine].function].definition;
    decode_routine(kernel, routine, bodies.emplace_back(ptx::parse_body(definition)));
  }

  kernel.program.resources.deciding = find_deciding_inputs(kernel);
  mark_shared_loops(kernel);
  std::vector<ir::Instruction> hoisted;
  if (fast_paths != FastPaths::none) hoisted = hoist_invariants(kernel);
  if (fast_paths != FastPaths::none && !is_observed) {
    group_accesses(kernel, hoisted, fast_paths);
    remove_dead_code(kernel);
    shorten_ifs(kernel);
  }
  const RegisterPlan plan = plan_registers(kernel, hoisted);
  hoisted.push_back({.run = end_prologue});
  bound_chain(hoisted);
  append_ops(kernel.program.prologue, hoisted, plan, fast_paths, is_observed);
  lay_out(kernel, plan, fast_paths);
  place_values(kernel, plan);
  if (!is_observed) kernel.program.quick_locator = find_quick_locator(fast_paths);
  kernel.program.spare_caches = std::make_shared<SpareAccessCaches>();
  kernel.program.segments = kernel.segments.size();
  JitInput jit_input{.image = &image, .values = std::move(kernel.values), .plan = plan, .segment_starts = {0}};
  for (ir::Segment& segment : kernel.segments) {
    std::ranges::move(segment.code, std::back_inserter(jit_input.code));
    jit_input.segment_starts.push_back(jit_input.code.size());
  }
  kernel.program.jit_input = std::make_shared<JitInput>(std::move(jit_input));
  return std::move(kernel.program);
}

}  // namespace wg::sim
