// How long a launch would take on a GPU, estimated from its counts. docs/simulated-runtime.md gives the model.
#pragma once

#include <cstdint>
#include <vector>

#include "gpu/gpu.h"
#include "sim/launch.h"

namespace wg::sim {

struct GridLoad {
  uint64_t blocks;
  uint32_t threads_per_block;
  uint32_t resident_blocks;  // On one multiprocessor, by theoretical occupancy.
};

struct TimeEstimate {
  uint64_t duration_ns;
  std::vector<Metric> loads;  // How busy each unit is over that time, in percent.
};

TimeEstimate estimate_time(const gpu::Gpu& gpu, const GridLoad& grid, const LaunchResult& result);

}  // namespace wg::sim
