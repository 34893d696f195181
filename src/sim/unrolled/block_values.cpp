#include "sim/unrolled/block_values.h"

#include <algorithm>

namespace wg::sim::unrolled {

using namespace native;

BlockValues::BlockValues(const Recording& recording, Builder& builder, Slot first_slot)
    : recording_(recording), builder_(builder), last_uses_(recording.function.values.size()), bytes_(first_slot) {
  for (const auto& [words, value] : recording.rows) rows_[value] = &words;
  for (size_t index = 0; index < recording.steps.size(); ++index) {
    const ir::Instruction& instruction = recording.steps[index].instruction;
    for (const auto* values : {&instruction.results, &instruction.sources}) {
      for (const Value value : *values) last_uses_[value] = index;
    }
  }
}

// A 64-bit value has two words for each lane, and a predicate one for all.
std::optional<uint32_t> BlockValues::constant_word(Value value, uint32_t word) const {
  if (const std::optional<uint64_t> bits = recording_.function.values[value].constant)
    return *bits >> (width_of(value) == Width::wide ? word % 2 * 32 : 0);
  const auto row = rows_.find(value);
  return row == rows_.end() ? std::nullopt : std::optional((*row->second)[word]);
}

Chunk BlockValues::fixed_chunk(Value value, uint32_t chunk) {
  const Width width = width_of(value);
  const uint32_t lane_words = width == Width::wide ? 2 : 1;
  std::array<Words, 2> vectors{};
  bool is_uniform = true;
  for (uint32_t word = 0; word < lane_words * chunk_lanes; ++word) {
    const uint32_t place = chunk * lane_words * chunk_lanes + word;
    const uint32_t own = vectors[word / chunk_lanes][word % chunk_lanes] =
        width == Width::predicate ? -uint32_t{has_lane(*constant_word(value, 0), place)} : *constant_word(value, place);
    is_uniform &= own == vectors[0][word % lane_words];
  }
  if (!is_uniform) return {builder_.constant(vectors[0]), builder_.constant(vectors[lane_words - 1])};
  return builder_.constant_of({width, 0, uint64_t{vectors[0][lane_words - 1]} << 32 | vectors[0][0]}, 0);
}

Location BlockValues::location_of(Value value, uint32_t chunk) const {
  const Slot slot = slots_.at(value);
  return {.base = builder_.x().registers,
          .offset = slot + chunk * static_cast<uint32_t>(width_of(value)) / chunks,
          .region = slot};
}

Chunk& BlockValues::read(Value value, uint32_t chunk) {
  std::optional<Chunk>& held = vectors_[value][chunk];
  if (held) return *held;
  if (constant_word(value, 0)) return held.emplace(fixed_chunk(value, chunk));
  if (!slots_.contains(value)) return held.emplace(both_constant(builder_, 0));
  if (width_of(value) == Width::predicate)
    return held.emplace(Chunk{builder_.signs_of_mask(location_of(value, 0), chunk)});
  const Location start = location_of(value, chunk);
  return held.emplace(Chunk{builder_.code.leaf(start), builder_.code.leaf(start + vector_bytes)});
}

Slot BlockValues::new_slot(Width width) {
  constexpr uint32_t host_line_bytes = 64;
  const uint32_t size = static_cast<uint32_t>(width), alignment = std::min(size, host_line_bytes);
  const Slot slot = (bytes_ + alignment - 1) / alignment * alignment;
  bytes_ = slot + size;
  return slot;
}

Slot BlockValues::make_row(Value value) {
  std::vector<Slot>& spare = spare_slots_[width_of(value)];
  if (spare.empty()) spare.push_back(new_slot(width_of(value)));
  const Slot slot = slots_[value] = spare.back();
  spare.pop_back();
  builder_.code.overwrite(slot);
  return slot;
}

Slot BlockValues::put_in_row(Value value) {
  if (const auto known = slots_.find(value); known != slots_.end()) return known->second;
  const Width width = width_of(value);
  if (constant_word(value, 0)) {
    FixedRow& row = fixed_rows.emplace_back(FixedRow{new_slot(width)});
    for (uint32_t word = 0; word < static_cast<uint32_t>(width) / 4; ++word)
      row.words.push_back(*constant_word(value, word));
    return slots_[value] = row.slot;
  }
  make_row(value);
  for (uint32_t chunk = 0; chunk < chunks; ++chunk) {
    std::optional<Chunk>& held = vectors_[value][chunk];
    const Location start = location_of(value, chunk);
    if (!held) continue;
    if (width == Width::predicate) {
      builder_.code.store_signs(start, held->low);
      continue;
    }
    builder_.code.store(start, builder_.exact(*held));
    if (width == Width::wide) builder_.code.store(start + vector_bytes, held->high);
    // The handler takes all of the host's registers, and reading the row again is as quick as reading a spill.
    held.reset();
  }
  return slots_[value];
}

void BlockValues::release_after(size_t step) {
  const ir::Instruction& instruction = recording_.steps[step].instruction;
  for (const auto* values : {&instruction.results, &instruction.sources}) {
    for (const Value value : *values) {
      if (last_uses_[value] != step) continue;
      vectors_.erase(value);
      if (const auto row = slots_.extract(value); row && !constant_word(value, 0))
        spare_slots_[width_of(value)].push_back(row.mapped());
    }
  }
}

}  // namespace wg::sim::unrolled
