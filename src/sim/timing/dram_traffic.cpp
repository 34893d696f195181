#include "sim/timing/dram_traffic.h"

#include <algorithm>
#include <cmath>

#include "gpu/rates.h"
#include "sim/timing/cache_replay.h"

namespace wg::sim {
namespace {

constexpr double ecc_overhead = 0.125;

// The share of a working set that a cache cannot hold.
double share_beyond(double capacity, double bytes) { return std::max(0.0, 1 - capacity / std::max(1.0, bytes)); }

// What the launch wrote, less what is still in L2 at its end. A small L2 starts to clean itself long before it is full.
double least_written_back(double written, double dirty_bytes, bool cleans_early) {
  return written - (cleans_early ? dirty_bytes * std::tanh(written / dirty_bytes) : std::min(written, dirty_bytes));
}

double share_written_on_device(const LaunchResult& result) {
  double all = 0, on_host = 0;
  for (const AllocationUse& use : result.memory) {
    all += use.bytes_written;
    if (is_host_memory(use.allocation)) on_host += use.bytes_written;
  }
  return on_host > 0 ? 1 - on_host / all : 1;
}

}  // namespace

double spilled_stores(const GridLoad& grid, const LaunchResult& result) {
  if (grid.spilled_bytes == 0) return 0;
  double passes = 0;
  for (const SiteCounts& site : result.sites) {
    const double runs = site.counts[Counter::warp_instructions];
    passes += runs * runs / result.totals[Counter::warp_instructions];
  }
  return passes * grid.spilled_bytes / sizeof(uint32_t);
}

CounterValues with_all_traffic(const gpu::Gpu& gpu, const GridLoad& grid, const LaunchResult& result) {
  using enum Counter;
  CounterValues totals = result.totals;
  const double l2_bytes = gpu::usable_l2_bytes(gpu), dirty_share = gpu::dirty_share_of_l2(gpu.architecture());
  const double dirty_bytes = std::max(1.0, l2_bytes * dirty_share);
  double reads = totals[dram_read_sectors];
  const double on_device = share_written_on_device(result);
  const double least = least_written_back(on_device * result.distinct_bytes_written, dirty_bytes, dirty_share < 0.5);
  double writes = on_device > 0 ? std::max<double>(totals[dram_write_sectors], least / sector_bytes) : 0;

  const double spills = spilled_stores(grid, result) * line_sectors;
  const double local_loads = totals[local_load_sectors] + spills, local_stores = totals[local_store_sectors] + spills;
  const double block_threads = grid.warps_per_block() * gpu::warp_size,
               threads = std::max(1.0, grid.blocks * block_threads);
  const double in_use = std::min<double>(grid.local_bytes, local_stores * sector_bytes / threads);  // By a thread.
  const double at_once = in_use * std::min(threads, block_threads * grid.resident_blocks * gpu.multiprocessor_count);
  const double l1_bytes = 1.0 * grid.l1_bytes * gpu.multiprocessor_count, l1_misses = share_beyond(l1_bytes, at_once);
  totals[l2_read_sectors] += std::llround(local_loads * l1_misses);
  reads += local_loads * share_beyond(l1_bytes + l2_bytes, at_once);
  writes += std::max(in_use * threads / sector_bytes, local_stores * l1_misses) * share_beyond(dirty_bytes, at_once);

  const double with_codes = gpu::has_inline_ecc(gpu) ? 1 + ecc_overhead : 1;
  totals[dram_read_sectors] = std::llround(reads * with_codes);
  totals[dram_write_sectors] = std::llround(writes * with_codes);
  return totals;
}

}  // namespace wg::sim
