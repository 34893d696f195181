#include "sim/count/scaling.h"

#include <algorithm>

#include "sim/count/rules.h"

namespace wg::sim {
namespace {

uint64_t times(uint64_t count, double factor) { return static_cast<uint64_t>(std::min(count * factor + 0.5, 0x1p63)); }

void scale(CounterValues& counts, double factor) {
  for (uint64_t& value : counts.values) value = times(value, factor);
}

// Blocks may share their data, so the bytes that they touch grow only until the allocation is covered.
struct Growth {
  uint64_t distinct = 0;
  uint64_t first_uses = 0;  // In each wave, unless L2 keeps the allocation from one to the next.
};

Growth growth_of(const LaunchResult& result, uint64_t AllocationUse::*bytes, double factor, uint64_t waves,
                 uint64_t l2_bytes) {
  Growth growth;
  for (const AllocationUse& use : result.memory) {
    const uint64_t size = std::max(use.allocation.size, use.*bytes), unshared = times(use.*bytes, factor);
    growth.distinct += std::min(unshared, size);
    growth.first_uses += std::min(unshared, size <= l2_bytes ? size : times(size, waves));
  }
  return growth;
}

}  // namespace

void scale_to_grid(LaunchResult& result, double blocks_counted, const LaunchConfig& config) {
  const uint64_t blocks = volume_of(config.grid), waves = (blocks - 1) / std::max(config.resident_blocks, 1U) + 1;
  const double factor = static_cast<double>(blocks) / blocks_counted;
  const Growth read = growth_of(result, &AllocationUse::bytes_read, factor, waves, config.l2_bytes),
               written = growth_of(result, &AllocationUse::bytes_written, factor, waves, config.l2_bytes);
  const auto beyond = [](uint64_t amount, uint64_t part) { return amount - std::min(amount, part); };
  CounterValues& totals = result.totals;
  // What the sample fetched or wrote back more than once grows with the blocks.
  const uint64_t read_again = beyond(totals[Counter::dram_read_sectors], result.distinct_bytes_read / sector_bytes),
                 written_again =
                     beyond(totals[Counter::dram_write_sectors], result.distinct_bytes_written / sector_bytes);
  for (SiteCounts& site : result.sites) scale(site.counts, factor);
  scale(totals, factor);
  // Data that all fits in L1 is fetched once by each multiprocessor, however few of its blocks the sample had.
  if (read.distinct <= config.l1_bytes && !result.order_dependent && totals[Counter::l1_hit_sectors] > 0) {
    const uint64_t spared =
        beyond(totals[Counter::l2_read_sectors], read.distinct / sector_bytes * config.multiprocessors);
    totals[Counter::l2_read_sectors] -= spared;
    totals[Counter::l1_hit_sectors] += spared;
  }
  totals[Counter::dram_read_sectors] =
      std::min(totals[Counter::dram_read_sectors], read.first_uses / sector_bytes + times(read_again, factor));
  const uint64_t kept_in_l2 =
      times(config.l2_bytes, 1.0 * written.distinct / std::max<uint64_t>(1, read.distinct + written.distinct));
  totals[Counter::dram_write_sectors] =
      beyond(written.first_uses, kept_in_l2) / sector_bytes + times(written_again, factor);
  if (result.distinct_bytes_written > 0) {
    result.distinct_atomic_bytes =
        times(result.distinct_atomic_bytes, 1.0 * written.distinct / result.distinct_bytes_written);
  }
  result.distinct_bytes_read = read.distinct;
  result.distinct_bytes_written = written.distinct;
}

}  // namespace wg::sim
