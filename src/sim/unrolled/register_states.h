// What is known of each warp's registers while a block is recorded.
#pragma once

#include <unordered_map>

#include "sim/decode/compile.h"
#include "sim/exec/warp.h"
#include "sim/unrolled/recording.h"
#include "sim/unrolled/slopes.h"

namespace wg::sim::unrolled {

// All of these are for the warp's active lanes. Values are the kernel's, except those that they give.
class RegisterStates {
 public:
  RegisterStates(const JitInput& input, Recording& recording) : input_(input), recording_(recording) {}

  // Flat for a value that is the same in all blocks; nothing for one that depends on data.
  std::optional<Slope> slope_of(const Warp& warp, Value value) const;
  bool is_same_in_all_blocks(const Warp& warp, Value value) const;
  PerLane<uint64_t> recorded(const Warp& warp, Value value) const;

  // The recording's Value that has it. This may add steps.
  Value read(const Warp& warp, Value value);

  void write_same_in_all_blocks(const Warp& warp, Value value);
  // Gives the recording's new Value.
  Value write(const Warp& warp, Value value, std::optional<Slope> slope);

 private:
  // Lanes that are in no piece are the same in all blocks.
  struct Piece {
    Mask lanes;
    Value value;
    std::optional<Slope> slope;
  };

  static uint64_t key_of(const Warp& warp, Value value) { return uint64_t{value} * warp_size + warp.index; }
  std::span<const Piece> pieces_of(const Warp& warp, Value value) const;
  Value constant_of(const Warp& warp, Value value);
  Value row_with(Width width, const void* contents);

  const JitInput& input_;
  Recording& recording_;
  std::unordered_map<uint64_t, std::vector<Piece>> pieces_;
};

}  // namespace wg::sim::unrolled
