// ptxas makes one wide access of neighbouring shared ones, where it can prove the alignment. So do we.
#include <algorithm>

#include "sim/decode/compile.h"
#include "sim/ops/load_store.h"

namespace wg::sim {
namespace {

class SharedMerger {
 public:
  SharedMerger(Draft& draft, std::span<const Segment> segments) : draft_(draft), segments_(segments) {}

  void merge_in(std::vector<Step>& steps) {
    for (size_t first = 0; first < steps.size(); ++first) {
      if (!is_candidate(steps[first])) continue;
      if (low_bits_.empty()) low_bits_ = find_low_bits(draft_, segments_);
      for (uint32_t bytes = 16; bytes > mode_of(steps[first]).bytes(); bytes /= 2) {
        const std::vector<size_t> members = neighbours(steps, first, bytes);
        if (members.empty()) continue;
        merge(steps, first, members);
        break;
      }
    }
    std::erase_if(steps, [](const Step& step) { return step.run == nullptr; });
  }

 private:
  static TransferMode mode_of(const Step& step) { return std::bit_cast<TransferMode>(step.mode); }
  static bool is_transfer(const Step& step) { return step.run == run_load || step.run == run_store; }
  static Value datum_of(const Step& step) { return step.run == run_load ? step.results[0] : step.sources[0]; }
  static bool has(const std::vector<Value>& values, Value value) { return std::ranges::count(values, value) > 0; }

  bool is_candidate(const Step& step) const {
    const TransferMode mode = mode_of(step);
    return is_transfer(step) && mode.space == ptx::Space::shared && mode.elements == 1 && mode.element_bytes >= 4 &&
           !draft_.program.accesses[step.counter].ordered;
  }

  // Whether `access` and the other accesses of its group must stay on their own sides of `step`.
  static bool separates(const Step& step, const Step& access) {
    if (has(step.results, access.sources.back())) return true;
    if (access.run == run_store && has(step.results, datum_of(access))) return true;
    if (!is_transfer(step)) return !step.pure && step.run != nullptr && !step.name.starts_with('%');
    const ptx::Space space = mode_of(step).space;
    if ((space != ptx::Space::shared && space != ptx::Space::generic) ||
        (step.run == run_load && access.run == run_load))
      return false;
    const auto distance = static_cast<int32_t>(step.immediate - access.immediate);
    return step.sources.back() != access.sources.back() || (distance < static_cast<int32_t>(mode_of(access).bytes()) &&
                                                            -distance < static_cast<int32_t>(mode_of(step).bytes()));
  }

  // The steps from `first` on that fill its aligned `bytes`, in order of address. Empty unless all are there and can
  // meet.
  std::vector<size_t> neighbours(const std::vector<Step>& steps, size_t first, uint32_t bytes) const {
    constexpr size_t reach = 200;
    const Step& leader = steps[first];
    const LowBits base = low_bits_[leader.sources.back()].value_or(LowBits{});
    const uint32_t element = mode_of(leader).bytes(), lead = (base.bits + leader.immediate) % bytes;
    if (1u << base.count < bytes || lead % element != 0) return {};

    std::vector<size_t> members(bytes / element, steps.size());
    for (size_t i = first; i < std::min(steps.size(), first + reach); ++i) {
      const Step& step = steps[i];
      const uint64_t offset = step.immediate - leader.immediate + lead;
      const bool alike =
          step.run == leader.run && step.mode == leader.mode && step.sources.back() == leader.sources.back();
      if (alike && offset < bytes && offset % element == 0 && is_candidate(step))
        members[offset / element] = std::min(members[offset / element], i);
    }
    const size_t last = std::ranges::max(members);
    if (last == steps.size()) return {};

    // Loads move up to the first, and stores down to the last.
    const bool loads = leader.run == run_load;
    for (const size_t member : members) {
      const Value datum = datum_of(steps[member]);
      for (size_t i = loads ? first : member + 1; i < (loads ? member : last); ++i) {
        if (separates(steps[i], steps[member]) ||
            (loads && (has(steps[i].results, datum) || has(steps[i].sources, datum))))
          return {};
      }
    }
    return members;
  }

  void merge(std::vector<Step>& steps, size_t first, const std::vector<size_t>& members) {
    const bool loads = steps[first].run == run_load;
    const size_t home = loads ? first : std::ranges::max(members);
    Step merged = steps[home];
    TransferMode mode = mode_of(merged);
    mode.elements = members.size();
    merged.mode = std::bit_cast<uint16_t>(mode);
    merged.name = transfer_name(loads ? "ld" : "st", mode);
    merged.immediate = steps[members[0]].immediate;
    merged.results.clear();
    merged.sources = {merged.sources.back()};
    for (const size_t member : members) {
      if (loads)
        merged.results.push_back(datum_of(steps[member]));
      else
        merged.sources.insert(merged.sources.end() - 1, datum_of(steps[member]));
      if (member != home) draft_.program.sites[steps[member].site].cost.pipe.reset();
      steps[member] = {};
    }
    steps[home] = std::move(merged);
  }

  Draft& draft_;
  std::span<const Segment> segments_;
  std::vector<std::optional<LowBits>> low_bits_;
};

}  // namespace

void merge_shared_accesses(Draft& draft, std::span<Segment> segments) {
  SharedMerger merger(draft, segments);
  for (Segment& segment : segments) merger.merge_in(segment.steps);
}

}  // namespace wg::sim
