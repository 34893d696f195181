#include "sim/timing/machine_code.h"

#include <algorithm>

#include "sim/timing/machine_cost.h"

namespace wg::sim {
namespace {

using ptx::Flag;
using ptx::Form;
using ptx::Instruction;
using ptx::Latency;
using ptx::Opcode;

// In cycles. These have changed little since Volta.
constexpr float arithmetic_latency = 4.5;
constexpr float special_latency = 20;
constexpr float on_chip_latency = 28;  // Shared memory, shuffles, and hits in L1 or the constant cache.
constexpr float tensor_latency = 33;
constexpr float branch_latency = 20;   // With the wait for its predicate.
constexpr float issue_interval = 1.5;  // Of one warp's independent instructions.

// The instructions that stand for one of PTX, and the time until its result.
struct Expansion {
  MachineCost cost;
  Delay latency;
};

bool is_wide_integer(const Form& form) {
  const auto is_wide = [](ptx::Type type) { return type.bits == 64 && !type.is_float(); };
  return is_wide(form.type) || is_wide(form.source_type);
}

bool reaches_global(const Form& form) {
  return form.info().latency == Latency::memory &&
         (form.space == ptx::Space::generic || form.space == ptx::Space::global);
}

// A sequence in which nearly every instruction needs the one before.
Expansion sequence(float alu, float fma, float fp64, float xu) {
  return {{alu, fma, fp64, xu}, {(alu + fma) * arithmetic_latency + xu * special_latency, 0, fp64}};
}

// The GPU has no divider: these refine an estimate from the special function unit.
Expansion expand_division(const Instruction& instruction) {
  const Form& form = instruction.form;
  const float divides = form.opcode == Opcode::fdiv ? 1 : 0;
  if (form.type == ptx::f64) return sequence(4, 0, form.opcode == Opcode::rcp ? 5 : 8, 1);
  if (form.has(Flag::approx) || form.has(Flag::full))
    return form.has(Flag::ftz) ? sequence(0, divides, 0, 1) : sequence(1, 2, 0, 1);
  if (form.type == ptx::f32) return sequence(4, 4 + divides, 0, 1);
  const bool by_constant = instruction.operands.back().kind == ptx::Operand::Kind::literal;
  if (is_wide_integer(form)) return by_constant ? sequence(8, 6, 0, 0) : sequence(40, 30, 0, 3);
  return by_constant ? sequence(3, 1, 0, 0) : sequence(11, 6, 0, 3);
}

Expansion expand_by_pipe(const Form& form, ptx::Pipe pipe) {
  const bool is_wide = is_wide_integer(form);
  switch (pipe) {
    case ptx::Pipe::alu: return sequence(is_wide && form.opcode != Opcode::cvt ? 2 : 1, 0, 0, 0);
    case ptx::Pipe::fma: return is_wide ? sequence(1, 3, 0, 0) : sequence(0, 1, 0, 0);
    case ptx::Pipe::fp64: return sequence(0, 0, 1, 0);
    case ptx::Pipe::xu: return sequence(0, form.info().latency == Latency::sine ? 1 : 0, 0, 1);
    case ptx::Pipe::fp16: return {{.fp16 = 1}, {arithmetic_latency}};
    case ptx::Pipe::tensor: return {{.other = 1}, {tensor_latency}};
    case ptx::Pipe::control:
      return {{.other = 1}, {form.info().latency == Latency::barrier ? on_chip_latency : branch_latency}};
    default: return {{.lsu = 1}, reaches_global(form) ? Delay{.loads = 1} : Delay{on_chip_latency}};
  }
}

Expansion expand(const Instruction& instruction, const SiteCost& cost) {
  const Form& form = instruction.form;
  if (cost.latency == Latency::index_register) return {{.other = 1}, {special_latency}};
  if (cost.pipe == ptx::Pipe::none) return {};
  if (cost.latency == Latency::divide && !instruction.operands.empty()) return expand_division(instruction);
  if (cost.latency == Latency::texture) return {{.texture = 1}, {.loads = 1}};
  Expansion expansion = expand_by_pipe(form, cost.pipe);
  expansion.cost.is_integer_atomic = form.info().family == ptx::Family::atomic && !form.type.is_float() &&
                                     !form.has(Flag::cas) && !form.has(Flag::exch);
  return expansion;
}

// Follows one warp through the function, as if it ran each block once. ptxas moves an instruction up to where its
// operands are ready, but not out of its block, past a barrier, or above a store that a load might read.
class SingleWarp {
 public:
  explicit SingleWarp(const ptx::Body& body) : registers_(body.registers.size()) {}

