// 2^x, for ex2. The plain and the fast paths sum this series in the same order, so that they agree to the last bit.
#pragma once

#include <array>
#include <numbers>

namespace wg::sim {

// Beyond this, single precision has only zero and infinity.
constexpr double exp2_limit = 200;

// Highest power first. For |x| <= 1/2 it is off by less than 2^-36.
constexpr auto exp2_series = [] {
  std::array<double, 10> terms{};
  terms.back() = 1;
  for (size_t power = 1; power < terms.size(); ++power)
    terms.rbegin()[power] = terms.rbegin()[power - 1] * std::numbers::ln2 / power;
  return terms;
}();

}  // namespace wg::sim
