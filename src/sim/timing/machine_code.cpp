#include "sim/timing/machine_code.h"

#include <algorithm>

namespace wg::sim {
namespace {

using ptx::Instruction;

// In cycles. These have changed little since Volta.
constexpr float arithmetic_latency = 4.5;
constexpr float special_latency = 20;
constexpr float on_chip_latency = 28;  // Shared memory, shuffles, and hits in L1 or the constant cache.
constexpr float tensor_latency = 33;
constexpr float branch_latency = 20;   // With the wait for its predicate.
constexpr float issue_interval = 1.5;  // Of one warp's independent instructions.

// The instructions that stand for one of PTX, and the time until its result.
struct Lowering {
  MachineCost cost;
  Delay latency;
};

bool has_modifier(const Instruction& instruction, std::string_view modifier) {
  return std::ranges::count(instruction.modifiers, modifier) > 0;
}

bool is_among(const Instruction& instruction, std::initializer_list<std::string_view> opcodes) {
  return std::ranges::count(opcodes, instruction.opcode) > 0;
}

bool is_wide_integer(const Instruction& instruction) {
  return has_modifier(instruction, "s64") || has_modifier(instruction, "u64") || has_modifier(instruction, "b64");
}

bool reaches_global(const Instruction& instruction) {
  const auto is_on_chip = [](std::string_view name) {
    return name.starts_with("shared") || name == "local" || name == "const" || name == "param";
  };
  return is_among(instruction, {"ld", "ldu", "st", "atom", "red", "wmma"}) &&
         std::ranges::none_of(instruction.modifiers, is_on_chip);
}

// A sequence in which nearly every instruction needs the one before.
Lowering sequence(float alu, float fma, float fp64, float xu) {
  return {{alu, fma, fp64, xu}, {(alu + fma) * arithmetic_latency + xu * special_latency, 0, fp64}};
}

// The GPU has no divider: these refine an estimate from the special function unit.
Lowering lower_division(const Instruction& instruction) {
  if (has_modifier(instruction, "f64")) return sequence(4, 0, instruction.opcode == "rcp" ? 5 : 8, 1);
  if (has_modifier(instruction, "approx") || has_modifier(instruction, "full")) {
    return has_modifier(instruction, "ftz") ? sequence(0, instruction.opcode == "div" ? 1 : 0, 0, 1)
                                            : sequence(1, 2, 0, 1);
  }
  if (has_modifier(instruction, "f32")) return sequence(4, instruction.opcode == "div" ? 5 : 4, 0, 1);
  const bool by_constant = instruction.operands.back().kind == ptx::Operand::Kind::literal;
  if (is_wide_integer(instruction)) return by_constant ? sequence(8, 6, 0, 0) : sequence(40, 30, 0, 3);
  return by_constant ? sequence(3, 1, 0, 0) : sequence(11, 6, 0, 3);
}

Lowering lower_by_pipe(const Instruction& instruction, Counter pipe) {
  const bool is_wide = is_wide_integer(instruction);
  switch (pipe) {
    case Counter::pipe_alu: return sequence(is_wide && instruction.opcode != "cvt" ? 2 : 1, 0, 0, 0);
    case Counter::pipe_fma: return is_wide ? sequence(1, 3, 0, 0) : sequence(0, 1, 0, 0);
    case Counter::pipe_fp64: return sequence(0, 0, 1, 0);
    case Counter::pipe_xu: return sequence(0, is_among(instruction, {"sin", "cos"}) ? 1 : 0, 0, 1);
    case Counter::pipe_fp16: return {{.fp16 = 1}, {arithmetic_latency}};
    case Counter::pipe_tensor: return {{.other = 1}, {tensor_latency}};
    case Counter::pipe_control:
      return {{.other = 1}, {is_among(instruction, {"bar", "barrier"}) ? on_chip_latency : branch_latency}};
    default: return {{.lsu = 1}, reaches_global(instruction) ? Delay{.loads = 1} : Delay{on_chip_latency}};
  }
}

Lowering lower(const Instruction& instruction, std::optional<Counter> pipe) {
  if (instruction.opcode == "mov" && instruction.operands.size() == 2) {
    const std::string_view source = instruction.operands[1].name;
    if (source.starts_with("%tid") || source.starts_with("%ctaid")) return {{.other = 1}, {special_latency}};
  }
  if (!pipe) return {};
  if (is_among(instruction, {"div", "rem", "rcp", "sqrt", "rsqrt"}) && !instruction.operands.empty())
    return lower_division(instruction);
  if (is_among(instruction, {"tex", "tld4", "suld", "sust"})) return {{.texture = 1}, {.loads = 1}};
  Lowering lowering = lower_by_pipe(instruction, *pipe);
  const bool is_real = std::ranges::any_of(
      instruction.modifiers, [](std::string_view name) { return name.starts_with("f") || name.starts_with("bf"); });
  lowering.cost.is_integer_atomic = is_among(instruction, {"atom", "red"}) && !is_real &&
                                    !has_modifier(instruction, "cas") && !has_modifier(instruction, "exch");
  return lowering;
}

template <class Visit>
void for_each_register(const ptx::Operand& operand, const Visit& visit) {
  if (operand.kind == ptx::Operand::Kind::reg) visit(operand.index);
  for (const ptx::Operand& element : operand.elements) for_each_register(element, visit);
}

// Follows one warp through the function, as if it ran each block once. ptxas moves an instruction up to where its
// operands are ready, but not out of its block, past a barrier, or above a store that a load might read.
class LoneWarp {
 public:
  explicit LoneWarp(const ptx::Body& body) : registers_(body.registers.size()) {}

