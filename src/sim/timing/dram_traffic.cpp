#include "sim/timing/dram_traffic.h"

#include <algorithm>
#include <cmath>

#include "gpu/rates.h"
#include "sim/timing/cache_replay.h"

namespace wg::sim {
namespace {

// Error-correcting codes take an eighth of the data's room, and are read and written a little more often than that.
constexpr double ecc_overhead = 0.14;
// Neighbouring lines share the access to their codes. A read of less than a line seldom has such a neighbour.
constexpr double code_sectors_of_lone_read = 1.6;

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

// Memory with error correction takes only whole sectors, so L2 must first read one that the stores leave incomplete.
// Those are taken to be half full.
double share_to_fill(const gpu::Gpu& gpu, const LaunchResult& result) {
  if ((!gpu::has_hbm(gpu) && !gpu::has_inline_ecc(gpu)) || result.distinct_atomic_bytes > 0) return 0;
  double written = 0, unread = 0;
  for (const AllocationUse& use : result.memory) {
    written += use.bytes_written;
    unread += use.reads_what_it_writes ? 0 : use.bytes_written;
  }
  const double stored = 1.0 * sector_bytes * result.totals[Counter::global_store_ideal_sectors];
  if (stored == 0 || written == 0) return 0;
  return std::min(1.0, 2 * share_beyond(stored, result.distinct_bytes_written)) * unread / written;
}

// A loop that stores pieces of sectors needs their lines to stay in L2 until they are full, beside those that it loads.
// Otherwise DRAM's sector is read, changed and written for each piece. The cache samples may end before such a loop.
double pieces_stored_to_dram(const gpu::Gpu& gpu, const GridLoad& grid, const LaunchResult& result) {
  using enum Counter;
  constexpr double fewest_passes = 8;
  const double warps = std::max<double>(1, grid.blocks) * grid.warps_per_block();
  const double at_once = std::min(warps, grid.warps_per_block() * grid.resident_blocks * gpu.multiprocessor_count);
  double loaded_lines = 0, stored_lines = 0, pieces = 0;
  for (const SiteCounts& site : result.sites) {
    const CounterValues& counts = site.counts;
    const double requests = counts[global_load_requests] + counts[global_store_requests];
    if (requests < fewest_passes * warps) continue;
    const double excess = 1.0 * counts[global_store_sectors] - 2.0 * counts[global_store_ideal_sectors];
    if (counts[global_load_requests] > 0) loaded_lines = std::max(loaded_lines, counts[tag_lines] / requests);
    if (excess <= 0) continue;
    stored_lines = std::max(stored_lines, counts[tag_lines] / requests);
    pieces += (excess + counts[global_store_ideal_sectors]) * (1 - rates_of(site, result).follows_store);
  }
  const double open_bytes = std::min<double>(at_once * (loaded_lines + stored_lines) * line_bytes,
                                             line_sectors * result.distinct_bytes_written);
  return pieces * share_beyond(gpu::usable_l2_bytes(gpu), open_bytes);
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

AllTraffic all_traffic_of(const gpu::Gpu& gpu, const GridLoad& grid, const LaunchResult& result) {
  using enum Counter;
  CounterValues totals = result.totals;
  const double l2_bytes = gpu::usable_l2_bytes(gpu), dirty_share = gpu::dirty_share_of_l2(gpu.architecture());
  const double dirty_bytes = std::max(1.0, l2_bytes * dirty_share);
  double reads = totals[dram_read_sectors];
  const double on_device = share_written_on_device(result);
  const double least = least_written_back(on_device * result.distinct_bytes_written, dirty_bytes, dirty_share < 0.5);
  double writes = on_device > 0 ? std::max<double>(totals[dram_write_sectors], least / sector_bytes) : 0;
  const CacheRates none;
  const CacheRates& rates = result.cache_rates ? *result.cache_rates : none;
  const double distinct = 1.0 * result.distinct_bytes_written / sector_bytes;
  const double pieces =
      std::max(0.0, on_device * pieces_stored_to_dram(gpu, grid, result) - std::max(0.0, writes - distinct));
  const double fills = std::min(writes, distinct) * share_to_fill(gpu, result);
  double read_accesses = reads / rates.read_run + fills / rates.write_run + pieces;
  double write_accesses = writes / rates.write_run + pieces;
  reads += fills + pieces;
  writes += pieces;

  const double spills = spilled_stores(grid, result) * line_sectors;
  const double local_loads = totals[local_load_sectors] + spills, local_stores = totals[local_store_sectors] + spills;
  const double block_threads = grid.warps_per_block() * gpu::warp_size,
               threads = std::max(1.0, grid.blocks * block_threads);
  const double in_use = std::min<double>(grid.local_bytes, local_stores * sector_bytes / threads);  // By a thread.
  const double at_once = in_use * std::min(threads, block_threads * grid.resident_blocks * gpu.multiprocessor_count);
  const double l1_bytes = 1.0 * grid.l1_bytes * gpu.multiprocessor_count, l1_misses = share_beyond(l1_bytes, at_once);
  totals[l2_read_sectors] += std::llround(local_loads * l1_misses);
  const double local_reads = local_loads * share_beyond(l1_bytes + l2_bytes, at_once);
  const double local_writes =
      std::max(in_use * threads / sector_bytes, local_stores * l1_misses) * share_beyond(dirty_bytes, at_once);
  reads += local_reads;
  read_accesses += local_reads / line_sectors;
  writes += local_writes;
  write_accesses += local_writes / line_sectors;

  const double with_codes = gpu::has_inline_ecc(gpu) ? 1 + ecc_overhead : 1;
  const double lone_reads =
      gpu::has_inline_ecc(gpu) ? std::clamp((line_sectors * read_accesses - reads) / 2, 0.0, read_accesses) : 0;
  totals[dram_read_sectors] = std::llround(reads * with_codes + lone_reads * code_sectors_of_lone_read);
  totals[dram_write_sectors] = std::llround(writes * with_codes);
  return {totals, read_accesses * with_codes, write_accesses * with_codes};
}

}  // namespace wg::sim
