// Follows each branch and address back to what it is computed from.
#include <algorithm>

#include "sim/decode/compile.h"
#include "sim/ops/load_store.h"

namespace wg::sim {
namespace {

// The sources that can change what it counts. All, unless it is known to do no more than pass on their values.
std::span<const Value> deciding_sources(const ir::Instruction& instruction, const Program& program) {
  const std::span<const Value> sources = instruction.sources;
  switch (instruction.form.opcode) {
    case Opcode::st: return instruction.form.has(Flag::other) ? sources : sources.last(1);
    case Opcode::atom:
    case Opcode::red: return instruction.mode == 0 ? sources : sources.first(1);
    case Opcode::warp_sync: return sources.first(1);
    case Opcode::wmma: return sources.last(program.sites[instruction.site].site.tensor.fma > 0 ? 0 : 2);
    case Opcode::mma:
    case Opcode::movmatrix: return {};
    default:
      const ptx::OpcodeInfo& info = instruction.form.info();
      return info.purity <= ptx::Purity::per_block || info.family == ptx::Family::collective ? sources.first(0)
                                                                                             : sources;
  }
}

}  // namespace

void DecidingInputs::append_to(std::string& key, std::span<const std::byte> all_parameters) const {
  for (const auto [offset, size] : parameters) key.append(reinterpret_cast<const char*>(&all_parameters[offset]), size);
  for (const auto& [address, size] : constants) key.append(reinterpret_cast<const char*>(host_pointer(address)), size);
}

std::optional<DecidingInputs> find_deciding_inputs(const ir::Function& kernel) {
  std::vector<std::vector<const ir::Instruction*>> writers(kernel.values.size());
  std::vector<Value> pending;
  for (const ir::Segment& segment : kernel.segments) {
    for (const ir::Instruction& instruction : segment.code) {
      for (const Value value : instruction.results) writers[value].push_back(&instruction);
      std::ranges::copy(deciding_sources(instruction, kernel.program), std::back_inserter(pending));
    }
  }
  DecidingInputs inputs;
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    for (const ir::Instruction* writer : std::exchange(writers[value], {})) {
      if (writer->form.info().purity > ptx::Purity::per_block) return std::nullopt;
      std::ranges::copy(writer->sources, std::back_inserter(pending));
      if (!writer->is(Opcode::ld_fixed)) continue;
      const auto mode = std::bit_cast<TransferMode>(writer->mode);
      const auto add = [](auto& inputs_so_far, const auto& input) {
        if (std::ranges::count(inputs_so_far, input) == 0) inputs_so_far.push_back(input);
      };
      if (mode.space == ptx::Space::param)
        add(inputs.parameters, Parameter{static_cast<uint32_t>(writer->immediate), mode.bytes()});
      else
        add(inputs.constants, std::pair(writer->immediate, mode.bytes()));
    }
  }
  return inputs;
}

}  // namespace wg::sim
