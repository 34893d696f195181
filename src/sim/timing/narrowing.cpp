#include "sim/timing/narrowing.h"

#include <algorithm>

#include "sim/timing/expansion.h"

namespace wg::sim {
namespace {

using ptx::Opcode;

bool converts_integer(const ptx::Form& form) {
  return form.opcode == Opcode::cvt && !form.type.is_float() && !form.source_type.is_float();
}

// A load extends what it reads.
bool extends_a_load(const Dataflow& flow, uint32_t site) {
  const ptx::Form& form = flow.at(site).form;
  if (!(converts_integer(form) && form.source_type.bits < 32) && !masks_bytes(flow, site)) return false;
  uint32_t writer = flow.writer_of(flow.at(site).operands[1]);
  if (writer != Dataflow::none && converts_integer(flow.at(writer).form))
    writer = flow.writer_of(flow.at(writer).operands[1]);
  return writer != Dataflow::none && flow.at(writer).form.opcode == Opcode::ld && flow.at(writer).form.type.bits < 32;
}

// Whether the upper half of a 64-bit integer says nothing new.
bool is_short(const Dataflow& flow, const ptx::Operand& operand) {
  if (const auto constant = flow.constant_in(operand)) return *constant >= INT32_MIN && *constant <= UINT32_MAX;
  const uint32_t writer = flow.writer_of(operand);
  return writer != Dataflow::none && converts_integer(flow.at(writer).form) &&
         flow.at(writer).form.source_type.bits <= 32;
}

// A 64-bit operation takes an instruction for each half that matters.
void drop_a_half(const Dataflow& flow, uint32_t site, MachineCost& cost) {
  const ptx::Instruction& instruction = flow.at(site);
  const auto readers = flow.readers_of(site);
  const bool is_cut = !readers.empty() && std::ranges::all_of(readers, [&](uint32_t reader) {
    return converts_integer(flow.at(reader).form) && flow.at(reader).form.type.bits <= 32;
  });
  const auto short_operands = static_cast<float>(
      std::ranges::count_if(inputs_of(instruction), [&](const ptx::Operand& input) { return is_short(flow, input); }));
  bool is_one = is_cut;
  switch (instruction.form.opcode) {
    case Opcode::mul: cost.instructions = {.imad = is_cut ? 1 : 4 - 1.5F * short_operands}; return;
    case Opcode::bit_and:
    case Opcode::bit_or:
    case Opcode::bit_xor: is_one |= short_operands > 0; break;
    case Opcode::shl:
    case Opcode::shr: is_one |= flow.constant_in(instruction.operands.back()) >= 32; break;
    case Opcode::add:
    case Opcode::sub: break;
    default: return;
  }
  if (is_one) cost.instructions.alu = cost.chain = 1;
}

}  // namespace

bool masks_bytes(const Dataflow& flow, uint32_t site) {
  if (flow.at(site).form.opcode != Opcode::bit_and || flow.at(site).operands.size() != 3) return false;
  const int64_t mask = flow.constant_in(flow.at(site).operands.back()).value_or(0);
  return mask == 0xff || mask == 0xffff;
}

void narrow_integers(const Dataflow& flow, std::span<MachineCost> costs) {
  for (uint32_t site = 0; site < flow.size(); ++site) {
    const ptx::Instruction& instruction = flow.at(site);
    if (instruction.operands.size() < 2) continue;
    // Whatever reads a predicate can also read its negation.
    if ((instruction.form.opcode == Opcode::bit_not && instruction.form.type.bits == 1) || extends_a_load(flow, site)) {
      costs[site] = {};
    } else if (is_wide_integer(instruction.form) && !instruction.form.has(ptx::Flag::hi)) {
      drop_a_half(flow, site, costs[site]);
    }
  }
}

}  // namespace wg::sim
