// How long a launch would take on a GPU. docs/accuracy.md gives the model and its errors.
#pragma once

#include <cstdint>
#include <vector>

#include "gpu/gpu.h"
#include "sim/timing/workload.h"

namespace wg::sim {

// The constants that are fitted to measurements, by bench/accuracy. They are the same for every GPU and kernel.
struct FittedConstants {
  double launch_ns = 690;
  double launch_cycles = 1610;
  double block_start_cycles = 66;      // Between blocks on one multiprocessor.
  double block_turnover_cycles = 230;  // From the end of a block to the start of its successor.
  double issue_efficiency = 0.81;
  double dram_latency_ns = 240;
  double dram_efficiency = 0.95;
  double write_request_cycles = 2.1;  // In a slice of L2, besides its sectors.
  double drift_cycles = 1740;         // Between barriers, for one more of a block's warps to get out of step.
};

struct TimeEstimate {
  uint64_t duration_ns;
  std::vector<Metric> loads;  // How busy each unit is over that time, in percent.
};

TimeEstimate estimate_time(const gpu::Gpu& gpu, const Workload& work, const FittedConstants& fitted = {});

}  // namespace wg::sim
