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
  for (const Family& family : opcode_families()) {
    for (const Opcode& opcode : family.opcodes) index.emplace(opcode.name, &opcode);
  }
  return index;
}

}  // namespace

std::vector<Family> opcode_families() {
  return {
      {"Integer arithmetic", integer_opcodes()},
      {"Logic and bits", bit_opcodes()},
      {"Single and double precision", real_opcodes()},
      {"Half and bfloat16", half_opcodes()},
      {"Comparison and selection", comparison_opcodes()},
      {"Conversion", conversion_opcodes()},
      {"Moves", move_opcodes()},
      {"Loads, stores and cache advice", load_store_opcodes()},
      {"Atomics", atomic_opcodes()},
      {"Asynchronous copies and barriers", async_opcodes()},
      {"Control", control_opcodes()},
      {"Calls", call_opcodes()},
      {"Barriers", barrier_opcodes()},
      {"Within a warp", collective_opcodes()},
      {"Tensor cores", matrix_opcodes()},
      {"Textures and surfaces", texture_opcodes()},
      {"Video", video_opcodes()},
  };
}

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
