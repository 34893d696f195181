#include "sim/timing/cache_replay.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>
#include <utility>

#include "gpu/rates.h"
#include "sim/count/cache.h"

namespace wg::sim {
namespace {

// Requests so few turns apart come at nearly the same time.
constexpr uint64_t longest_gap = 16;

struct Ratio {
  double part = 0;
  double whole = 0;

  void add(double to_part, double to_whole) { part += to_part, whole += to_whole; }
  double value_or(double otherwise) const { return whole > 0 ? part / whole : otherwise; }
};

// One ratio for each access. One that the sample never saw gets that of them all.
class Ratios {
 public:
  explicit Ratios(size_t accesses) : each_(accesses) {}

  void add(uint32_t access, double part, double whole) { each_[access].add(part, whole), all_.add(part, whole); }
  double of(uint32_t access, double otherwise) const { return each_[access].value_or(all_.value_or(otherwise)); }

 private:
  std::vector<Ratio> each_;
  Ratio all_;
};

// DRAM is read two sectors at a time.
uint32_t with_neighbours(uint32_t sectors) { return sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1; }

bool is_atomic(const AccessPlan& access) {
  return access.kind == AccessKind::atomic || access.kind == AccessKind::reduction;
}

std::set<uint64_t> host_allocations(const LaunchResult& result) {
  std::set<uint64_t> addresses;
  for (const AllocationUse& use : result.memory) {
    if (is_host_memory(use.allocation)) addresses.insert(use.allocation.address);
  }
  return addresses;
}

// A warp makes the requests of straight code in a burst, and does not wait for all other warps between them. So those
// for one line follow each other at once.
std::vector<const LineEvent*> in_bursts(const std::vector<LineEvent>& events) {
  constexpr uint32_t none = UINT32_MAX;
  const uint32_t shift = 32 - std::bit_width(2 * events.size() + 1);
  std::vector<uint32_t> latest(size_t{1} << (32 - shift), none), next(events.size(), none);
  std::vector<bool> follows(events.size());
  for (uint32_t index = 0; index < events.size(); ++index) {
    const LineEvent& event = events[index];
    const uint32_t hash = (event.line + (uint64_t{event.cache} << 48)) * 0xbf58476d1ce4e5b9 >> 32;
    const uint32_t earlier = std::exchange(latest[hash >> shift], index);
    if (earlier == none) continue;
    const LineEvent& before = events[earlier];
    follows[index] = before.line == event.line && before.cache == event.cache && before.access < event.access &&
                     event.turn - before.turn <= std::min<uint64_t>(event.access - before.access, longest_gap);
    if (follows[index]) next[earlier] = index;
  }
  std::vector<const LineEvent*> ordered;
  ordered.reserve(events.size());
  for (uint32_t first = 0; first < events.size(); ++first) {
    for (uint32_t index = follows[first] ? none : first; index != none; index = next[index])
      ordered.push_back(&events[index]);
  }
  return ordered;
}

// Calls `visit` with each access that made requests, and the rates of its site.
template <class Visit>
void for_each_access(const LaunchTraffic& traffic, CacheRates& rates, const Visit& visit) {
  for (uint32_t access = 0; access < traffic.accesses.size(); ++access) {
    const AccessPlan& plan = traffic.accesses[access];
    if (plan.counted && traffic.sectors[access] > 0) visit(access, rates.sites[plan.site]);
  }
}

// L1 writes through, and keeps what it wrote. Atomics and ordered loads bypass it.
void replay_l1(const std::vector<LineEvent>& events, const LaunchTraffic& traffic, CacheRates& rates) {
  const uint64_t lines = std::min<uint64_t>(traffic.config.l1_bytes / line_bytes, 4 * events.size());
  const std::set<uint64_t> on_host = host_allocations(traffic.result);
  std::map<uint32_t, Cache> caches;
  Ratios hits(traffic.accesses.size()), waits = hits, to_host = hits, merged = hits;
  const LineEvent* previous = nullptr;
  std::unordered_map<uint64_t, double> atomics;
  Ratio busiest;
  for (const LineEvent* next : in_bursts(events)) {
    const LineEvent& event = *next;
    const AccessPlan& access = traffic.accesses[event.access];
    const double requested = event.requested;
    to_host.add(event.access, on_host.contains(event.allocation) ? requested : 0, requested);
    if (is_atomic(access))
      busiest = {std::max(busiest.part, atomics[event.line] += requested), busiest.whole + requested};
    const LineEvent* before = std::exchange(previous, next);
    if (access.kind == AccessKind::store) {
      const bool merges = before != nullptr && before->line == event.line && before->cache == event.cache &&
                          before->access < event.access && traffic.accesses[before->access].kind == AccessKind::store;
      merged.add(event.access, merges ? requested : 0, requested);
    }
    if (!access.uses_l1) continue;

    Cache::Line& line = caches.try_emplace(event.cache, lines).first->second.use(event.line);
    const uint32_t missing = sectors_in(event.sectors & ~line.present);
    hits.add(event.access, requested - missing, requested);
    if (access.kind == AccessKind::load) waits.add(event.access, missing > 0 ? requested : 0, requested);
    line.present |= event.sectors;
  }
  for_each_access(traffic, rates, [&](uint32_t access, SiteRates& site) {
    site.to_host = to_host.of(access, 0);
    if (!traffic.accesses[access].uses_l1) return;
    site.follows_store = merged.of(access, 0);
    site.l1_hits = hits.of(access, 0);
    site.l2_waits = waits.of(access, 1);
  });
  // The sample is of a few multiprocessors, and the others may have lines of their own.
  const double all_lines = std::ceil(1.0 * traffic.result.distinct_atomic_bytes / line_bytes);
  rates.busiest_line = busiest.value_or(0) * std::min(1.0, atomics.size() / std::max(1.0, all_lines));
}

// L2 writes back, sooner than it must, and a write that misses reads nothing.
void replay_l2(LineSample& sample, const LaunchTraffic& traffic, CacheRates& rates) {
  const std::vector<LineEvent>& events = sample.finish();
  const uint64_t l2_bytes = traffic.config.l2_bytes;
  Cache cache(std::min<uint64_t>(l2_bytes / line_bytes >> sample.shift(), 4 * events.size()));
  const auto dirty_bytes = static_cast<uint64_t>(l2_bytes * gpu::dirty_share_of_l2(traffic.config.architecture));
  Cache dirty(std::min<uint64_t>(dirty_bytes / line_bytes >> sample.shift(), 4 * events.size()));
  struct Touched {
    uint8_t read = 0;
    uint8_t written = 0;
    uint64_t turn = 0;  // Of its last miss.
  };
  std::unordered_map<uint64_t, Touched> touched;
  Ratios waits(traffic.accesses.size());
  Ratio reads, writes, runs, warm_misses;
  for (const LineEvent* next : in_bursts(events)) {
    const LineEvent& event = *next;
    const AccessPlan& access = traffic.accesses[event.access];
    if (!access.counted) continue;
    Cache::Line& line = cache.use(event.line);
    Touched& before = touched[event.line];
    const double requested = event.requested;
    uint32_t fetched = 0;
    if (access.kind != AccessKind::store) {
      const uint32_t missing = with_neighbours(event.sectors & ~line.present) & ~line.present;
      fetched = sectors_in(missing);
      reads.add(fetched, sectors_in(event.sectors & ~before.read));
      runs.add(fetched, missing != 0 && (line.present == 0 || event.turn - before.turn > longest_gap) ? 1 : 0);
      if (missing != 0) before.turn = event.turn;
      waits.add(event.access, missing != 0 ? requested : 0, requested);
      line.present |= missing;
      before.read |= event.sectors;
    }
    if (access.kind != AccessKind::load) {
      line.present |= event.sectors;
      line.dirty |= event.sectors;
      dirty.use(event.line).dirty |= event.sectors;
      writes.whole += sectors_in(event.sectors & ~before.written);
      before.written |= event.sectors;
    }
    if (&event >= &events[events.size() / 2]) warm_misses.add(fetched, requested);
  }
  const Cache& cleaner = dirty.sectors_written_back > cache.sectors_written_back ? dirty : cache;
  writes.part = cleaner.sectors_written_back;
  rates.read_run = runs.value_or(line_sectors);
  rates.write_run = Ratio{writes.part, 1.0 * cleaner.lines_written_back}.value_or(line_sectors);
  rates.dram_reads = reads.value_or(1);
  rates.dram_writes = writes.value_or(0);

  const double read = 1.0 * traffic.result.distinct_bytes_read / sector_bytes,
               written = 1.0 * traffic.result.distinct_bytes_written / sector_bytes;
  double all = 0;
  for_each_access(traffic, rates, [&](uint32_t access, SiteRates& /*site*/) { all += traffic.sectors[access]; });
  for_each_access(traffic, rates, [&](uint32_t access, SiteRates& site) {
    if (traffic.accesses[access].kind == AccessKind::store) return;
    site.dram_waits = std::min(site.l2_waits, waits.of(access, read / all));
  });
  if (!sample.is_cut_short() || (read + written) * sector_bytes <= l2_bytes) return;
  // The rest of the launch is taken to miss as often as the second half of the sample did.
  if (read > 0) rates.dram_reads = std::max(rates.dram_reads, warm_misses.value_or(0) * all / read);
  if (written > 0) rates.dram_writes = std::max(rates.dram_writes, 1 - l2_bytes / (sector_bytes * written));
}

}  // namespace

bool is_host_memory(const Allocation& allocation) {
  return allocation.kind == MemoryKind::pinned || allocation.kind == MemoryKind::registered;
}

CacheRates replay(LineSample& l1, LineSample& l2, const LaunchTraffic& traffic) {
  CacheRates rates;
  replay_l1(l1.finish(), traffic, rates);
  replay_l2(l2, traffic, rates);
  return rates;
}

CounterValues counts_at(const CacheRates& rates, const LaunchTraffic& traffic) {
  double hits = 0, reads = 0, writes = 0, atomics = 0, host_reads = 0, host_writes = 0;
  for (uint32_t access = 0; access < traffic.accesses.size(); ++access) {
    const AccessPlan& plan = traffic.accesses[access];
    if (!plan.counted) continue;
    const auto known = rates.sites.find(plan.site);
    const SiteRates site = known == rates.sites.end() ? SiteRates() : known->second;
    const double sectors = traffic.sectors[access], missed = sectors * (1 - site.l1_hits);
    hits += sectors - missed;
    (plan.kind == AccessKind::load ? reads : writes) += plan.kind == AccessKind::load ? missed : sectors;
    if (is_atomic(plan)) atomics += sectors;
    if (plan.kind != AccessKind::store) host_reads += missed * site.to_host;
    if (plan.kind != AccessKind::load) host_writes += sectors * site.to_host;
  }
  // Whatever was read and never written came from L2 at least once.
  const LaunchResult& result = traffic.result;
  const double cold = (1.0 * result.distinct_bytes_read - result.distinct_bytes_written) / sector_bytes;
  const double shortfall = std::clamp(cold - reads, 0.0, hits);
  double read_on_device = 0, written_on_device = 0;
  for (const AllocationUse& use : result.memory) {
    if (is_host_memory(use.allocation)) continue;
    read_on_device += 1.0 * use.bytes_read / sector_bytes;
    written_on_device += 1.0 * use.bytes_written / sector_bytes;
  }

  using enum Counter;
  CounterValues counts;
  counts[l1_hit_sectors] = std::llround(hits - shortfall);
  counts[l2_read_sectors] = std::llround(reads + shortfall);
  counts[l2_write_sectors] = std::llround(writes);
  counts[dram_read_sectors] = std::llround(rates.dram_reads * read_on_device);
  counts[dram_write_sectors] = std::llround(rates.dram_writes * written_on_device);
  counts[host_read_sectors] = std::llround(host_reads);
  counts[host_write_sectors] = std::llround(host_writes);
  counts[busiest_line_sectors] = std::llround(rates.busiest_line * atomics);
  return counts;
}

}  // namespace wg::sim