  void start_block() { earliest_ = issued_ = last_store_ = now_; }

  MachineCost run(const Instruction& instruction, std::optional<Counter> pipe) {
    const bool is_control = pipe == Counter::pipe_control;
    const bool has_result =
        !is_control && !instruction.operands.empty() && instruction.operands[0].kind != ptx::Operand::Kind::address;
    Delay start = is_control ? now_ : earliest_;
    bool adds_scaled_index = false;
    const auto await = [&](uint32_t index) {
      start = later(start, registers_[index].ready);
      adds_scaled_index |= registers_[index].is_scaled_index && instruction.opcode == "add";
    };
    if (instruction.guard) for_each_register(*instruction.guard, await);
    for (const ptx::Operand& source : std::span(instruction.operands).subspan(has_result ? 1 : 0))
      for_each_register(source, await);
    if (reaches_global(instruction) && !has_modifier(instruction, "nc")) start = later(start, last_store_);
    if (reaches_global(instruction) && instruction.opcode != "ld") last_store_ = start;

    // One machine instruction scales an index and adds it to a pointer.
    Lowering lowering = adds_scaled_index && is_wide_integer(instruction) ? Lowering() : lower(instruction, pipe);
    const bool scales =
        has_modifier(instruction, "wide") || (instruction.opcode == "shl" && is_wide_integer(instruction));
    if (has_result)
      for_each_register(instruction.operands[0], [&](uint32_t index) {
        registers_[index] = {start + lowering.latency, scales};
      });

    issued_.cycles += lowering.cost.instructions() * issue_interval;
    const Delay before = now_;
    now_ = later(later(now_, issued_), is_control ? start + lowering.latency : start);
    if (is_control) start_block();
    lowering.cost.delay = now_ - before;
    return lowering.cost;
  }

 private:
  struct Register {
    Delay ready;
    bool is_scaled_index = false;
  };

  static Delay later(Delay a, Delay b) {
    const auto typical = [](Delay delay) { return delay.cycles + 300.0 * delay.loads + 16.0 * delay.doubles; };
    return typical(a) >= typical(b) ? a : b;
  }

  std::vector<Register> registers_;
  Delay now_;
  Delay earliest_;
  Delay issued_;
  Delay last_store_;
};

// A loop's blocks are adjacent, and only the last repeats it.
void mark_synchronized_loops(const ptx::Body& body, std::span<const ptx::BasicBlock> blocks,
                             std::span<SitePlan> sites) {
  std::vector<size_t> starts{0};
  for (const ptx::BasicBlock& block : blocks) {
    const size_t number = starts.size() - 1;
    starts.push_back(starts.back() + block.end - block.begin);
    size_t first = block.next.value_or(number + 1);
    for (const uint32_t target : block.targets) first = std::min<size_t>(first, target);
    if (first > number) continue;
    const std::span loop = sites.subspan(starts[first], starts.back() - starts[first]);
    const auto synchronizes = [&](const SitePlan& plan) {
      const Instruction& instruction = body.instructions[plan.site.index];
      return is_among(instruction, {"bar", "barrier"}) && !has_modifier(instruction, "warp");
    };
    if (std::ranges::none_of(loop, synchronizes)) continue;
    for (SitePlan& plan : loop) ++plan.site.machine.synchronized_loops;
    ++loop.front().site.machine.loops_begun;
  }
}

}  // namespace

void estimate_machine_code(const ptx::Body& body, std::span<const ptx::BasicBlock> blocks, std::span<SitePlan> sites) {
  LoneWarp warp(body);
  auto plan = sites.begin();
  for (const ptx::BasicBlock& block : blocks) {
    warp.start_block();
    for (uint32_t index = block.begin; index < block.end; ++index, ++plan) {
      plan->site.machine = warp.run(body.instructions[index], plan->cost.pipe);
    }
  }
  mark_synchronized_loops(body, blocks, sites);
}

}  // namespace wg::sim
