#include "sim/timing/dataflow.h"

#include <algorithm>

namespace wg::sim {

const ptx::Operand* output_of(const ptx::Instruction& instruction) {
  const bool has_result = !instruction.operands.empty() && instruction.form.info().pipe != ptx::Pipe::control &&
                          instruction.operands[0].kind != ptx::Operand::Kind::address;
  return has_result ? instruction.operands.data() : nullptr;
}

std::span<const ptx::Operand> inputs_of(const ptx::Instruction& instruction) {
  return std::span(instruction.operands).subspan(output_of(instruction) != nullptr ? 1 : 0);
}

Dataflow::Dataflow(const ptx::Body& body, std::span<const ptx::BasicBlock> blocks, bool is_kernel)
    : registers_(body.registers.size()) {
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    for (uint32_t index = blocks[block].begin; index < blocks[block].end; ++index) {
      const ptx::Instruction& instruction = body.instructions[index];
      const uint32_t site = size();
      const auto read = [&](uint32_t reg) { registers_[reg].readers.push_back(site); };
      if (instruction.guard) for_each_register(*instruction.guard, read);
      for (const ptx::Operand& input : inputs_of(instruction)) for_each_register(input, read);
      if (const ptx::Operand* output = output_of(instruction))
        for_each_register(*output, [&](uint32_t reg) { registers_[reg].writers.push_back(site); });
      code_.push_back(&instruction);
      facts_.push_back({block});
    }
  }
  find_loops(blocks);
  for (uint32_t site = 0; site < size(); ++site) classify(site, is_kernel);
}

// A loop's blocks are adjacent, and only the last repeats it.
void Dataflow::find_loops(std::span<const ptx::BasicBlock> blocks) {
  std::vector<uint32_t> starts{0};
  for (const ptx::BasicBlock& block : blocks) {
    const uint32_t number = starts.size() - 1;
    starts.push_back(starts.back() + block.end - block.begin);
    uint32_t first = block.next.value_or(number + 1);
    for (const uint32_t target : block.targets) first = std::min(first, target);
    if (first > number || starts[first] == starts.back()) continue;
    Loop loop{starts[first], starts.back(), none};
    if (loop.begin > 0) {
      const uint32_t before = block_of(loop.begin - 1);
      const auto leads_in = [&](uint32_t target) { return target > before && target <= first; };
      if (leads_in(blocks[before].next.value_or(none)) || std::ranges::any_of(blocks[before].targets, leads_in))
        loop.entered_from = loop.begin - 1;
    }
    for (uint32_t site = loop.begin; site < loop.end; ++site) {
      if (facts_[site].loop == none) facts_[site].loop = loops_.size();
    }
    loops_.push_back(loop);
  }
}

void Dataflow::classify(uint32_t site, bool is_kernel) {
  const ptx::Instruction& instruction = at(site);
  const ptx::Form& form = instruction.form;
  if (instruction.guard || readers_of(site).empty()) return;
  const bool loads = form.opcode == ptx::Opcode::ld;
  const bool is_pure =
      form.info().purity == ptx::Purity::pure ||
      (loads && (form.space == ptx::Space::constant || (form.space == ptx::Space::param && is_kernel)));
  const auto inputs = inputs_of(instruction);
  facts_[site].is_uniform = (is_pure || (loads && form.space == ptx::Space::global)) &&
                            std::ranges::all_of(inputs, [&](const ptx::Operand& input) { return is_uniform(input); });
  if (is_pure) facts_[site].bits_by_lane = bits_by_lane_of(instruction);
  // A sequence with a branch in it stays where it is.
  const Loop* loop = loop_around(site);
  facts_[site].is_hoisted =
      loop != nullptr && is_pure && form.info().latency != ptx::Latency::divide &&
      std::ranges::all_of(inputs, [&](const ptx::Operand& input) { return is_invariant(input, *loop); });
}

uint64_t Dataflow::bits_by_lane_of(const ptx::Instruction& pure) const {
  const auto inputs = inputs_of(pure);
  if (std::ranges::all_of(inputs, [&](const ptx::Operand& input) { return bits_by_lane(input) == 0; })) return 0;
  const uint64_t bits = bits_by_lane(inputs[0]);
  if (pure.form.opcode == ptx::Opcode::mov) return bits;
  const std::optional<uint64_t> constant = inputs.size() == 2 ? constant_in(inputs[1]) : std::nullopt;
  if (!constant) return UINT64_MAX;
  if (pure.form.opcode == ptx::Opcode::bit_and) return bits & *constant;
  if (*constant >= 32) return UINT64_MAX;
  if (pure.form.opcode == ptx::Opcode::shl) return bits << *constant;
  return pure.form.opcode == ptx::Opcode::shr && bits <= INT32_MAX ? bits >> *constant : UINT64_MAX;
}

uint64_t Dataflow::bits_by_lane(const ptx::Operand& operand) const {
  if (is_uniform(operand)) return 0;
  if (operand.name == "%tid.x") return 15;
  const uint32_t writer = writer_of(operand);
  return writer == none ? UINT64_MAX : facts_[writer].bits_by_lane;
}

uint32_t Dataflow::writer_of(const ptx::Operand& operand) const {
  if (operand.kind != ptx::Operand::Kind::reg) return none;
  const std::vector<uint32_t>& writers = registers_[operand.index].writers;
  return writers.size() == 1 ? writers[0] : none;
}

std::span<const uint32_t> Dataflow::readers_of(uint32_t site) const {
  const ptx::Operand* output = output_of(at(site));
  if (output == nullptr || writer_of(*output) != site) return {};
  return registers_[output->index].readers;
}

std::optional<int64_t> Dataflow::constant_in(const ptx::Operand& operand) const {
  const uint32_t writer = writer_of(operand);
  const bool is_copy = writer != none && at(writer).form.opcode == ptx::Opcode::mov && at(writer).operands.size() == 2;
  const ptx::Operand& value = is_copy ? at(writer).operands[1] : operand;
  return value.kind == ptx::Operand::Kind::literal ? std::optional<int64_t>(value.literal.bits) : std::nullopt;
}

bool Dataflow::is_uniform(const ptx::Operand& operand) const {
  if (operand.kind == ptx::Operand::Kind::reg) {
    const uint32_t writer = writer_of(operand);
    return writer != none && facts_[writer].is_uniform;
  }
  if (operand.name.starts_with('%'))
    return operand.name.starts_with("%ctaid") || operand.name.starts_with("%ntid") ||
           operand.name.starts_with("%nctaid");
  return std::ranges::all_of(operand.elements, [&](const ptx::Operand& element) { return is_uniform(element); });
}

bool Dataflow::is_invariant(const ptx::Operand& operand, const Loop& loop) const {
  bool invariant = !operand.name.starts_with("%clock") && !operand.name.starts_with("%globaltimer");
  for_each_register(operand, [&](uint32_t reg) {
    const std::vector<uint32_t>& writers = registers_[reg].writers;
    const auto inside = std::ranges::lower_bound(writers, loop.begin);
    invariant &= inside == writers.end() || *inside >= loop.end || is_hoisted(*inside);
  });
  return invariant;
}

}  // namespace wg::sim
