// The 32 threads of a warp, and sets of them.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "gpu/constants.h"

namespace wg::sim {

using gpu::warp_size;

using Mask = uint32_t;
constexpr Mask all_lanes = ~Mask{0};

template <class T>
using PerLane = std::array<T, warp_size>;

constexpr Mask lane_bit(uint32_t lane) { return Mask{1} << lane; }
constexpr bool has_lane(Mask mask, uint32_t lane) { return (mask >> lane & 1) != 0; }
constexpr uint32_t first_lane(Mask mask) { return std::countr_zero(mask); }
constexpr Mask lowest_bits(uint32_t count) { return count >= warp_size ? all_lanes : lane_bit(count) - 1; }

// Loops over these become vector code, where loops that shift by the lane may not.
template <class Word>
constexpr PerLane<Word> lane_bits = [] {
  PerLane<Word> bits{};
  for (uint32_t lane = 0; lane < warp_size; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

// Unrelated odd numbers, for hashing a row so that no simple change to it cancels out.
alignas(64) inline constexpr PerLane<uint32_t> lane_factors = [] {
  PerLane<uint32_t> made{};
  for (uint32_t last = 1; uint32_t & factor : made) factor = (last = (last ^ last >> 15) * 0x2c1b3c6d + 0x297a2d39) | 1;
  return made;
}();

// Baseline x86-64 makes std::popcount a library call, for which every handler that counts would set up a frame.
constexpr uint32_t count_lanes(Mask mask) {
  mask -= mask >> 1 & 0x55555555;
  mask = (mask & 0x33333333) + (mask >> 2 & 0x33333333);
  return ((mask + (mask >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

// for (uint32_t lane : Lanes(mask))
class Lanes {
 public:
  explicit Lanes(Mask mask) : mask_(mask) {}
  Lanes begin() const { return *this; }
  Lanes end() const { return Lanes(0); }
  uint32_t operator*() const { return first_lane(mask_); }
  void operator++() { mask_ &= mask_ - 1; }
  bool operator==(const Lanes&) const = default;

 private:
  Mask mask_;
};

template <class T>
Mask lanes_like_first(const T* values, Mask lanes) {
  const T first = values[first_lane(lanes)];
  T differences = 0;
  for (uint32_t lane = 0; lane < warp_size; ++lane) differences |= values[lane] ^ first;
  if (differences == 0) return lanes;
  Mask same = 0;
  for (const uint32_t lane : Lanes(lanes)) same |= values[lane] == first ? lane_bit(lane) : 0;
  return same;
}

// Calls `use` with each group of the lanes that have equal values in all of the rows.
template <class T, size_t count, class Use>
void for_each_group(Mask lanes, std::array<const T*, count> rows, Use use) {
  for (Mask group; lanes != 0; lanes &= ~group) {
    group = lanes;
    for (const T* row : rows) group = lanes_like_first(row, group);
    use(group);
  }
}

// Quicker than a loop over Lanes where all lanes are usually active.
template <class Use>
[[gnu::always_inline]] inline void for_each_lane(Mask lanes, Use use) {
  if (lanes == all_lanes) {
#pragma GCC unroll 8
    for (uint32_t lane = 0; lane < warp_size; ++lane) use(lane);
  } else {
    for (const uint32_t lane : Lanes(lanes)) use(lane);
  }
}

}  // namespace wg::sim
