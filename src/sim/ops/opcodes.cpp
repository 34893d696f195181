#include "sim/ops/opcodes.h"

#include <unordered_map>

namespace wg::sim {
namespace {

Domain domain_of(const ptx::Instruction& instruction) {
  Domain domain = Domain::integer;
  for (const std::string_view modifier : instruction.modifiers) {
    const std::optional<ptx::Type> type = ptx::type_named(modifier);
    if (type) domain = type->is_half() ? Domain::half : type->is_float() ? Domain::real : Domain::integer;
  }
  return domain;
}

using OpcodeIndex = std::unordered_multimap<std::string_view, const Opcode*>;

OpcodeIndex index_opcodes() {
  OpcodeIndex index;
  for (const Opcodes family :
       {atomic_opcodes(), barrier_opcodes(), bit_opcodes(), call_opcodes(), collective_opcodes(), comparison_opcodes(),
        control_opcodes(), conversion_opcodes(), half_opcodes(), integer_opcodes(), load_store_opcodes(),
        move_opcodes(), real_opcodes(), texture_opcodes()}) {
    for (const Opcode& opcode : family) index.emplace(opcode.name, &opcode);
  }
  return index;
}

}  // namespace

const Opcode* find_opcode(const ptx::Instruction& instruction) {
  // Never destroyed: a program may launch kernels from its own destructors.
  static const OpcodeIndex& index = *new OpcodeIndex(index_opcodes());
  const Domain domain = domain_of(instruction);
  for (auto [entry, end] = index.equal_range(instruction.opcode); entry != end; ++entry) {
    if (entry->second->domain == Domain::any || entry->second->domain == domain) return entry->second;
  }
  return nullptr;
}

}  // namespace wg::sim
