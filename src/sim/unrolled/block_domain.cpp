#include "sim/unrolled/block_domain.h"

#include <algorithm>

namespace wg::sim::unrolled {

Slope combined(const Slope& first, int64_t factor, const Slope& second) {
  Slope sum;
  for (size_t i = 0; i < most_terms; ++i)
    sum[i] = static_cast<int64_t>(first[i] + static_cast<uint64_t>(factor) * second[i]);
  return sum;
}

BlockDomain::BlockDomain(const Shape& grid, const Shape& recorded) : recorded_(recorded) {
  for (size_t i = 0; i < grid.size(); ++i) largest_[i] = grid[i] - 1;
}

Slope BlockDomain::axis(uint32_t index) const {
  Slope slope{};
  slope[index] = largest_[index] == 0 ? 0 : 1;
  return slope;
}

Wide BlockDomain::largest_sum(const Slope& slope) const {
  Wide sum = 0;
  for (size_t i = 0; i < most_terms; ++i) sum += std::max(Wide{slope[i]}, -Wide{slope[i]}) * largest_[i];
  return sum;
}

bool BlockDomain::is_moderate(const Slope& slope) const { return largest_sum(slope) < Wide{1} << 56; }

std::optional<Slope> BlockDomain::quotient(const Slope& dividend, int64_t divisor, int64_t remainder) {
  Slope slope{};
  if (std::ranges::all_of(dividend, [&](int64_t weight) { return weight % divisor == 0; })) {
    for (size_t i = 0; i < most_terms; ++i) slope[i] = dividend[i] / divisor;
    return slope;
  }
  // Other warps have other remainders, but their quotients mostly step at the same blocks.
  const auto known = std::ranges::find_if(
      quotients_, [&](const Quotient& other) { return other.dividend == dividend && other.divisor == divisor; });
  const size_t term = 3 + (known - quotients_.begin());
  if (term == most_terms) return std::nullopt;
  if (known == quotients_.end()) {
    largest_[term] = static_cast<int64_t>(largest_sum(dividend) / divisor + 1);
    quotients_.push_back({dividend, divisor, remainder});
  }
  slope[term] = 1;
  return slope;
}

void BlockDomain::limit(const Slope& slope, Wide lowest, Wide highest) {
  const Wide largest = largest_sum(slope);
  if (lowest <= -largest && highest >= largest) return;
  auto known = std::ranges::find(limits_, slope, &Limit::slope);
  if (known == limits_.end()) known = limits_.insert(known, {slope, INT64_MIN, INT64_MAX});
  known->lowest = static_cast<int64_t>(std::max<Wide>(known->lowest, lowest));
  known->highest = static_cast<int64_t>(std::min<Wide>(known->highest, highest));
}

bool BlockDomain::find_terms(const Shape& block, Terms& terms) const {
  terms = {};
  for (size_t i = 0; i < block.size(); ++i) terms[i] = int64_t{block[i]} - recorded_[i];
  for (size_t i = 0; i < quotients_.size(); ++i) {
    const auto& [dividend, divisor, remainder] = quotients_[i];
    const int64_t sum = remainder + sum_of(dividend, terms);
    terms[3 + i] = sum / divisor - (sum % divisor < 0 ? 1 : 0);
  }
  return std::ranges::all_of(limits_, [&](const Limit& limit) {
    const int64_t sum = sum_of(limit.slope, terms);
    return sum >= limit.lowest && sum <= limit.highest;
  });
}

uint64_t BlockDomain::neighbours_alike(const Shape& block, uint64_t most) const {
  if (std::ranges::any_of(quotients_, [](const Quotient& quotient) { return quotient.dividend[0] != 0; })) return 0;
  // Each limit holds on a range, so all between two blocks that are inside are inside.
  for (Terms terms; most > 0; most /= 2) {
    if (find_terms({static_cast<uint32_t>(block[0] + most), block[1], block[2]}, terms)) break;
  }
  return most;
}

}  // namespace wg::sim::unrolled
