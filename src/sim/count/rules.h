// What one warp's request costs each kind of memory. Addresses are aligned to `bytes`, the size of each lane's access.
#pragma once

#include "sim/exec/lanes.h"
#include "sim/exec/program.h"

namespace wg::sim {

using gpu::bank_bytes, gpu::line_bytes, gpu::line_sectors, gpu::sector_bytes;

struct LineUse {
  uint64_t line;     // Its address over its size.
  uint32_t sectors;  // A bit for each.
};

struct Traffic {
  uint32_t sectors = 0;
  uint32_t ideal_sectors = 0;
  uint32_t lines = 0;
};

struct BankTraffic {
  uint32_t wavefronts = 0;
  uint32_t conflicts = 0;
};

// Fills in as many `lines` as the result counts.
Traffic global_traffic(const PerLane<uint64_t>& addresses, Mask lanes, uint32_t bytes, PerLane<LineUse>& lines);
Traffic local_traffic(const PerLane<uint32_t>& addresses, Mask lanes, uint32_t bytes);
BankTraffic shared_traffic(const PerLane<uint32_t>& addresses, Mask lanes, uint32_t bytes, AccessKind kind);

constexpr uint32_t sectors_for(uint32_t bytes) { return (bytes + sector_bytes - 1) / sector_bytes; }

constexpr uint32_t sectors_in(uint32_t bits) { return 0x4332322132212110 >> bits * 4 & 7; }

// The local rule, for lanes that all have one address.
constexpr Traffic local_row_traffic(Mask lanes, uint32_t bytes) {
  uint32_t sectors = 0;
  for (uint32_t first = 0; first < warp_size; first += sector_bytes / 4) sectors += (lanes >> first & 0xff) != 0;
  const uint32_t words = (bytes + 3) / 4;
  return {sectors * words, sectors_for(count_lanes(lanes) * 4) * words, words};
}

}  // namespace wg::sim
