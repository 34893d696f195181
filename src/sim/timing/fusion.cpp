#include "sim/timing/fusion.h"

#include <algorithm>
#include <map>
#include <set>

#include "sim/timing/expansion.h"
#include "sim/timing/narrowing.h"

namespace wg::sim {
namespace {

using ptx::Flag;
using ptx::Opcode;

class Fuser {
 public:
  Fuser(const Dataflow& flow, std::span<MachineCost> costs) : flow_(flow), costs_(costs), is_full_(costs.size()) {}

  void visit(uint32_t site) {
    const ptx::Form& form = flow_.at(site).form;
    if (flow_.is_hoisted(site)) {
      before_loop(site, costs_[site].instructions);
      return remove(site);
    }
    if (form.opcode == Opcode::ld && form.has(Flag::nc)) return load_once(site);
    if (form.opcode == Opcode::cvt && form.has(Flag::sat)) return saturate_in_writer(site);
    if (form.has(Flag::approx) && !form.has(Flag::ftz) && form.type == ptx::f32) return scale_a_copy(site);
    if (form.opcode == Opcode::fmul) return contract(site);
    if (form.opcode == Opcode::fneg || form.opcode == Opcode::fabs) return keep_sign_change(site);
    if (form.opcode == Opcode::div || form.opcode == Opcode::rem) return share_reciprocal(site);
    if (form.info().family == ptx::Family::atomic) return combine_lanes(site);
    if (is_full_[site] || costs_[site].wait == Wait::nothing || flow_.readers_of(site).empty()) return;
    if (is_wide_integer(form) || form.has(Flag::wide)) return fold_index(site);
    const uint32_t reader = flow_.readers_of(site)[0];
    if (flow_.readers_of(site).size() > 1 || !can_take(reader, site) || !is_one_instruction(site, reader)) return;
    if (form.opcode == Opcode::mul) costs_[reader].instructions = {.imad = 1};
    is_full_[reader] = true;
    remove(site);
  }

 private:
  bool is_any(uint32_t site, std::initializer_list<Opcode> opcodes) const {
    return std::ranges::count(opcodes, flow_.at(site).form.opcode) != 0;
  }
  bool can_take(uint32_t reader, uint32_t site) const {
    return reader > site && !is_full_[reader] && flow_.block_of(reader) == flow_.block_of(site);
  }
  std::optional<Operations>& operations_of(uint32_t site) {
    return flow_.at(site).form.type == ptx::f64 ? costs_[site].doubles : costs_[site].singles;
  }

  void before_loop(uint32_t site, const InstructionMix& instructions) {
    if (const uint32_t entry = flow_.loop_around(site)->entered_from; entry != Dataflow::none)
      costs_[entry].instructions.add(instructions);
  }

  void remove(uint32_t site) {
    costs_[site] = {};
    if (is_any(site, {Opcode::fadd, Opcode::fsub, Opcode::fmul, Opcode::fma, Opcode::fmad}))
      operations_of(site) = Operations{};
  }

  // Integer instructions take three operands, and a comparison also takes a predicate.
  bool is_one_instruction(uint32_t site, uint32_t reader) const {
    using enum Opcode;
    const ptx::Instruction& first = flow_.at(site);
    if (is_any(site, {setp, bit_and, bit_or, bit_xor, bit_not}) && is_any(reader, {bit_and, bit_or, bit_xor, bit_not}))
      return true;
    const bool scales = (first.form.opcode == shl && flow_.constant_in(first.operands.back())) ||
                        (first.form.opcode == mul && first.form.has(Flag::lo));
    if (first.form.opcode == shr && flow_.constant_in(first.operands.back()) &&
        (is_any(reader, {add}) || masks_bytes(flow_, reader)))
      return true;
    return (scales || is_any(site, {add, sub, neg})) && is_any(reader, {add, sub});
  }

  // One instruction, or two, scales an index and adds it to a pointer.
  void fold_index(uint32_t site) {
    const ptx::Form& form = flow_.at(site).form;
    const auto readers = flow_.readers_of(site);
    const bool scales = form.opcode == Opcode::shl || (form.opcode == Opcode::mul && form.has(Flag::wide));
    if (!scales || !std::ranges::all_of(readers, [&](uint32_t reader) { return is_any(reader, {Opcode::add}); }))
      return;
    for (const uint32_t reader : readers) {
      if (form.opcode == Opcode::mul && reader > site)
        costs_[reader].instructions = {.imad = 1}, costs_[reader].chain = 1;
      is_full_[reader] = true;
    }
    remove(site);
  }

  bool rounds_freely(uint32_t site) const {
    const ptx::Flags flags = flow_.at(site).form.flags;
    return flags == ptx::Flags{} || flags == ptx::Flags{Flag::ftz};
  }

  // A product that only sums read, and whose rounding is left open, becomes a part of each sum.
  void contract(uint32_t site) {
    std::vector<uint32_t> sums;
    for (const uint32_t reader : flow_.readers_of(site)) {
      const auto negated = is_any(reader, {Opcode::fneg}) ? flow_.readers_of(reader) : std::span<const uint32_t>();
      if (negated.empty()) sums.push_back(reader);
      sums.insert(sums.end(), negated.begin(), negated.end());
    }
    const auto takes_it = [&](uint32_t sum) {
      return is_any(sum, {Opcode::fadd, Opcode::fsub}) && rounds_freely(sum) && can_take(sum, site);
    };
    if (sums.empty() || !rounds_freely(site) || !std::ranges::all_of(sums, takes_it)) return;
    for (const uint32_t sum : sums) is_full_[sum] = true, operations_of(sum) = Operations{0, 0, 1};
    remove(site);
  }

