// What the caches made of a launch's traffic, as shares of exact counts. They stand for a later launch that is alike.
#pragma once

#include <cstdint>
#include <map>

namespace wg::sim {

struct SiteRates {
  double l1_hits = 0;      // Of its sectors.
  double line_misses = 1;  // Of its lines, those that L1 lacks any sector of.
  // Of its requests, those that wait for L2, and for DRAM. So does one that hits a line which is still on its way.
  double l2_waits = 1;
  double dram_waits = 0;
  double follows_store = 0;  // Of a store's sectors, those whose line the warp has just stored to.
  double joins_store = 0;    // And those that another warp of the multiprocessor stores to at the same time.
  double to_host = 0;        // Of its sectors, those in the host's memory.
  // Of a request's sectors, those at the same place in their lines, which L1 keeps in the same banks.
  double in_busiest_banks = 0.25;

  friend bool operator==(const SiteRates&, const SiteRates&) = default;
};

struct CacheRates {
  std::map<uint32_t, SiteRates> sites;  // By position in the Program, for each that made global requests.
  double dram_reads = 1;                // For each distinct sector that is read.
  double dram_writes = 1;               // And written.
  double read_run = 4;                  // The sectors of a line that one read of DRAM brings.
  double write_run = 4;                 // And that one write takes there.
  double busiest_line = 0;         // Of the sectors of atomics, those in the busiest run of lines that share a slice.
  double busiest_stored_line = 0;  // Of stores' requests, those for the busiest line that multiprocessors share.

  friend bool operator==(const CacheRates&, const CacheRates&) = default;
};

}  // namespace wg::sim
