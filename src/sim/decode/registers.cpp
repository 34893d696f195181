#include <algorithm>

#include "sim/decode/compile.h"
#include "sim/ops/load_store.h"

namespace wg::sim {
namespace {

using Lifetime = RegisterPlan::Lifetime;

// A value is temporary if one segment alone mentions it, and writes it first.
std::vector<Lifetime> classify_values(const ir::Function& kernel, const std::vector<ir::Instruction>& hoisted) {
  std::vector<Lifetime> lifetimes(kernel.values.size(), Lifetime::unused);
  for (const ir::Instruction& instruction : hoisted) {
    for (const Value value : instruction.results) lifetimes[value] = Lifetime::fixed;
  }
  for (Value value = 0; value < lifetimes.size(); ++value) {
    if (kernel.values[value].constant) lifetimes[value] = Lifetime::fixed;
    if (kernel.values[value].set_by_calls) lifetimes[value] = Lifetime::lasting;
  }
  std::vector<uint32_t> homes(lifetimes.size());
  for (uint32_t segment = 0; segment < kernel.segments.size(); ++segment) {
    const auto mention = [&](Value value, Lifetime if_first) {
      if (lifetimes[value] == Lifetime::unused)
        lifetimes[value] = if_first;
      else if (lifetimes[value] == Lifetime::temporary && homes[value] != segment)
        lifetimes[value] = Lifetime::lasting;
      homes[value] = segment;
    };
    for (const ir::Instruction& instruction : kernel.segments[segment].code) {
      for (const Value value : instruction.sources) mention(value, Lifetime::lasting);
      for (const Value value : instruction.results) mention(value, Lifetime::temporary);
    }
  }
  return lifetimes;
}

class SlotAllocator {
 public:
  Slot take(Width width) {
    std::vector<Slot>& spare = spare_[width];
    if (spare.empty()) grow(width, spare);
    const Slot slot = spare.back();
    spare.pop_back();
    return slot;
  }
  void give_back(Width width, Slot slot) { spare_[width].push_back(slot); }
  uint32_t bytes() const { return bytes_; }

 private:
  // Predicates come a row at a time, which keeps rows aligned.
  void grow(Width width, std::vector<Slot>& spare) {
    constexpr uint32_t limit = 64 << 20;
    const auto size = static_cast<uint32_t>(width);
    const uint32_t end = bytes_ + std::max(size, static_cast<uint32_t>(Width::narrow));
    if (end > limit) throw ptx::Error({}, format("a warp's registers are over the limit of {} bytes", limit));
    for (; bytes_ < end; bytes_ += size) spare.push_back(bytes_);
  }

  std::map<Width, std::vector<Slot>> spare_;
  uint32_t bytes_ = 0;
};

}  // namespace

std::vector<uint32_t> count_mentions(const ir::Function& kernel, std::vector<Value> ir::Instruction::*among) {
  std::vector<uint32_t> mentions(kernel.values.size());
  for (const ir::Segment& segment : kernel.segments) {
    for (const ir::Instruction& instruction : segment.code) {
      for (const Value value : instruction.*among) ++mentions[value];
    }
  }
  return mentions;
}

std::vector<ir::Instruction> hoist_invariants(ir::Function& kernel) {
  const std::vector<uint32_t> writers = count_mentions(kernel, &ir::Instruction::results);
  std::vector<bool> invariant(kernel.values.size());
  const auto is_invariant = [&](Value value) { return invariant[value] || kernel.values[value].constant; };
  const auto has_one_writer = [&](Value value) { return writers[value] == 1; };

  std::vector<ir::Instruction> hoisted;
  for (ir::Segment& segment : kernel.segments) {
    std::vector<ir::Instruction> kept;
    for (ir::Instruction& instruction : segment.code) {
      const bool is_told = kernel.is_observed && instruction.is(Opcode::ld_fixed) &&
                           std::bit_cast<TransferMode>(instruction.mode).space == ptx::Space::constant;
      const bool hoists = instruction.is_pure() && !is_told && std::ranges::all_of(instruction.sources, is_invariant) &&
                          std::ranges::all_of(instruction.results, has_one_writer);
      for (const Value value : instruction.results) invariant[value] = hoists;
      if (hoists && instruction.is(Opcode::mov) && kernel.values[instruction.sources[0]].constant) {
        // Native code can make more of a value whose bits it knows.
        kernel.values[instruction.results[0]] = kernel.values[instruction.sources[0]];
        continue;
      }
      (hoists ? hoisted : kept).push_back(std::move(instruction));
    }
    segment.code = std::move(kept);
  }
  return hoisted;
}

std::vector<bool> find_invariants(const ir::Function& kernel, const std::vector<ir::Instruction>& hoisted) {
  std::vector<bool> found(kernel.values.size());
  for (Value value = 0; value < found.size(); ++value) found[value] = kernel.values[value].constant.has_value();
  for (const ir::Instruction& instruction : hoisted) {
    for (const Value value : instruction.results) found[value] = true;
  }
  return found;
}

void remove_dead_code(ir::Function& kernel) {
  std::vector<uint32_t> readers = count_mentions(kernel, &ir::Instruction::sources);
  for (auto segment = kernel.segments.rbegin(); segment != kernel.segments.rend(); ++segment) {
    for (auto instruction = segment->code.rbegin(); instruction != segment->code.rend(); ++instruction) {
      if (!instruction->is_pure() ||
          std::ranges::any_of(instruction->results, [&](Value value) { return readers[value] > 0; }))
        continue;
      for (const Value value : instruction->sources) --readers[value];
      instruction->run = {};
    }
    std::erase_if(segment->code, [](const ir::Instruction& instruction) { return instruction.is_removed(); });
  }
}

RegisterPlan plan_registers(const ir::Function& kernel, const std::vector<ir::Instruction>& hoisted) {
  RegisterPlan plan{std::vector<Slot>(kernel.values.size()), classify_values(kernel, hoisted)};
  SlotAllocator allocator;
  for (Value value = 0; value < plan.lifetimes.size(); ++value) {
    const Lifetime life = plan.lifetimes[value];
    if (life == Lifetime::fixed || life == Lifetime::lasting)
      plan.slots[value] = allocator.take(kernel.values[value].width);
  }

  // Backwards, so that a temporary gets its slot at its last mention and returns it at its first.
  std::vector<bool> live(plan.lifetimes.size());
  std::vector<uint32_t> writers_left = count_mentions(kernel, &ir::Instruction::results);
  for (const ir::Segment& segment : kernel.segments) {
    for (auto instruction = segment.code.rbegin(); instruction != segment.code.rend(); ++instruction) {
      for (const auto* values : {&instruction->results, &instruction->sources}) {
        for (const Value value : *values) {
          if (plan.lifetimes[value] != Lifetime::temporary || live[value]) continue;
          plan.slots[value] = allocator.take(kernel.values[value].width);
          live[value] = true;
        }
      }
      for (const Value value : instruction->results) {
        if (--writers_left[value] == 0 && live[value])
          allocator.give_back(kernel.values[value].width, plan.slots[value]);
      }
    }
  }
  plan.bytes = allocator.bytes();
  return plan;
}

}  // namespace wg::sim
