// What a CUtensorMap holds in simulation. The driver's own format is private, and unlike this.
#pragma once

#include <array>
#include <cstdint>

namespace wg::sim {

// The numbers of these are those of tensormap.replace.
// clang-format off
enum class TensorElement : uint8_t {
  u8, u16, u32, s32, u64, s64, f16, f32, f32_ftz, f64, bf16, tf32, tf32_ftz, b4x16, b4x16_p64, b6x16_p32
};
// clang-format on
enum class TensorSwizzle : uint8_t { none, in_32_bytes, in_64_bytes, in_128_bytes, in_96_bytes };
enum class SwizzleAtom : uint8_t { of_16_bytes, of_32_bytes, of_32_bytes_flipped, of_64_bytes };

constexpr uint32_t bits_of(TensorElement element) {
  constexpr std::array<uint8_t, 16> bits{8, 16, 32, 32, 64, 64, 16, 32, 32, 64, 16, 32, 32, 4, 4, 6};
  return bits[static_cast<size_t>(element) % bits.size()];
}

// Dimension 0 is the innermost.
struct TensorMap {
  static constexpr uint32_t most_dimensions = 5;
  static constexpr uint32_t our_mark = 0x6d74'6777;
  static constexpr uint32_t alignment = 64;

  // The bytes within which a swizzle moves pieces; 0 without one.
  uint32_t swizzle_bytes() const {
    return swizzle == TensorSwizzle::none ? 0 : 16 << static_cast<uint32_t>(swizzle) % 4;
  }

  uint64_t address = 0;
  uint32_t unused = 0;  // CUTLASS and Triton clear a bit here, to work round a bug of some drivers.
  uint32_t mark = our_mark;
  std::array<uint64_t, most_dimensions> sizes{};
  std::array<uint64_t, most_dimensions - 1> strides{};  // In bytes, from dimension 1.
  std::array<uint16_t, most_dimensions> box{};          // For im2col, the channels and then the pixels.
  std::array<int16_t, most_dimensions - 2> lower_corner{};
  std::array<int16_t, most_dimensions - 2> upper_corner{};
  std::array<uint8_t, most_dimensions> steps{};
  uint8_t highest_dimension = 0;
  TensorElement element = TensorElement::u8;
  uint8_t interleave = 0;
  TensorSwizzle swizzle = TensorSwizzle::none;
  SwizzleAtom atom = SwizzleAtom::of_16_bytes;
  uint8_t fills_with_nan = 0;
  uint8_t is_im2col = 0;
  std::array<uint8_t, 6> spare{};
};
static_assert(sizeof(TensorMap) == 128);

}  // namespace wg::sim
