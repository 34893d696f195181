// The functions behind ex2, lg2, sin and cos. Each is closer to the true value than a GPU promises to be, has no
// branch, so that it compiles to vector code, and gives the same bits on every host.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace wg::sim::approximate {

// Highest power first. `ratio` gives each term over the one before.
template <size_t count, class Ratio>
constexpr std::array<float, count> series(double first, Ratio ratio) {
  std::array<float, count> terms{};
  for (size_t index = 0; index < count; first *= ratio(static_cast<double>(++index))) {
    terms[count - 1 - index] = static_cast<float>(first);
  }
  return terms;
}

template <size_t count>
float sum_of(const std::array<float, count>& terms, float x) {
  float sum = terms[0];
#pragma GCC unroll 8
  for (size_t index = 1; index < count; ++index) sum = std::fma(sum, x, terms[index]);
  return sum;
}

inline float power_of_two(int32_t exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

inline constexpr auto exp2_terms = series<8>(1, [](double n) { return std::numbers::ln2 / n; });
inline constexpr float exp2_limit = 200;  // Beyond it, single precision has only zero and infinity.

inline float exp2(float x) {
  const float limited = x > -exp2_limit ? (x < exp2_limit ? x : exp2_limit) : -exp2_limit,
              whole = std::nearbyint(limited);
  const auto exponent = static_cast<int32_t>(whole);
  const float result =
      sum_of(exp2_terms, limited - whole) * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
  return std::isnan(x) ? x : result;
}

inline float log2(float x) {
  constexpr auto terms = series<5>(2 / std::numbers::ln2, [](double n) { return (2 * n - 1) / (2 * n + 1); });
  const bool is_subnormal = x < 0x1p-126F;
  const auto bits = std::bit_cast<uint32_t>(is_subnormal ? x * 0x1p24F : x);
  // This leaves a factor between the roots of 1/2 and 2.
  const int32_t exponent = static_cast<int32_t>(bits - std::bit_cast<uint32_t>(std::numbers::sqrt2_v<float> / 2)) >> 23;
  const auto factor = std::bit_cast<float>(bits - (static_cast<uint32_t>(exponent) << 23));
  const float ratio = (factor - 1) / (factor + 1);
  const float result =
      std::fma(ratio, sum_of(terms, ratio * ratio), static_cast<float>(exponent - (is_subnormal ? 24 : 0)));
  return x > 0 ? (x < INFINITY ? result : x) : x == 0 ? -INFINITY : NAN;
}

// What is left of the angle after whole turns, from -1/2 to 1/2.
inline float part_of_turn(float angle) {
  constexpr double turns = std::numbers::inv_pi / 2;
  constexpr float high = turns, low = turns - high;
  const float part = std::fma(angle, low, std::fma(angle, high, -std::nearbyint(angle * high)));
  return part - std::nearbyint(part);
}

constexpr double turn = 2 * std::numbers::pi;

inline float sin(float angle) {
  constexpr auto terms = series<7>(turn, [](double n) { return -turn * turn / (2 * n * (2 * n + 1)); });
  const float part = part_of_turn(angle), size = std::abs(part), folded = size > 0.25F ? 0.5F - size : size;
  const float result = folded * sum_of(terms, folded * folded);
  return std::abs(angle) < 0x1p-12F ? angle : std::copysign(result > 1 ? 1 : result, part);
}

inline float cos(float angle) {
  constexpr auto terms = series<7>(1, [](double n) { return -turn * turn / (2 * n * (2 * n - 1)); });
  const float size = std::abs(part_of_turn(angle)), folded = size > 0.25F ? 0.5F - size : size;
  const float result = sum_of(terms, folded * folded);
  return size > 0.25F ? -result : result;
}

}  // namespace wg::sim::approximate
