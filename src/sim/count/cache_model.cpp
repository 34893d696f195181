#include "sim/count/cache_model.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "sim/count/cache.h"

namespace wg::sim {

// What the caches made of a launch's traffic: each of their counters, over the exact count that it goes with.
struct CacheRates {
  double l1_hits = 0;
  double l2_reads = 1;
  double dram_reads = 1;
  double dram_writes = 1;
};

namespace {

constexpr size_t most_events = 1 << 14;
constexpr uint32_t multiprocessors_per_l1_sampled = 48;
constexpr uint32_t first_l2_shift = 6;
constexpr uint64_t fewest_l2_lines = 64;

bool feeds_l1(uint32_t multiprocessor) { return multiprocessor % multiprocessors_per_l1_sampled == 0; }

uint32_t last_l2_shift(uint64_t l2_bytes) {
  return std::max<int>(std::bit_width(l2_bytes / line_bytes / fewest_l2_lines), 1) - 1;
}

struct Ratio {
  uint64_t part = 0;
  uint64_t whole = 0;

  uint64_t of(uint64_t total) const { return std::llround(static_cast<double>(total) * part / whole); }
};

// DRAM is read two sectors at a time.
uint32_t with_neighbours(uint32_t sectors) { return sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1; }

}  // namespace

CacheModel::CacheModel(const LaunchConfig& config)
    : config_(config),
      l1_(0, 0, most_events),
      l2_(std::min(first_l2_shift, last_l2_shift(config.l2_bytes)), last_l2_shift(config.l2_bytes), most_events) {}

SmSlot CacheModel::slot_of(uint64_t block) const {
  const uint32_t wave_blocks = std::max(config_.resident_blocks, 1u);
  const uint64_t turn = std::min<uint64_t>(block / wave_blocks, INT32_MAX) << 32;
  const uint32_t multiprocessor = static_cast<uint32_t>(block % wave_blocks) % config_.multiprocessors;
  return {turn, multiprocessor, highest_hash(turn, multiprocessor)};
}

uint32_t CacheModel::highest_hash(uint64_t turn, uint32_t multiprocessor) const {
  if (config_.cache_rates) return 0;
  return std::max(feeds_l1(multiprocessor) ? l1_.highest_hash(turn) : 0, l2_.highest_hash(turn));
}

void CacheModel::add(SmSlot& slot, uint32_t turns_ahead, uint32_t access, uint64_t allocation, LineUse use) {
  LineEvent event{slot.turn + turns_ahead, 0, access, allocation, use.line, use.sectors, sectors_in(use.sectors)};
  l2_.add(event);
  event.cache = slot.multiprocessor;
  if (feeds_l1(slot.multiprocessor)) l1_.add(event);
  slot.highest_hash = highest_hash(slot.turn, slot.multiprocessor);
}

void CacheModel::settle() {
  l1_.thin();
  l2_.thin();
}

void CacheModel::merge(const CacheModel& other) {
  l1_.merge(other.l1_);
  l2_.merge(other.l2_);
}

void CacheModel::estimate(std::span<const AccessPlan> accesses, std::span<const uint64_t> sectors,
                          LaunchResult& result) {
  uint64_t loaded = 0, written = 0;
  for (size_t i = 0; i < accesses.size(); ++i) {
    if (accesses[i].counted) (accesses[i].kind == AccessKind::load ? loaded : written) += sectors[i];
  }
  result.totals[Counter::l2_write_sectors] = written;
  if (!config_.cache_rates) {
    estimate_l1(accesses, sectors, result);
    estimate_l2(accesses, result);
  }
  CacheRates rates = config_.cache_rates ? *config_.cache_rates : CacheRates();
  const auto settle_rate = [&](Counter counter, double& rate, uint64_t exact) {
    if (config_.cache_rates) {
      result.totals[counter] = std::llround(rate * exact);
    } else if (exact > 0) {
      rate = static_cast<double>(result.totals[counter]) / exact;
    }
  };
  settle_rate(Counter::l1_hit_sectors, rates.l1_hits, loaded + written);
  settle_rate(Counter::l2_read_sectors, rates.l2_reads, loaded);
  settle_rate(Counter::dram_read_sectors, rates.dram_reads, result.distinct_bytes_read / sector_bytes);
  settle_rate(Counter::dram_write_sectors, rates.dram_writes, result.distinct_bytes_written / sector_bytes);
  result.cache_rates = std::make_shared<CacheRates>(rates);
}

// L1 writes through, and keeps what it wrote. Atomics and ordered loads bypass it.
void CacheModel::estimate_l1(std::span<const AccessPlan> accesses, std::span<const uint64_t> sectors,
                             LaunchResult& result) {
  const std::vector<LineEvent>& events = l1_.finish();
  const uint64_t lines = std::min<uint64_t>(config_.l1_bytes / line_bytes, 4 * events.size());
  std::map<uint32_t, Cache> caches;
  std::vector<Ratio> hits(accesses.size());
  Ratio all_hits;
  for (const LineEvent& event : events) {
    if (!accesses[event.access].uses_l1) continue;

    Cache::Line& line = caches.try_emplace(event.cache, lines).first->second.use(event.line);
    for (Ratio* ratio : {&hits[event.access], &all_hits}) {
      ratio->part += event.requested - sectors_in(event.sectors & ~line.present);
      ratio->whole += event.requested;
    }
    line.present |= event.sectors;
  }

  CounterValues& totals = result.totals;
  for (size_t i = 0; i < accesses.size(); ++i) {
    const AccessPlan& access = accesses[i];
    if (!access.counted) continue;
    const Ratio ratio = hits[i].whole > 0 || access.kind != AccessKind::load ? hits[i] : all_hits;
    const uint64_t hit = access.uses_l1 && ratio.whole > 0 ? ratio.of(sectors[i]) : 0;
    totals[Counter::l1_hit_sectors] += hit;
    if (access.kind == AccessKind::load) totals[Counter::l2_read_sectors] += sectors[i] - hit;
  }
  // Whatever was read and never written came from L2 at least once.
  const uint64_t cold =
      (result.distinct_bytes_read - std::min(result.distinct_bytes_read, result.distinct_bytes_written)) / sector_bytes;
  const uint64_t shortfall =
      std::min(cold - std::min(cold, totals[Counter::l2_read_sectors]), totals[Counter::l1_hit_sectors]);
  totals[Counter::l2_read_sectors] += shortfall;
  totals[Counter::l1_hit_sectors] -= shortfall;
}

// L2 writes back, and a write that misses reads nothing.
void CacheModel::estimate_l2(std::span<const AccessPlan> accesses, LaunchResult& result) {
  const std::vector<LineEvent>& events = l2_.finish();
  Cache cache(std::min<uint64_t>(config_.l2_bytes / line_bytes >> l2_.shift(), 4 * events.size()));
  struct Touched {
    uint8_t read = 0;
    uint8_t written = 0;
  };
  std::unordered_map<uint64_t, Touched> touched;
  uint64_t fetched = 0, distinct_read = 0, distinct_written = 0;
  Ratio warm_misses;
  for (const LineEvent& event : events) {
    const AccessPlan& access = accesses[event.access];
    if (!access.counted) continue;
    Cache::Line& line = cache.use(event.line);
    Touched& before = touched[event.line];
    const bool warm = &event >= &events[events.size() / 2];
    if (warm) warm_misses.whole += event.requested;
    if (access.kind != AccessKind::store) {
      const uint32_t missing = with_neighbours(event.sectors & ~line.present) & ~line.present;
      fetched += sectors_in(missing);
      if (warm) warm_misses.part += sectors_in(missing);
      line.present |= missing;
      distinct_read += sectors_in(event.sectors & ~before.read);
      before.read |= event.sectors;
    }
    if (access.kind != AccessKind::load) {
      line.present |= event.sectors;
      line.dirty |= event.sectors;
      distinct_written += sectors_in(event.sectors & ~before.written);
      before.written |= event.sectors;
    }
  }

  CounterValues& totals = result.totals;
  const uint64_t read = result.distinct_bytes_read / sector_bytes,
                 written = result.distinct_bytes_written / sector_bytes;
  uint64_t& reads = totals[Counter::dram_read_sectors] =
      distinct_read == 0 ? read : Ratio{fetched, distinct_read}.of(read);
  uint64_t& writes = totals[Counter::dram_write_sectors] =
      distinct_written == 0 ? 0 : Ratio{cache.sectors_written_back, distinct_written}.of(written);
  if (!l2_.is_cut_short() || warm_misses.whole == 0 || (read + written) * sector_bytes <= config_.l2_bytes) return;
  // The rest of the launch is taken to miss as often as the second half of the sample did.
  const uint64_t all =
      totals[Counter::l2_read_sectors] + totals[Counter::l2_write_sectors] + totals[Counter::l1_hit_sectors];
  reads = std::max(reads, warm_misses.of(all));
  writes = std::max(writes, written - std::min(written, config_.l2_bytes / sector_bytes));
}

}  // namespace wg::sim
