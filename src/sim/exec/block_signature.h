// A hash of what a block does with its shared memory, and in what order. Blocks with the same one have the same bugs
// there.
#pragma once

#include <bit>

#include "sim/observer.h"

namespace wg::sim {

struct BlockSignature {
  void add(uint64_t fact) { value = std::rotl((value ^ fact) * 0x9e3779b97f4a7c15, 29); }
  void add(const void* instruction, uint32_t warp, Mask lanes) {
    add(reinterpret_cast<uint64_t>(instruction));
    add(uint64_t{warp} << 32 | lanes);
  }
  void add(const Threads& threads) { add(threads.instruction, threads.warp, threads.lanes); }

  void add_addresses(const auto* addresses, Mask lanes) {
    uint64_t sum = 0;
    for_each_lane(lanes,
                  [&](uint32_t lane) { sum += uint64_t{static_cast<uint32_t>(addresses[lane])} * lane_factors[lane]; });
    add(sum);
  }
  void add_access(const Access& access) {
    add(access.threads);
    add(access.issuer.value_or(warp_size));
    add_addresses(access.addresses.data(), access.threads.lanes);
    uses_shared = true;
  }

  uint64_t value = 0;
  bool uses_shared = false;
};

}  // namespace wg::sim
