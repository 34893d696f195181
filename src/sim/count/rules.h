// What one warp's request costs each kind of memory. Addresses are aligned to `bytes`, the size of each lane's access.
#pragma once

#include "sim/exec/lanes.h"
#include "sim/exec/program.h"

namespace wg::sim {

constexpr uint32_t sector_bytes = 32;
constexpr uint32_t line_bytes = 128;

struct Traffic {
  uint32_t sectors = 0;
  uint32_t ideal_sectors = 0;
  uint32_t lines = 0;
};

struct BankTraffic {
  uint32_t wavefronts = 0;
  uint32_t conflicts = 0;
};

Traffic global_traffic(const PerLane<uint64_t>& addresses, Mask lanes, uint32_t bytes);
Traffic local_traffic(const PerLane<uint32_t>& addresses, Mask lanes, uint32_t bytes);
BankTraffic shared_traffic(const PerLane<uint32_t>& addresses, Mask lanes, uint32_t bytes, AccessKind kind);

constexpr uint32_t sectors_for(uint32_t bytes) { return (bytes + sector_bytes - 1) / sector_bytes; }

// The global rule, for lanes that together cover one range.
constexpr Traffic range_traffic(uint64_t begin, uint32_t bytes) {
  const uint32_t start = begin % line_bytes, last = start + bytes - 1;
  return {last / sector_bytes - start / sector_bytes + 1, sectors_for(bytes), last / line_bytes + 1};
}

}  // namespace wg::sim
