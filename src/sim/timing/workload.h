// All that the time model knows of a launch. It is kept in the report, so that the model can be checked and fitted
// again without simulating again.
#pragma once

#include <span>
#include <string_view>

#include "sim/timing/dram_traffic.h"

namespace wg::sim {

struct Workload {
  double blocks = 1;
  double warps_per_block = 1;
  double resident_blocks = 1;

  // Machine instructions of all warps.
  double issued = 0;
  double alu = 0;
  double fma = 0;
  double imad = 0;
  double fp16 = 0;
  double fp64 = 0;
  double xu = 0;
  double lsu = 0;
  double texture = 0;
  double constant_cycles = 0;  // Of the unit that serves indexed constants and barriers.
  double code = 0;             // The distinct ones, which are fetched once.

  // Multiply-adds, the cycles of one multiprocessor that they need at its peak, and those at the instructions' own.
  double tensor_fma = 0;
  double tensor_cycles = 0;
  double tensor_busy_cycles = 0;

  double l1_wavefronts = 0;
  double link_cycles = 0;  // To send writes to L2.
  double l2_read_sectors = 0;
  double l2_read_requests = 0;  // Of up to a line each.
  double l2_write_sectors = 0;
  double l2_write_requests = 0;
  double busiest_line_stores = 0;  // Those among them to a line that all multiprocessors store to.
  double dram_bytes = 0;
  double dram_write_bytes = 0;  // Among those.
  double dram_reads = 0;        // Of up to a line each.
  double dram_writes = 0;
  double host_bytes = 0;       // In the busier direction. A short request counts for more than it carries.
  double host_data_bytes = 0;  // The distinct ones that are read there.
  double atomic_passes = 0;
  double atomic_lines = 0;         // Distinct.
  double busiest_line_cycles = 0;  // For the atomics of that line, one after another.
  double spilled_bytes = 0;        // For each thread. Their traffic is among the above.

  // How much longer the units would need if the phases between a block's barriers could not overlap.
  double phase_stretch = 1;

  // The path of a block's slowest warp, as a Delay, and how many times longer that of the whole grid's is.
  double path_cycles = 0;
  double path_l2_trips = 0;
  double path_dram_trips = 0;
  double path_host_trips = 0;
  double path_barriers = 0;
  double longest_path = 1;

  double heaviest_block = 1;  // Its instructions, in those of an average block.

  double least_ns = 0;  // That its threads wait for, by the clock.
};

struct WorkloadField {
  std::string_view metric;
  double Workload::*value;
};

std::span<const WorkloadField> workload_fields();

// Adds what one instruction asks of the multiprocessor and of L2.
void add_site(Workload& work, const gpu::Gpu& gpu, const SiteCounts& site, const LaunchResult& result);

Workload workload_of(const gpu::Gpu& gpu, const GridLoad& grid, const LaunchResult& result, const AllTraffic& traffic,
                     const WarpPath& path);

}  // namespace wg::sim
