// ptxas makes one wide access of neighbouring shared ones, where it can prove the alignment. So do we.
#include <algorithm>

#include "sim/decode/compile.h"
#include "sim/ops/load_store.h"

namespace wg::sim {
namespace {

class SharedMerger {
 public:
  SharedMerger(ir::Function& kernel, std::span<const ir::Segment> segments) : kernel_(kernel), segments_(segments) {}

  void merge_in(std::vector<ir::Instruction>& code) {
    for (size_t first = 0; first < code.size(); ++first) {
      if (!is_candidate(code[first])) continue;
      if (low_bits_.empty()) low_bits_ = find_low_bits(kernel_, segments_);
      for (uint32_t bytes = 16; bytes > mode_of(code[first]).bytes(); bytes /= 2) {
        const std::vector<size_t> members = neighbours(code, first, bytes);
        if (members.empty()) continue;
        merge(code, first, members);
        break;
      }
    }
    std::erase_if(code, [](const ir::Instruction& instruction) { return instruction.is_removed(); });
  }

 private:
  static TransferMode mode_of(const ir::Instruction& instruction) {
    return std::bit_cast<TransferMode>(instruction.mode);
  }
  static Value datum_of(const ir::Instruction& instruction) {
    return instruction.is(Opcode::ld) ? instruction.results[0] : instruction.sources[0];
  }
  static bool has(const std::vector<Value>& values, Value value) { return std::ranges::count(values, value) > 0; }

  bool is_candidate(const ir::Instruction& instruction) const {
    const TransferMode mode = mode_of(instruction);
    return instruction.is_transfer() && mode.space == ptx::Space::shared && mode.elements == 1 &&
           mode.element_bytes >= 4 && !instruction.form.has(Flag::other) &&
           !kernel_.program.accesses[instruction.counter].ordered;
  }

  // Whether `access` and the other accesses of its group must stay on their own sides of `instruction`.
  static bool separates(const ir::Instruction& instruction, const ir::Instruction& access) {
    if (has(instruction.results, access.sources.back())) return true;
    if (access.is(Opcode::st) && has(instruction.results, datum_of(access))) return true;
    if (!instruction.is_transfer())
      return instruction.form.info().purity == ptx::Purity::effects && !instruction.is_removed();
    const ptx::Space space = mode_of(instruction).space;
    if ((space != ptx::Space::shared && space != ptx::Space::generic) ||
        (instruction.is(Opcode::ld) && access.is(Opcode::ld)))
      return false;
    const auto distance = static_cast<int32_t>(instruction.immediate - access.immediate);
    return instruction.sources.back() != access.sources.back() ||
           (distance < static_cast<int32_t>(mode_of(access).bytes()) &&
            -distance < static_cast<int32_t>(mode_of(instruction).bytes()));
  }

  // The instructions from `first` on that fill its aligned `bytes`, in order of address. Empty unless all are there and
  // can be merged.
  std::vector<size_t> neighbours(const std::vector<ir::Instruction>& code, size_t first, uint32_t bytes) const {
    constexpr size_t reach = 200;
    const ir::Instruction& leader = code[first];
    const LowBits base = low_bits_[leader.sources.back()].value_or(LowBits{});
    const uint32_t element = mode_of(leader).bytes(), lead = (base.bits + leader.immediate) % bytes;
    if (1u << base.count < bytes || lead % element != 0) return {};

    std::vector<size_t> members(bytes / element, code.size());
    for (size_t i = first; i < std::min(code.size(), first + reach); ++i) {
      const ir::Instruction& instruction = code[i];
      const uint64_t offset = instruction.immediate - leader.immediate + lead;
      const bool alike = instruction.is(leader.form.opcode) && instruction.mode == leader.mode &&
                         instruction.sources.back() == leader.sources.back();
      if (alike && offset < bytes && offset % element == 0 && is_candidate(instruction))
        members[offset / element] = std::min(members[offset / element], i);
    }
    const size_t last = std::ranges::max(members);
    if (last == code.size()) return {};

    // Loads move up to the first, and stores down to the last.
    const bool loads = leader.is(Opcode::ld);
    for (const size_t member : members) {
      const Value datum = datum_of(code[member]);
      for (size_t i = loads ? first : member + 1; i < (loads ? member : last); ++i) {
        if (separates(code[i], code[member]) || (loads && (has(code[i].results, datum) || has(code[i].sources, datum))))
          return {};
      }
    }
    return members;
  }

  void merge(std::vector<ir::Instruction>& code, size_t first, const std::vector<size_t>& members) {
    const bool loads = code[first].is(Opcode::ld);
    const size_t kept = loads ? first : std::ranges::max(members);
    ir::Instruction merged = code[kept];
    TransferMode mode = mode_of(merged);
    mode.elements = members.size();
    merged.mode = std::bit_cast<uint16_t>(mode);
    merged.form = transfer_form(merged.form.opcode, mode);
    merged.immediate = code[members[0]].immediate;
    merged.results.clear();
    merged.sources = {merged.sources.back()};
    for (const size_t member : members) {
      if (loads)
        merged.results.push_back(datum_of(code[member]));
      else
        merged.sources.insert(merged.sources.end() - 1, datum_of(code[member]));
      if (member != kept) kernel_.program.sites[code[member].site].cost.pipe = ptx::Pipe::none;
      kernel_.program.accesses[merged.counter].merged_sites.push_back(code[member].site);
      code[member] = {};
    }
    code[kept] = std::move(merged);
  }

  ir::Function& kernel_;
  std::span<const ir::Segment> segments_;
  std::vector<std::optional<LowBits>> low_bits_;
};

}  // namespace

void merge_shared_accesses(ir::Function& kernel, std::span<ir::Segment> segments) {
  SharedMerger merger(kernel, segments);
  for (ir::Segment& segment : segments) merger.merge_in(segment.code);
}

}  // namespace wg::sim
