#include "sim/ops/float_formats.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace wg::sim {
namespace {

// The number is significand * 2^exponent.
uint64_t round_to_format(FloatFormat format, bool negative, uint64_t significand, int exponent, Rounding rounding) {
  const uint64_t sign = negative ? format.sign() : 0;
  if (significand == 0) return sign;
  const int spare = std::countl_zero(significand), top = exponent + 63 - spare;
  significand <<= spare;
  const int biased = std::max(top + format.bias(), 1);
  const int dropped = 63 - format.fraction_bits + (biased - top - format.bias());

  constexpr uint64_t half = uint64_t{1} << 63;
  uint64_t kept = dropped < 64 ? significand >> dropped : 0;
  const uint64_t rest = dropped <= 64 ? significand << (64 - dropped) : 1;
  const bool nearest = rounding == Rounding::nearest_even || rounding == Rounding::nearest_away;
  const bool outward = rounding == (negative ? Rounding::down : Rounding::up);
  if (nearest) kept += rest > half || (rest == half && (rounding == Rounding::nearest_away || kept % 2 == 1));
  if (outward) kept += rest != 0;

  // A normal number's leading one adds to the exponent's field.
  const uint64_t magnitude = (static_cast<uint64_t>(biased - 1) << format.fraction_bits) + kept;
  return sign | std::min(magnitude, format.largest() + (nearest || outward ? 1 : 0));
}

}  // namespace

double decode_float(FloatFormat format, uint64_t bits) {
  if (format == binary64) return std::bit_cast<double>(bits);
  if (format == binary32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  const uint64_t magnitude = bits & format.nan();
  const auto power_of_two = [](int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
  };
  const int biased = std::max<int>(magnitude >> format.fraction_bits, 1);
  const auto significand =
      static_cast<int64_t>(magnitude - (static_cast<uint64_t>(biased - 1) << format.fraction_bits));
  double value = static_cast<double>(significand) * power_of_two(biased - format.bias() - format.fraction_bits);
  if (magnitude > format.largest()) {
    using Limits = std::numeric_limits<double>;
    value = format.has_infinity && magnitude == format.largest() + 1 ? Limits::infinity() : Limits::quiet_NaN();
  }
  return (bits & format.sign()) != 0 ? -value : value;
}

uint64_t encode_float(FloatFormat format, double value, Rounding rounding) {
  const auto bits = std::bit_cast<uint64_t>(value);
  if (format == binary64) return bits;
  if (std::isnan(value)) return format.nan();
  if (std::isinf(value)) return (value < 0 ? format.sign() : 0) | (format.largest() + 1);
  const uint64_t magnitude = bits & binary64.nan(), biased = std::max<uint64_t>(magnitude >> 52, 1);
  return round_to_format(format, std::signbit(value), magnitude - ((biased - 1) << 52), static_cast<int>(biased) - 1075,
                         rounding);
}

uint64_t encode_integer(FloatFormat format, bool negative, uint64_t magnitude, Rounding rounding) {
  return round_to_format(format, negative, magnitude, 0, rounding);
}

double add_to_odd(double a, double b) {
  const double sum = a + b, b_part = sum - a, error = (a - (sum - b_part)) + (b - b_part);
  if (!std::isfinite(sum) || error == 0) return sum;
  const auto bits = std::bit_cast<uint64_t>(sum);
  return std::bit_cast<double>((std::signbit(error) == std::signbit(sum) ? bits : bits - 1) | 1);
}

}  // namespace wg::sim
