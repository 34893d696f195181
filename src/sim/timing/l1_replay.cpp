#include "sim/timing/l1_replay.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "sim/count/cache.h"

namespace wg::sim {
namespace {

// So many neighbouring lines share a slice of L2, and their atomics take turns.
constexpr uint64_t lines_in_one_slice = 4;

std::set<uint64_t> host_allocations(const LaunchResult& result) {
  std::set<uint64_t> addresses;
  for (const AllocationUse& use : result.memory) {
    if (is_host_memory(use.allocation)) addresses.insert(use.allocation.address);
  }
  return addresses;
}

// L1 writes through, and keeps what it wrote. Atomics and ordered loads bypass it.
struct L1Replay {
  L1Replay(LineSample& sample, const LaunchTraffic& traffic, const RequestOrder& order)
      : events(sample.finish()), seen(traffic.accesses.size()) {
    const uint64_t lines =
        std::min<uint64_t>(traffic.config.l1_bytes / line_bytes >> sample.shift(), 4 * events.size());
    std::map<uint32_t, Cache> caches;
    std::vector<bool> misses(events.size());
    const LineEvent* previous = nullptr;
    for (const uint32_t index : order.in_bursts(events)) {
      const LineEvent& event = events[index];
      const AccessPlan& access = traffic.accesses[event.access];
      const double requested = event.requested, sectors = sectors_in(event.sectors);
      ++seen[event.access];
      const LineEvent* before = std::exchange(previous, &event);
      if (access.kind == AccessKind::store) {
        const bool follows = before != nullptr && before->line == event.line && before->cache == event.cache &&
                             before->access < event.access &&
                             traffic.accesses[before->access].kind == AccessKind::store;
        following.add(event.access, follows ? requested : 0, requested);
        joining.add(event.access, requested - sectors, requested);
      }
      if (!access.uses_l1) continue;
      Cache::Line& line = caches.try_emplace(event.cache, lines).first->second.use(event.line);
      const uint32_t missing = sectors_in(event.sectors & ~line.present);
      hits.add(event.access, requested - missing, requested);
      line_misses.add(event.access, missing > 0 ? 1 : 0, requested / sectors);
      misses[index] = missing > 0;
      line.present |= event.sectors;
    }
    waits = order.waits(events, misses);
  }

  const std::vector<LineEvent>& events;
  std::vector<uint32_t> seen;  // The events of each access.
  Ratios hits{seen.size()};
  Ratios line_misses{seen.size()};
  Ratios waits{seen.size()};
  Ratios following{seen.size()};
  Ratios joining{seen.size()};
};

// The accesses that go to the host, and the slice that gets the most atomics.
void find_destinations(const std::vector<LineEvent>& events, const LaunchTraffic& traffic, CacheRates& rates) {
  const std::set<uint64_t> on_host = host_allocations(traffic.result);
  Ratios to_host(traffic.accesses.size());
  std::unordered_map<uint64_t, double> atomics;
  std::unordered_set<uint64_t> lines;
  Ratio busiest;
  for (const LineEvent& event : events) {
    const double requested = event.requested;
    to_host.add(event.access, on_host.contains(event.allocation) ? requested : 0, requested);
    if (!is_atomic(traffic.accesses[event.access])) continue;
    busiest = {std::max(busiest.part, atomics[event.line / lines_in_one_slice] += requested),
               busiest.whole + requested};
    lines.insert(event.line);
  }
  for_each_access(traffic, rates, [&](uint32_t access, SiteRates& site) { site.to_host = to_host.of(access, 0); });
  // The sample is of a few multiprocessors, and the others may have lines of their own.
  const double all_lines = std::ceil(1.0 * traffic.result.distinct_atomic_bytes / line_bytes);
  rates.busiest_line = busiest.value_or(0) * std::min(1.0, lines.size() / std::max(1.0, all_lines));
}

// As where every warp sets one flag. A small GPU has one multiprocessor in the sample, which then stands for all if it
// stores to as much of an allocation as they do together.
double share_of_busiest_stored_line(const std::vector<LineEvent>& events, const LaunchTraffic& traffic) {
  struct Stores {
    const LineEvent* first;
    double requests = 0;
    bool is_shared = false;
  };
  std::unordered_map<uint64_t, Stores> lines;
  std::map<uint64_t, int64_t> unseen_bytes;  // By allocation.
  for (const AllocationUse& use : traffic.result.memory) unseen_bytes[use.allocation.address] = use.bytes_written;
  Ratio busiest;
  for (const LineEvent& event : events) {
    if (traffic.accesses[event.access].kind != AccessKind::store) continue;
    const auto [entry, is_new] = lines.try_emplace(event.line, Stores{&event});
    const double requests = 1.0 * event.requested / sectors_in(event.sectors);
    entry->second.requests += requests;
    entry->second.is_shared |= event.cache != entry->second.first->cache;
    busiest.whole += requests;
    if (is_new) unseen_bytes[event.allocation] -= line_bytes;
  }
  const bool has_one = std::ranges::all_of(events, [](const LineEvent& event) { return event.cache == 0; });
  for (const auto& [number, line] : lines) {
    if (has_one ? unseen_bytes[line.first->allocation] <= 0 : line.is_shared)
      busiest.part = std::max(busiest.part, line.requests);
  }
  return busiest.value_or(0);
}

}  // namespace

void replay_l1(LineSample& first, LineSample& longer, const LaunchTraffic& traffic, const RequestOrder& order,
               CacheRates& rates) {
  // With fewer, an access's share of the sampled lines is a matter of chance.
  constexpr uint32_t enough_events = 32;
  const L1Replay start(first, traffic, order);
  const auto rest = first.is_cut_short() ? std::make_optional<L1Replay>(longer, traffic, order) : std::nullopt;
  find_destinations(start.events, traffic, rates);
  rates.busiest_stored_line = share_of_busiest_stored_line(start.events, traffic);
  const Ratios banks = order.in_busiest_banks(start.events);
  for_each_access(traffic, rates, [&](uint32_t access, SiteRates& site) {
    site.in_busiest_banks = banks.of(access, site.in_busiest_banks);
    if (!traffic.accesses[access].uses_l1) return;
    const bool is_known_later =
        rest && rest->seen[access] >= std::clamp<uint32_t>(start.seen[access], 1, enough_events);
    const L1Replay& replay = is_known_later ? *rest : start;
    site.follows_store = replay.following.of(access, 0);
    site.joins_store = replay.joining.of(access, 0);
    site.line_misses = replay.line_misses.of(access, 1);
    site.l1_hits = replay.hits.of(access, 0);
    site.l2_waits = replay.waits.of(access, 1);
  });
}

}  // namespace wg::sim
