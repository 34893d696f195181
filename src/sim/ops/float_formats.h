// Binary floating-point formats of any width, and rounding to them in software.
#pragma once

#include <cstdint>

#include "ptx/types.h"

namespace wg::sim {

enum class Rounding : uint8_t { nearest_even, toward_zero, down, up, nearest_away };

struct FloatFormat {
  uint8_t exponent_bits;
  uint8_t fraction_bits;
  bool has_infinity = true;

  constexpr uint32_t bits() const { return 1 + exponent_bits + fraction_bits; }
  constexpr uint64_t sign() const { return uint64_t{1} << (bits() - 1); }
  constexpr uint64_t nan() const { return sign() - 1; }  // The canonical one.
  constexpr uint64_t smallest_normal() const { return uint64_t{1} << fraction_bits; }
  constexpr uint64_t largest() const { return has_infinity ? sign() - smallest_normal() - 1 : sign() - 2; }
  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr uint64_t flushed(uint64_t value) const {
    return (value & nan()) < smallest_normal() ? value & sign() : value;
  }
  friend bool operator==(FloatFormat, FloatFormat) = default;
};

inline constexpr FloatFormat e4m3{4, 3, false};
inline constexpr FloatFormat e5m2{5, 2};
inline constexpr FloatFormat binary16{5, 10};
inline constexpr FloatFormat bfloat16{8, 7};
inline constexpr FloatFormat tfloat32{8, 10};
inline constexpr FloatFormat binary32{8, 23};
inline constexpr FloatFormat binary64{11, 52};

// Of one element, if the type is packed.
constexpr FloatFormat format_of(ptx::Type type) {
  if (type.kind == ptx::TypeKind::brain_float) return bfloat16;
  return type.is_half() ? binary16 : type.bits == 32 ? binary32 : binary64;
}

// Exact. Bits above the format's are ignored.
double decode_float(FloatFormat format, uint64_t bits);

// What is too large for a format without infinity becomes its NaN.
uint64_t encode_float(FloatFormat format, double value, Rounding rounding = Rounding::nearest_even);
uint64_t encode_integer(FloatFormat format, bool negative, uint64_t magnitude, Rounding rounding);

// a + b, with the last bit set if it is inexact: rounding that to a narrower format is as good as rounding the true
// sum.
double add_to_odd(double a, double b);

}  // namespace wg::sim
