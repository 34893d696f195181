#include "sim/decode/fold_indices.h"

#include <algorithm>

#include "sim/decode/compile.h"

namespace wg::sim {
namespace {

// The values that are the same for all threads of a block, once set.
std::vector<bool> find_uniforms(const ir::Function& kernel, const std::vector<ir::Instruction>& hoisted) {
  const std::vector<uint32_t> writers = count_mentions(kernel, &ir::Instruction::results);
  std::vector<bool> found = find_invariants(kernel, {});
  const auto look_at = [&](const std::vector<ir::Instruction>& code) {
    for (const ir::Instruction& instruction : code) {
      const ptx::Purity purity = instruction.form.info().purity;
      const bool alike = (purity == ptx::Purity::pure || purity == ptx::Purity::per_block) &&
                         std::ranges::all_of(instruction.sources, [&](Value from) { return found[from]; });
      for (const Value value : instruction.results) found[value] = alike && writers[value] <= 1;
    }
  };
  look_at(hoisted);
  for (const ir::Segment& segment : kernel.segments) look_at(segment.code);
  return found;
}

}  // namespace

IndexFolder::IndexFolder(const ir::Function& kernel, const std::vector<ir::Instruction>& hoisted)
    : kernel_(kernel), uniform_(find_uniforms(kernel, hoisted)) {}

void IndexFolder::pass(const ir::Instruction& instruction) {
  for (const Value value : instruction.results) writers_[value] = &instruction;
}

// The instruction of this segment that set the value, if its sources have not changed since.
const ir::Instruction* IndexFolder::source_of(Value value) const {
  const auto found = writers_.find(value);
  if (found == writers_.end()) return nullptr;
  const auto changed = [&](Value source) { return writers_.contains(source) && writers_.at(source) >= found->second; };
  return std::ranges::any_of(found->second->sources, changed) ? nullptr : found->second;
}

std::optional<uint64_t> IndexFolder::constant_of(Value value) const {
  return kernel_.values[value].in_dynamic_shared ? std::nullopt : kernel_.values[value].constant;
}

// What a distance in bytes was made from.
std::optional<IndexFolder::Index> IndexFolder::index_of(Value distance) const {
  const ir::Instruction* instruction = source_of(distance);
  if (!instruction) return {};
  const Form& form = instruction->form;
  const bool is_signed = form.source_type.is_signed();
  if (form == Form{Opcode::cvt, ptx::s64, {}, ptx::s32} || form == Form{Opcode::cvt, ptx::u64, {}, ptx::u32}) {
    return Index{instruction->sources[0], is_signed, 1};
  }
  const bool multiplies = form == Form{Opcode::mul, is_signed ? ptx::s32 : ptx::u32, {Flag::wide}};
  const auto factor =
      multiplies || form == Form{Opcode::shl, ptx::b64} ? constant_of(instruction->sources[1]) : std::nullopt;
  if (!factor) return {};
  if (multiplies) return Index{instruction->sources[0], is_signed, *factor};
  const ir::Instruction* widening = source_of(instruction->sources[0]);
  std::optional<Index> index = widening && widening->is(Opcode::cvt) ? index_of(instruction->sources[0]) : std::nullopt;
  if (index) index->unit = *factor < 32 ? uint64_t{1} << *factor : 0;
  return index;
}

std::optional<IndexFolder::Index> IndexFolder::fold(Value address) const {
  constexpr uint64_t largest_unit = 1 << 24;
  const ir::Instruction* sum = source_of(address);
  if (!sum || sum->form != Form{Opcode::add, ptx::s64}) return {};
  const size_t array = uniform_[sum->sources[0]] ? 0 : 1;
  std::optional<Index> index = index_of(sum->sources[1 - array]);
  if (!uniform_[sum->sources[array]] || !index || index->unit == 0 || index->unit > largest_unit) return {};
  index->array = sum->sources[array];
  return index;
}

}  // namespace wg::sim
