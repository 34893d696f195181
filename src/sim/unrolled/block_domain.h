// The blocks that behave like a recorded one.
//
// A block has a few terms: how far it is from the recorded one along each axis, and quotients of those distances. Many
// values differ from the recorded ones by a weighted sum of the terms, the same in every lane. The domain is a set of
// limits on such sums.
#pragma once

#include <optional>
#include <vector>

#include "sim/launch.h"

namespace wg::sim::unrolled {

using Wide = __int128;

inline constexpr size_t most_terms = 8;
using Terms = std::array<int64_t, most_terms>;
using Slope = std::array<int64_t, most_terms>;  // The weight of each.

inline bool is_flat(const Slope& slope) { return slope == Slope{}; }

// `first` plus `factor` times `second`. It may wrap round.
Slope combined(const Slope& first, int64_t factor, const Slope& second);

class BlockDomain {
 public:
  BlockDomain(const Shape& grid, const Shape& recorded);

  Slope axis(uint32_t index) const;

  // Whether its sum is far from overflowing in any block. The functions below take no other.
  bool is_moderate(const Slope& slope) const;

  // How much a quotient grows with its dividend, in a lane whose recorded remainder is given. Nothing if there is no
  // room for another term.
  std::optional<Slope> quotient(const Slope& dividend, int64_t divisor, int64_t remainder);

  void limit(const Slope& slope, Wide lowest, Wide highest);

  // False if the block is outside.
  bool find_terms(const Shape& block, Terms& terms) const;

  // For a block that is inside: how many of the next along x, up to `most`, are too and differ in no other term.
  uint64_t neighbours_alike(const Shape& block, uint64_t most) const;
  int64_t sum_of(const Slope& slope, const Terms& terms) const {
    int64_t sum = 0;
    for (size_t i = 0; i < 3 + quotients_.size(); ++i) sum += slope[i] * terms[i];
    return sum;
  }

 private:
  struct Quotient {
    Slope dividend;
    int64_t divisor;
    int64_t remainder;
  };

  struct Limit {
    Slope slope;
    int64_t lowest;
    int64_t highest;
  };

  Wide largest_sum(const Slope& slope) const;

  Shape recorded_;
  Terms largest_{};
  std::vector<Quotient> quotients_;
  std::vector<Limit> limits_;
};

}  // namespace wg::sim::unrolled
