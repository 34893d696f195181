// Elements of matrices to and from single precision, which holds every factor's values but a double's. These have no
// branches, so loops over them become vector code.
#pragma once

#include <bit>

#include "sim/ops/fragments.h"

namespace wg::sim {

// `size` has the half's exponent and fraction in the places of a float's. No operand is subnormal, which would be slow.
[[gnu::always_inline]] inline float single_of_half_parts(uint32_t sign, int32_t size) {
  constexpr int32_t one = 1 << 23, rebias = (127 - 15) * one;
  const float subnormal = std::bit_cast<float>(size + rebias + one) - 0x1p-14F;
  const int32_t normal = size + rebias + (size >= 31 * one ? rebias : 0);
  return std::bit_cast<float>(sign | (size < one ? std::bit_cast<int32_t>(subnormal) : normal));
}

// Each of these takes an element from the top of a word, and ignores the bits below it.
[[gnu::always_inline]] inline float single_of_f16(uint32_t top) {
  return single_of_half_parts(top & 0x8000'0000, static_cast<int32_t>(top >> 3 & 0x0fff'e000));
}
[[gnu::always_inline]] inline float single_of_e5m2(uint32_t top) { return single_of_f16(top & 0xff00'0000); }
[[gnu::always_inline]] inline float single_of_e4m3(uint32_t top) {
  const auto size = static_cast<int32_t>(top >> 4 & 0x07f0'0000);
  return 256 * single_of_half_parts(top & 0x8000'0000, size == 0x07f0'0000 ? 0x0ff0'0000 : size);
}

// Rounds to the nearest.
[[gnu::always_inline]] inline uint32_t half_of_single(float value) {
  constexpr int32_t one = 1 << 23, rebias = (127 - 15) * one, infinity = 255 * one;
  const auto size = std::bit_cast<int32_t>(value) & INT32_MAX;
  // Adding a half leaves just the bits of a subnormal.
  const int32_t subnormal = std::bit_cast<int32_t>(std::bit_cast<float>(size) + 0.5F) - std::bit_cast<int32_t>(0.5F);
  const int32_t normal = std::min((size - rebias + 0xfff + (size >> 13 & 1)) >> 13, 0x7c00);
  const uint32_t half = (std::bit_cast<uint32_t>(value) >> 16 & 0x8000) | (size < rebias + one ? subnormal : normal);
  return size > infinity ? 0x7fff : half;
}

// Element `i` of each word goes to values[i * warp_size + lane]. Bits that are to be xored become 1 and -1.
template <uint32_t per_word>
[[gnu::always_inline]] inline void widen(MatrixType type, bool xors, const uint32_t* __restrict__ words,
                                         float* __restrict__ values) {
  constexpr uint32_t bits = 32 / per_word;
  const auto each = [&](auto value_of) __attribute__((always_inline)) {
    for (uint32_t i = 0; i < per_word; ++i) {
      for (uint32_t lane = 0; lane < warp_size; ++lane)
        values[i * warp_size + lane] = value_of(words[lane] << (32 - bits - i * bits));
    }
  };
  using enum MatrixType;
  if constexpr (per_word == 1) {
    each([](uint32_t top) { return std::bit_cast<float>(top & 0xffff'e000); });
  } else if constexpr (per_word == 2) {
    if (type == f16) return each([](uint32_t top) { return single_of_f16(top); });
    each([](uint32_t top) { return std::bit_cast<float>(top & 0xffff'0000); });
  } else if constexpr (per_word == 32) {
    each([scale = xors ? -2 : 1, base = int32_t{xors}](uint32_t top) {
      return static_cast<float>(static_cast<int32_t>(top >> 31) * scale + base);
    });
  } else {
    if (per_word == 4 && type == e4m3) return each([](uint32_t top) { return single_of_e4m3(top); });
    if (per_word == 4 && type == e5m2) return each([](uint32_t top) { return single_of_e5m2(top); });
    const int32_t mask = type == s8 || type == s4 ? -1 : (1 << bits) - 1;
    each([mask](uint32_t top) { return static_cast<float>(static_cast<int32_t>(top) >> (32 - bits) & mask); });
  }
}

}  // namespace wg::sim
