// What one worker remembers from request to request, so as not to look it up or work it out again.
#pragma once

#include <forward_list>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "sim/count/footprint.h"
#include "sim/count/request_queue.h"
#include "sim/exec/pattern.h"

namespace wg::sim {

// The patterns of one group of accesses.
struct KnownPatterns {
  static constexpr size_t most = 64;

  // From one block or one pass of a loop to the next, a warp tends to step through memory evenly, but too slowly for
  // the processor to see it.
  [[gnu::always_inline]] void prefetch_later(uint32_t warp, const std::byte* origin, const GroupTraffic& traffic) {
    const auto now = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(origin));
    const auto step = static_cast<int32_t>(now - std::exchange(last_addresses[warp], now));
    if (step > -64 && step < 64) return;
    const int64_t steps_ahead = step > 0 && step <= 256 ? 8 : 2;
    const std::byte* later = origin - now % line_bytes + steps_ahead * step;
    for (const int64_t line : traffic.host_lines) __builtin_prefetch(later + line);
  }

  uint32_t count = 0;
  uint32_t misses = 0;  // Requests in a row that had none.
  std::array<uint32_t, most> hashes{};
  std::array<Pattern*, most> patterns{};
  std::array<uint32_t, most> sightings{};  // Hashes of others, each in the place that its top bits give.

  PerLane<uint32_t> last_addresses{};  // Of each warp: the low half, for prefetching.
  LaneOffsets spare_offsets;           // Of a request that has no pattern.
  PerLane<uint64_t> addresses;         // Of one that is unplaced.
  std::unique_ptr<RequestQueue> queue;
  AccessGroup lone;  // For an instruction that calls `locate`.
};

// For one memory instruction, or one group of them. A cache line each, so that two threads never write the same one.
struct alignas(64) AccessCache {
  TrackedRange allocation;  // The one that it used last. A request inside it needs no other bounds check.
  const Pattern* last = &no_pattern;
  std::unique_ptr<KnownPatterns> known;
};

// Those of one worker, for one Program.
class AccessCaches {
 public:
  explicit AccessCaches(size_t accesses) : caches_(accesses) {}

  AccessCache* data() { return caches_.data(); }
  size_t bytes() const {
    return bytes_ + caches_.size() * (sizeof(AccessCache) + sizeof(KnownPatterns) + sizeof(RequestQueue));
  }

  // These two give null once they hold too much.
  Pattern* learn(KnownPatterns& known, uint32_t hash, const AccessGroup& group, Mask lanes);
  GroupTraffic* traffic_of(Pattern& pattern, const AccessGroup& group, uint32_t place_in_line);

  // Adds the requests that have only been tallied so far.
  void settle(LaunchSums& sums);

 private:
  friend class SpareAccessCaches;

  static constexpr size_t most_bytes = 4 << 20;

  std::vector<AccessCache> caches_;
  std::vector<std::unique_ptr<Pattern>> patterns_;
  std::forward_list<GroupTraffic> traffic_;
  size_t bytes_ = 0;
};

// Patterns hold for any launch of a Program, so a worker leaves its own for the next. Thread-safe.
class SpareAccessCaches {
 public:
  AccessCaches take(size_t accesses);
  void keep(AccessCaches caches);

 private:
  std::mutex mutex_;
  std::optional<AccessCaches> kept_;
};

class AllocationCache {
 public:
  explicit AllocationCache(const DeviceMemory& memory) : memory_(memory) {}

  // The allocation that holds `address`, or null. One that has been found before takes no lock.
  const Allocation* find(uint64_t address) {
    const auto known = known_.lower_bound(address);
    if (known != known_.end() && known->second.holds(address, 1)) return &known->second;
    const std::optional<Allocation> found = memory_.find(address);
    return found ? &(known_[found->address] = *found) : nullptr;
  }

 private:
  const DeviceMemory& memory_;
  std::map<uint64_t, Allocation, std::greater<>> known_;
};

}  // namespace wg::sim
