// How the addresses of a request lie relative to the lowest. Most instructions repeat a few patterns in warp after
// warp, so what is costly to work out is kept. The fast paths use it, and the plain ones never do.
#pragma once

#include "sim/count/group_traffic.h"

namespace wg::sim {

struct Pattern {
  Pattern() = default;  // No request has it.
  Pattern(const AccessGroup& group, Mask its_lanes, const PerLane<int32_t>& given);

  // The offsets in the terms of a row: of addresses in 64 or 32 bits, or of indices.
  template <class Given>
  const PerLane<Given>& seen() const {
    if constexpr (sizeof(Given) == 4)
      return seen_narrow;
    else
      return seen_wide;
  }

  Mask lanes = 0;
  LaneLayout layout = LaneLayout::scattered;
  uint32_t highest_seen = 0;
  uint32_t size = 0;  // From the lowest byte of the group to its highest.
  // The same with what whole vectors cover.
  int32_t padded_begin = 0;
  uint32_t padded_size = 0;
  std::array<int64_t, chunks> starts{};
  // By the lowest address's place in a word or in a line, and empty until a request has had it.
  std::array<BankTraffic, bank_bytes> banks{};
  std::array<GroupTraffic*, line_bytes> traffic{};

  alignas(64) PerLane<uint32_t> seen_narrow{};
  PerLane<uint64_t> seen_wide{};
  LaneOffsets offsets{};
};

inline constexpr Pattern no_pattern;

}  // namespace wg::sim