  // Arithmetic takes a sign change as a part of its operand. For anything else, it is an addition.
  void keep_sign_change(uint32_t site) {
    const auto takes_it = [&](uint32_t reader) {
      const ptx::Form& form = flow_.at(reader).form;
      if (form.opcode == Opcode::selp) return form.type == ptx::f32;
      if (is_any(reader, {Opcode::fdiv, Opcode::rcp, Opcode::sqrt}) && form.type == ptx::f64) return false;
      return form.info().family == ptx::Family::floats || is_any(reader, {Opcode::setp, Opcode::cvt});
    };
    const auto readers = flow_.readers_of(site);
    const auto needy = std::ranges::find_if_not(readers, takes_it);
    if (!readers.empty() && needy == readers.end()) return;
    const bool is_double = flow_.at(site).form.type == ptx::f64;
    // It is put off until a store that needs it, which may seldom run.
    const bool is_put_off = needy != readers.end() && *needy > site && is_any(*needy, {Opcode::st});
    MachineCost& cost = costs_[is_put_off ? *needy : site];
    (is_double ? cost.instructions.fp64 : cost.instructions.fma) = 1;
    (is_double ? cost.doubles : cost.singles) = Operations{1, 0, 0};
    if (is_put_off) return;
    (is_double ? cost.double_chain : cost.chain) = 1;
    cost.wait = Wait::arithmetic;
  }

  // Arithmetic can clamp its own result.
  void saturate_in_writer(uint32_t site) {
    const ptx::Instruction& clamp = flow_.at(site);
    const uint32_t writer = flow_.writer_of(clamp.operands.back());
    if (clamp.form.type == ptx::f32 && clamp.form.source_type == ptx::f32 && writer != Dataflow::none &&
        flow_.readers_of(writer).size() == 1 && is_any(writer, {Opcode::fadd, Opcode::fsub, Opcode::fmul, Opcode::fma}))
      costs_[site] = {.singles = Operations{}};
  }

  // A tiny operand is scaled in place. If it is needed again, all threads scale a copy and then choose.
  void scale_a_copy(uint32_t site) {
    if (!is_any(site, {Opcode::fdiv, Opcode::lg2, Opcode::ex2, Opcode::sqrt, Opcode::rsqrt})) return;
    const ptx::Operand& operand = flow_.at(site).operands.back();
    const uint32_t writer = flow_.writer_of(operand);
    if (writer == Dataflow::none || flow_.constant_in(operand)) return;
    const Dataflow::Loop* loop = flow_.loop_around(site);
    const bool is_needed = flow_.readers_of(writer).back() > site || flow_.is_uniform(operand) ||
                           (loop != nullptr && flow_.is_invariant(operand, *loop));
    if (!is_needed || ++divisors_[operand.index] > 1) return;
    std::optional<Operations>& operations = costs_[site].singles;
    ++(operations ? *operations : operations.emplace())[1];
  }

  void share_reciprocal(uint32_t site) {
    const ptx::Instruction& division = flow_.at(site);
    if (division.operands.empty() || is_wide_integer(division.form)) return;
    const ptx::Operand& divisor = division.operands.back();
    if (divisor.kind != ptx::Operand::Kind::reg) return;
    const Dataflow::Loop* loop = flow_.loop_around(site);
    const bool is_seen = flow_.writer_of(divisor) != Dataflow::none && ++divisors_[divisor.index] > 1;
    if (!is_seen && (loop == nullptr || !flow_.is_invariant(divisor, *loop))) return;
    const MachineCost rest = division_by_known_divisor(division.form);
    costs_[site].instructions.add(rest.instructions, -1);
    if (!is_seen) before_loop(site, costs_[site].instructions);
    costs_[site] = rest;
  }

  // Each __ldg() is a load in the PTX, even of data that an earlier one has.
  void load_once(uint32_t site) {
    const ptx::Instruction& load = flow_.at(site);
    const auto inputs = inputs_of(load);
    if (load.guard || inputs.empty() || inputs[0].elements.empty()) return;
    const uint32_t address = flow_.writer_of(inputs[0].elements[0]);
    if (address != Dataflow::none &&
        !loads_.emplace(flow_.block_of(site), address, inputs[0].offset, bytes_moved_by(load.form)).second)
      costs_[site] = {.wait = Wait::arithmetic};
  }

  // Where all lanes must have one address, they sum their integers first.
  void combine_lanes(uint32_t site) {
    const ptx::Instruction& atomic = flow_.at(site);
    const auto inputs = inputs_of(atomic);
    const auto names = [&](std::string_view modifier) { return std::ranges::count(atomic.modifiers, modifier) > 0; };
    if (inputs.size() < 2 || !flow_.is_uniform(inputs[0]) || atomic.form.type.is_float()) return;
    if (names("inc") || names("dec") || names("cas") || names("exch")) return;
    if (atomic.form.type.bits != 32 && !(names("add") && flow_.is_uniform(inputs[1]))) return;
    costs_[site].is_combined = true;
    costs_[site].instructions.alu += 4;
  }

  const Dataflow& flow_;
  std::span<MachineCost> costs_;
  std::vector<bool> is_full_;  // It has taken in another, and has no operand to spare.
  std::map<uint32_t, uint32_t> divisors_;
  std::set<std::tuple<uint32_t, uint32_t, uint64_t, uint32_t>> loads_;  // Block, address, offset and size.
};

}  // namespace

void fuse_instructions(const Dataflow& flow, std::span<MachineCost> costs) {
  Fuser fuser(flow, costs);
  for (uint32_t site = 0; site < flow.size(); ++site) fuser.visit(site);
}

}  // namespace wg::sim
