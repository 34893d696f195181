// Where each Value of a Recording is while its code is made: in vectors, in a row of the warp's registers, or both.
#pragma once

#include "sim/native/lowering.h"
#include "sim/unrolled/recording.h"

namespace wg::sim::unrolled {

class BlockValues {
 public:
  // What the registers must have before the first block.
  struct FixedRow {
    Slot slot;
    std::vector<uint32_t> words;
  };

  // The registers before `first_slot` are not its own.
  BlockValues(const Recording& recording, native::Builder& builder, Slot first_slot);

  // A chunk in which no lane was written has zeros. The reference holds until the value is released.
  native::Chunk& read(Value value, uint32_t chunk);
  void write(Value value, uint32_t chunk, const native::Chunk& vectors) { vectors_[value][chunk] = vectors; }
  // A word of its row. Nothing unless it is the same in every block.
  std::optional<uint32_t> constant_word(Value value, uint32_t word) const;

  // For a handler's sources, and then for its results.
  Slot put_in_row(Value value);
  Slot make_row(Value value);
  bool needs_code_for_row(Value value) const { return !slots_.contains(value) && !constant_word(value, 0); }

  size_t last_use(Value value) const { return last_uses_[value]; }
  // Of what no step after this one mentions.
  void release_after(size_t step);

  uint32_t register_bytes() const { return bytes_; }
  std::vector<FixedRow> fixed_rows;

 private:
  Width width_of(Value value) const { return recording_.function.values[value].width; }
  native::Chunk fixed_chunk(Value value, uint32_t chunk);
  native::Location location_of(Value value, uint32_t chunk) const;
  Slot new_slot(Width width);

  const Recording& recording_;
  native::Builder& builder_;
  std::vector<size_t> last_uses_;
  std::unordered_map<Value, const std::vector<uint32_t>*> rows_;
  std::unordered_map<Value, std::array<std::optional<native::Chunk>, chunks>> vectors_;
  std::unordered_map<Value, Slot> slots_;
  std::map<Width, std::vector<Slot>> spare_slots_;
  uint32_t bytes_;
};

}  // namespace wg::sim::unrolled
