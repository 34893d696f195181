// How long a launch would take on a GPU. docs/accuracy.md gives the model and its errors.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gpu/gpu.h"
#include "sim/timing/workload.h"

namespace wg::sim {

// What a time may rest on. Some of these are known much better than others.
enum class Basis : uint8_t { launch, streaming, arithmetic, caches, latency };
inline constexpr size_t basis_count = 5;

// The constants that are fitted to measurements, by bench/accuracy. They are the same for every kernel.
struct FittedConstants {
  double launch_cycles = 2550;
  double fetch_ns = 2.3;               // For each distinct instruction, since caches start empty.
  double block_turnover_cycles = 126;  // From the end of a block to the start of its successor.
  double issue_efficiency = 0.87;
  double dram_efficiency = 0.97;
  double l2_latency = 236;  // In cycles, beyond L1's.
  double split_l2_latency = 405;
  double dram_latency_ns = 183;    // Beyond L2's.
  double l2_read_cycles = 1.23;    // Of a slice, for a sector or a request.
  double l2_write_cycles = 4.24;   // For a request.
  double gddr_access_bytes = 122;  // What a scattered access costs as much as.
  double hbm_access_bytes = 102;
  double lone_overlap = 1.23;          // The exponent with which working and waiting add up: 1 is their sum.
  double overlap_by_doubling = 0.314;  // What it gains with twice as many independent warps.
  double drift_cycles = 708;           // Between barriers, for one more of a block's warps to get out of step.
  double phase_exposure = 0.29;        // The share of a lone block's phases that do not overlap.

  // For each Basis, how many times shorter, and longer, a GPU's time may be.
  std::array<double, basis_count> below{1.15, 1.33, 1.18, 1.61, 1.7};
  std::array<double, basis_count> above{1.48, 1.21, 2.79, 1.81, 1.65};
};

struct UnitTime {
  std::string_view metric;
  double cycles;       // At its peak rate, with the work spread evenly.
  double busy_cycles;  // At the rate that it really reaches.
  bool is_shared;      // By all multiprocessors.
  Basis basis;
};

inline constexpr size_t compute_units = 8;  // They come first.
using UnitTimes = std::array<UnitTime, compute_units + 7>;
UnitTimes unit_times(const gpu::Gpu& gpu, const Workload& work, const FittedConstants& fitted = {});

double cycles_of(const gpu::Gpu& gpu, const Delay& delay, const FittedConstants& fitted = {});

struct TimeEstimate {
  uint64_t duration_ns;
  // A GPU's time lies between these nine times in ten.
  double low_ns;
  double high_ns;
  double block_cycles;        // How long a block stays on its multiprocessor.
  double share_in_step;       // Of a block's warps, those that barriers keep together.
  std::vector<Metric> loads;  // How busy each unit is over the duration, in percent.
};

TimeEstimate estimate_time(const gpu::Gpu& gpu, const Workload& work, const FittedConstants& fitted = {});

}  // namespace wg::sim
