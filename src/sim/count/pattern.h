// How the addresses of a request lie relative to one origin. Most instructions repeat their pattern in warp after warp,
// so what is costly to work out is kept here. The fast paths use it, and the plain ones never do.
#pragma once

#include "sim/count/rules.h"

namespace wg::sim {

struct Pattern {
  enum class State : uint8_t { seen, usable, unusable };

  struct Run {
    int32_t begin;
    int32_t end;
  };

  // The offsets as they came: 32 bits wide in shared memory, and otherwise 64.
  template <class Address>
  PerLane<Address>& seen() {
    if constexpr (sizeof(Address) == 4)
      return seen_in_shared;
    else
      return seen_in_global;
  }

  void forget(Mask new_lanes, bool shared) { lanes = new_lanes, in_shared = shared, state = State::seen; }

  // Fills in the rest. A cluster is the lanes of one vector.
  void study(uint32_t bytes, AccessKind kind, uint32_t cluster_lanes);

  Mask lanes = 0;
  bool in_shared = false;
  State state = State::seen;
  bool is_clustered = false;  // Each cluster's words are within one vector.
  int32_t begin = 0;          // Of all bytes.
  int32_t end = 0;
  std::array<int32_t, 4> cluster_starts{};
  BankTraffic banks;
  uint32_t distinct_bytes = 0;
  uint32_t run_count = 0;

  alignas(64) PerLane<uint32_t> seen_in_shared{};
  PerLane<int32_t> word_in_cluster{};
  PerLane<int32_t> offsets{};  // An inactive lane has one that may be read. Spare while the pattern is not usable.
  PerLane<uint64_t> seen_in_global{};
  PerLane<Run> runs{};  // In order, with gaps between them.
};

}  // namespace wg::sim
