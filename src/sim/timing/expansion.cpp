// The sequences are those that ptxas 13.0 emits for sm_75 to sm_90, on the path that ordinary numbers take.
#include "sim/timing/expansion.h"

#include <algorithm>

namespace wg::sim {
namespace {

using ptx::Flag;
using ptx::Form;
using ptx::Opcode;

// A result of the special function unit takes as long as so many dependent instructions, and a branch so many.
constexpr float special_steps = 4;
constexpr float branch_steps = 3;

MachineCost sequence(InstructionMix instructions, float chain, float double_chain = 0) {
  return {.instructions = instructions, .wait = Wait::arithmetic, .chain = chain, .double_chain = double_chain};
}

MachineCost with_singles(MachineCost cost, Operations operations) {
  cost.singles = operations;
  return cost;
}

// The GPU has no divider: these refine an estimate from the special function unit, and branch for extreme numbers.
MachineCost expand_double_division(const Form& form) {
  if (form.has(Flag::approx) && form.has(Flag::ftz)) return sequence({.alu = 1, .xu = 1}, special_steps);
  const Operations operations = form.opcode == Opcode::fdiv   ? Operations{0, 1, 7}
                                : form.opcode == Opcode::rcp  ? Operations{0, 0, 5}
                                : form.opcode == Opcode::sqrt ? Operations{0, 3, 5}
                                                              : Operations{0, 2, 3};
  const auto doubles = static_cast<float>(operations[1] + operations[2]);
  MachineCost cost = sequence({.alu = 4, .fp64 = doubles, .xu = 1, .other = 3}, special_steps + branch_steps, doubles);
  cost.doubles = operations;
  if (form.opcode != Opcode::fdiv) return cost;
  cost.instructions.fma = 1;
  return with_singles(cost, {0, 0, 1});
}

// Without .ftz, multiplications that only extreme numbers execute scale the operands and the result.
MachineCost expand_single_division(const Form& form, bool by_constant) {
  const bool divides = form.opcode == Opcode::fdiv;
  if (form.has(Flag::approx) || form.has(Flag::full)) {
    if (divides && by_constant) return with_singles(sequence({.fma = 1}, 1), {0, 1, 0});
    const float tests = (form.has(Flag::ftz) ? 0.0F : 1.0F) + (form.has(Flag::full) ? 1.0F : 0.0F);
    const MachineCost cost = sequence({.alu = tests, .fma = 2 * tests + (divides ? 1.0F : 0.0F), .xu = 1},
                                      special_steps + 2 * tests + (divides ? 1.0F : 0.0F));
    if (form.opcode == Opcode::rcp && tests > 0) return with_singles(cost, {0, 2, 0});
    return divides ? with_singles(cost, {0, 1, 0}) : cost;
  }
  const float steps = special_steps + branch_steps;
  if (divides)
    return with_singles(sequence({.fma = 5, .xu = by_constant ? 1.0F : 2.0F, .other = 3}, steps + 5), {0, 0, 5});
  if (form.opcode == Opcode::rcp)
    return with_singles(sequence({.alu = 3, .fma = 3, .xu = 1, .other = 3}, steps + 6), {1, 0, 2});
  return with_singles(sequence({.alu = 2, .fma = 4, .xu = 1, .other = 3}, steps + 3), {0, 2, 2});
}

MachineCost expand_division(const ptx::Instruction& instruction) {
  const Form& form = instruction.form;
  const bool by_constant = instruction.operands.back().kind == ptx::Operand::Kind::literal;
  if (form.type == ptx::f64) return expand_double_division(form);
  if (form.type == ptx::f32) return expand_single_division(form, by_constant);
  if (is_wide_integer(form))
    return by_constant ? sequence({.alu = 8, .imad = 6}, 8)
                       : sequence({.alu = 40, .xu = 3, .imad = 30, .other = 2}, 60);
  if (by_constant) return sequence({.alu = 3, .imad = 1}, 3);
  return sequence({.alu = form.type.is_signed() ? 14.0F : 9.0F, .xu = 3, .imad = 6}, 3 * special_steps + 12);
}

MachineCost expand_conversion(const Form& form, ptx::Pipe pipe) {
  const ptx::Type to = form.type, from = form.source_type;
  if (pipe == ptx::Pipe::none || pipe == ptx::Pipe::alu) {
    const bool extends_sign = to.bits == 64 && from.is_signed() && from.bits < 64;
    return pipe == ptx::Pipe::alu || extends_sign ? sequence({.alu = 1}, 1) : MachineCost();
  }
  if (pipe == ptx::Pipe::fp16) return sequence({.fp16 = 1}, 1);
  if (to.bits == 64 || from.bits == 64) return sequence({.wide_conversions = 1}, special_steps / 2, 1);
  const bool rounds = form.has(Flag::rni) || form.has(Flag::rzi) || form.has(Flag::rmi) || form.has(Flag::rpi);
  if (to == from && !rounds) return with_singles(sequence({.fma = 1}, 1), {1, 0, 0});
  if (!from.is_float() && to == ptx::f32) return sequence({.int_to_float = 1}, 2);
  return sequence({.xu = 1}, special_steps);
}

MachineCost expand_special(const Form& form) {
  if (form.info().latency == ptx::Latency::sine)
    return with_singles(sequence({.fma = 1, .xu = 1}, special_steps + 1), {0, 1, 0});
  if ((form.opcode == Opcode::ex2 || form.opcode == Opcode::lg2) && !form.has(Flag::ftz))
    return sequence({.alu = 1, .fma = 2, .xu = 1}, special_steps + 3);
  const float parts = is_wide_integer(form) ? 2 : 1;
  return sequence({.alu = parts - (form.opcode == Opcode::clz ? 0.0F : 1.0F), .xu = parts}, special_steps + parts - 1);
}

MachineCost expand_access(const ptx::Instruction& instruction) {
  const Form& form = instruction.form;
  const auto names = [&](std::string_view modifier) { return std::ranges::count(instruction.modifiers, modifier) > 0; };
  if (form.opcode == Opcode::membar || form.opcode == Opcode::fence)
    return {.instructions = {.lsu = 1}, .wait = names("proxy") ? Wait::on_chip : Wait::fence};
  if (form.opcode == Opcode::cp) {
    if (names("wait_group") || names("wait_all")) return {.instructions = {.other = 1}, .wait = Wait::copies};
    if (names("commit_group")) return {.instructions = {.other = 1}};
    return {.instructions = {.lsu = 1}, .wait = Wait::memory};
  }
  const bool is_far = reaches_global(form) || (form.opcode == Opcode::ld && form.space == ptx::Space::local);
  MachineCost cost{.instructions = {.lsu = 1}, .wait = is_far ? Wait::memory : Wait::on_chip};
  if (form.opcode == Opcode::shfl && form.type.bits == 64) cost.instructions.lsu = 2;
  // Narrow elements travel packed in words.
  if (form.type.bits < 32) cost.instructions.alu = form.has(Flag::v4) ? 3 : form.has(Flag::v2) ? 1 : 0;
  if (form.opcode == Opcode::ld && is_far)
    cost.loaded_words = (form.type.bits > 32 ? 2 : 1) * (form.has(Flag::v4) ? 4 : form.has(Flag::v2) ? 2 : 1);
  // Shared memory has atomics for 32-bit integers alone.
  cost.is_retried = form.info().family == ptx::Family::atomic && form.space == ptx::Space::shared &&
                    (form.type.is_float() || form.type.bits == 64) && !form.has(Flag::cas) && !form.has(Flag::exch);
  if (!cost.is_retried) return cost;
  cost.instructions = {.alu = 2, .lsu = 2, .other = 1};
  if (form.type == ptx::f32) cost.singles = {1, 0, 0};
  if (form.type == ptx::f64) cost.doubles = {1, 0, 0}, cost.instructions.fp64 = 1;
  return cost;
}

// Of a double, only the upper half fits in an instruction.
bool has_literal(const ptx::Instruction& instruction) {
  return std::ranges::any_of(instruction.operands, [](const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::Kind::literal && static_cast<uint32_t>(operand.literal.bits) != 0;
  });
}

MachineCost expand_integer(const Form& form, ptx::Pipe pipe) {
  const bool is_wide = is_wide_integer(form);
  if (pipe == ptx::Pipe::fma) {
    if (is_wide) return sequence({.alu = 1, .imad = form.has(Flag::hi) ? 6.0F : 4.0F}, 3);
    return sequence({.imad = 1}, 1);
  }
  if (form.type == ptx::f64 && (form.opcode == Opcode::fmin || form.opcode == Opcode::fmax))
    return sequence({.alu = 4, .fp64 = 1}, 2, 1);
  const bool is_pair = form.type.bits == 64 && form.opcode != Opcode::copysign;
  if (form.opcode == Opcode::bfe || form.opcode == Opcode::bfi) return sequence({.alu = is_pair ? 4.0F : 2.0F}, 2);
  return sequence({.alu = is_pair ? 2.0F : 1.0F}, is_wide ? 2 : 1);
}

}  // namespace

MachineCost division_by_known_divisor(const Form& form) {
  return sequence({.alu = form.type.is_signed() ? 11.0F : 7.0F, .imad = 3}, 8);
}

MachineCost expansion_of(const ptx::Instruction& instruction, const SiteCost& cost) {
  const Form& form = instruction.form;
  if (cost.latency == ptx::Latency::index_register) return {.instructions = {.other = 1}, .wait = Wait::on_chip};
  if (form.opcode == Opcode::cvt) return expand_conversion(form, cost.pipe);
  // Most copies vanish, and most parameters are operands. The rest take an instruction.
  if (form.opcode == Opcode::mov && form.type == ptx::f64 && has_literal(instruction))
    return {.instructions = {.move = 0.6F}};
  if (cost.pipe == ptx::Pipe::none && (form.opcode == Opcode::mov || form.space == ptx::Space::param))
    return {.instructions = {.move = 0.25F}};
  if (cost.pipe == ptx::Pipe::none) return {};
  if (cost.latency == ptx::Latency::divide && !instruction.operands.empty()) return expand_division(instruction);
  if (cost.latency == ptx::Latency::texture)
    return {.instructions = {.texture = 1}, .wait = Wait::memory, .loaded_words = 2};
  switch (cost.pipe) {
    case ptx::Pipe::alu: return expand_integer(form, cost.pipe);
    case ptx::Pipe::fma:
      return form.info().family == ptx::Family::floats ? sequence({.fma = 1}, 1) : expand_integer(form, cost.pipe);
    case ptx::Pipe::fp64:
      return form.opcode == Opcode::fmin || form.opcode == Opcode::fmax
                 ? expand_integer(form, ptx::Pipe::alu)
                 : sequence({.fp64 = 1, .move = has_literal(instruction) ? 1.0F : 0.0F}, 0, 1);
    case ptx::Pipe::xu: return expand_special(form);
    case ptx::Pipe::fp16: return sequence({.fp16 = 1}, 1);
    case ptx::Pipe::tensor: return {.instructions = {.other = 1}, .wait = Wait::tensor};
    case ptx::Pipe::control:
      return {.instructions = {.other = 1}, .wait = cost.per_warp == Counter::barriers ? Wait::barrier : Wait::branch};
    default: return expand_access(instruction);
  }
}

}  // namespace wg::sim
