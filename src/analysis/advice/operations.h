// What a launch's counts say of its arithmetic.
#pragma once

#include "analysis/advice/gain.h"

namespace wg::analysis {

// The thread instructions of one precision.
struct Precision {
  std::string_view add, mul, fma;
};
inline constexpr Precision fp16{metrics::hadd, metrics::hmul, metrics::hfma};
inline constexpr Precision fp32{metrics::fadd, metrics::fmul, metrics::ffma};
inline constexpr Precision fp64{metrics::dadd, metrics::dmul, metrics::dfma};

inline double thread_operations(const report::Metrics& metrics, const Precision& precision) {
  return count_in(metrics, precision.add) + count_in(metrics, precision.mul) + count_in(metrics, precision.fma);
}

// Multiply-adds of floating-point numbers, by threads.
inline double products_in(const report::Metrics& metrics) {
  return count_in(metrics, fp16.fma) + count_in(metrics, fp32.fma) + count_in(metrics, fp64.fma);
}

// No change to how data moves gains more than the arithmetic allows at its peak.
inline Gain within_arithmetic(const RuleInput& input, Gain gain) {
  const double rate = input.count(metrics::flop_rate);
  const double roof = std::max(input.count(metrics::arithmetic_roof), input.count(metrics::tensor_roof));
  return rate > 0 && roof > 0 ? gain.at_most(std::max(1.0, roof / rate)) : gain;
}

// The share of its instructions that stays if so many memory requests go, each with the arithmetic for its address.
inline double instructions_left_without(const RuleInput& input, double requests) {
  const double instructions = input.count(metrics::warp_instructions);
  return instructions > 0 ? std::max(0.125, 1 - 3 * requests / instructions) : 0.5;
}

}  // namespace wg::analysis
