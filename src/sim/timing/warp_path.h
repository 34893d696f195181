// Follows a warp through the instructions that a launch executed, as if it never had to share a unit.
#pragma once

#include <cmath>

#include "gpu/rates.h"
#include "sim/count/cache_rates.h"
#include "sim/launch.h"
#include "sim/timing/machine_cost.h"

namespace wg::sim {

// A time, in parts whose lengths depend on the GPU's memory.
struct Delay {
  double cycles = 0;
  double l2_trips = 0;
  double dram_trips = 0;  // These go beyond L2, and so are among those too.
  double host_trips = 0;

  void add(const Delay& other, double times = 1);
  // Near enough to tell which of two is longer.
  double typical_cycles() const;
};

struct SiteDelay {
  Delay delay;  // What it adds to the warp's time, summed over all executions.
  Wait reason;
};

struct WarpPath {
  Delay average;
  Delay of_block;                // Of the slowest warp in an average block.
  Delay of_grid;                 // Of the slowest warp of all.
  std::vector<SiteDelay> sites;  // For each of the result's.
};

struct GridLoad {
  uint64_t blocks;
  uint32_t threads_per_block;
  uint32_t resident_blocks;  // On one multiprocessor, by theoretical occupancy.
  uint64_t l1_bytes = 0;     // What shared memory leaves there.

  // For each thread.
  uint32_t registers = 0;  // 0 if they are not known.
  uint32_t local_bytes = 0;
  uint32_t spilled_bytes = 0;  // Among those.

  double warps_per_block() const { return std::ceil(1.0 * std::max(1U, threads_per_block) / gpu::warp_size); }
};

// The part of a thread's stack that the PTX does not declare, apart from what aligns it.
inline uint32_t spilled_bytes_in(uint32_t stack_bytes, uint32_t declared_bytes) {
  return stack_bytes <= (declared_bytes + 15) / 16 * 16 ? 0 : stack_bytes - declared_bytes;
}

gpu::TensorType type_of(const TensorUse& product);
// Local memory hits in L1.
SiteRates rates_of(const SiteCounts& site, const LaunchResult& result);

WarpPath path_of(const gpu::Gpu& gpu, const GridLoad& grid, const LaunchResult& result);

}  // namespace wg::sim