  void start_block() { earliest_ = issued_ = last_store_ = now_; }

  MachineCost run(const Instruction& instruction, const SiteCost& cost) {
    const Form& form = instruction.form;
    const bool is_control = cost.pipe == ptx::Pipe::control;
    const bool has_result =
        !is_control && !instruction.operands.empty() && instruction.operands[0].kind != ptx::Operand::Kind::address;
    Delay start = is_control ? now_ : earliest_;
    bool adds_scaled_index = false;
    const auto await = [&](uint32_t index) {
      start = later(start, registers_[index].ready);
      adds_scaled_index |= registers_[index].is_scaled_index && form.opcode == Opcode::add;
    };
    if (instruction.guard) for_each_register(*instruction.guard, await);
    for (const ptx::Operand& source : std::span(instruction.operands).subspan(has_result ? 1 : 0))
      for_each_register(source, await);
    if (reaches_global(form) && !form.has(Flag::nc)) start = later(start, last_store_);
    if (reaches_global(form) && form.opcode != Opcode::ld) last_store_ = start;

    // One machine instruction scales an index and adds it to a pointer.
    Expansion expansion = adds_scaled_index && is_wide_integer(form) ? Expansion() : expand(instruction, cost);
    const bool scales = form.has(Flag::wide) || (form.opcode == Opcode::shl && is_wide_integer(form));
    if (has_result)
      for_each_register(instruction.operands[0], [&](uint32_t index) {
        registers_[index] = {start + expansion.latency, scales};
      });

    issued_.cycles += expansion.cost.instructions() * issue_interval;
    const Delay before = now_;
    now_ = later(later(now_, issued_), is_control ? start + expansion.latency : start);
    if (is_control) start_block();
    expansion.cost.delay = now_ - before;
    return expansion.cost;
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
void mark_synchronized_loops(std::span<const ptx::BasicBlock> blocks, std::span<SitePlan> sites,
                             std::span<MachineCost> costs) {
  std::vector<size_t> starts{0};
  for (const ptx::BasicBlock& block : blocks) {
    const size_t number = starts.size() - 1;
    starts.push_back(starts.back() + block.end - block.begin);
    size_t first = block.next.value_or(number + 1);
    for (const uint32_t target : block.targets) first = std::min<size_t>(first, target);
    if (first > number) continue;
    const std::span loop = sites.subspan(starts[first], starts.back() - starts[first]);
    const auto synchronizes = [&](const SitePlan& plan) { return plan.cost.per_warp == Counter::barriers; };
    if (std::ranges::none_of(loop, synchronizes)) continue;
    for (MachineCost& cost : costs.subspan(starts[first], loop.size())) ++cost.synchronized_loops;
    ++costs[starts[first]].loops_begun;
  }
}

}  // namespace

void estimate_machine_code(ir::Function& kernel, const ptx::Body& body, std::span<const ptx::BasicBlock> blocks,
                           std::span<SitePlan> sites) {
  std::vector<MachineCost>& costs = kernel.keep(std::vector<MachineCost>(sites.size()));
  SingleWarp warp(body);
  size_t site = 0;
  for (const ptx::BasicBlock& block : blocks) {
    warp.start_block();
    for (uint32_t index = block.begin; index < block.end; ++index, ++site) {
      costs[site] = warp.run(body.instructions[index], sites[site].cost);
      sites[site].site.machine = &costs[site];
    }
  }
  mark_synchronized_loops(blocks, sites, costs);
}

}  // namespace wg::sim
