#include "sim/exec/access_cache.h"

#include <utility>

#include "sim/count/launch_sums.h"

namespace wg::sim {

Pattern* AccessCaches::learn(KnownPatterns& known, uint32_t hash, const AccessGroup& group, Mask lanes) {
  if (bytes_ > most_bytes || known.count == KnownPatterns::most) return nullptr;
  bytes_ += sizeof(Pattern);
  Pattern* pattern = patterns_.emplace_back(std::make_unique<Pattern>(group, lanes, known.spare_offsets.bytes)).get();
  known.hashes[known.count] = hash;
  return known.patterns[known.count++] = pattern;
}

GroupTraffic* AccessCaches::traffic_of(Pattern& pattern, const AccessGroup& group, uint32_t place_in_line) {
  constexpr size_t many_runs = 4;
  GroupTraffic*& traffic = pattern.traffic[place_in_line];
  if (traffic || bytes_ > most_bytes) return traffic;
  GroupTraffic made;
  for (const auto [access, offset, turn] : group.members)
    made.add(access, turn, place_in_line + offset, pattern.offsets.bytes, pattern.lanes, group.bytes);
  made.finish();
  if (made.runs.size() >= many_runs) made.touched_at.resize(1 << GroupTraffic::touched_bits);
  traffic = &traffic_.emplace_front(std::move(made));
  bytes_ += traffic->bytes();
  return traffic;
}

void AccessCaches::settle(LaunchSums& sums) {
  Counters counters(sums);
  for (const AccessCache& cache : caches_) {
    if (cache.known && cache.known->queue) cache.known->queue->flush(counters);
  }
  for (GroupTraffic& traffic : traffic_) {
    if (traffic.times > 0) sums.add_requests(traffic, traffic.take_times());
  }
}

AccessCaches SpareAccessCaches::take(size_t accesses) {
  const std::lock_guard lock(mutex_);
  return kept_ ? *std::exchange(kept_, std::nullopt) : AccessCaches(accesses);
}

void SpareAccessCaches::keep(AccessCaches caches) {
  // A program may have thousands of kernels, and a later launch of this one may have other patterns.
  if (caches.bytes_ > AccessCaches::most_bytes / 16) return;
  for (AccessCache& cache : caches.caches_) {
    cache.allocation = {};
    if (cache.known) cache.known->queue.reset();
    if (cache.known && cache.known->count == KnownPatterns::most) return;
  }
  for (GroupTraffic& traffic : caches.traffic_) traffic.take_times();
  const std::lock_guard lock(mutex_);
  kept_ = std::move(caches);
}

}  // namespace wg::sim
