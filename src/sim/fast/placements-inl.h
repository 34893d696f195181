// Checks, counts and places a group's requests, whatever their pattern, and learns the patterns that come again.

namespace wg::sim::HWY_NAMESPACE {

struct PlacementJob {
  Warp& warp;
  const AccessGroup& group;
  uint32_t counter;
  Mask lanes;
  Placement& placement;
  bool learns_at_once = false;

  AccessCache& cache() const { return warp.access_caches[counter]; }
};

HWY_INLINE KnownPatterns& known_patterns(AccessCache& cache) {
  if (HWY_UNLIKELY(!cache.known)) cache.known = std::make_unique<KnownPatterns>();
  return *cache.known;
}

HWY_INLINE void put_placement(Placement& placement, std::byte* origin, const Pattern& pattern) {
  placement.layout = pattern.layout;
  placement.origin = origin;
  placement.offsets = &pattern.offsets;
  put_vector(placement.starts.data(), 0,
             vector_at<S64>(pattern.starts.data(), 0) + splat<S64>(reinterpret_cast<int64_t>(origin)));
}

HWY_INLINE uint32_t hash_of(const PerLane<int32_t>& offsets, Mask lanes) {
  U32 sum = splat<U32>(0);
  WG_FOR_EACH_VECTOR(i, U32) sum = sum + vector_at<U32>(offsets.data(), i) * vector_at<U32>(lane_factors.data(), i);
  const uint32_t hash = hn::GetLane(hn::SumOfLanes(Tag<uint32_t>(), sum)) ^ lanes * 0x2c1b3c6d;
  return (hash ^ hash >> 15) * 0x9e3779b9;
}

// Where addresses come from data, looking for a pattern only now and then is enough.
constexpr uint32_t misses_to_give_up = 64;
HWY_INLINE bool looks_for_pattern(const KnownPatterns& known) {
  constexpr uint32_t tries = 8, period = 256;
  return known.misses < misses_to_give_up || known.misses % period < tries;
}

// That of the spare offsets. Null unless they have been seen before.
HWY_INLINE Pattern* find_pattern(const PlacementJob& job, KnownPatterns& known) {
  const PerLane<int32_t>& offsets = known.spare_offsets.bytes;
  const uint32_t hash = hash_of(offsets, job.lanes);
  for (uint32_t i = 0; i * lanes_in<U32> < known.count; ++i) {
    for (const uint32_t place : Lanes(lanes_at<U32>(vector_at<U32>(known.hashes.data(), i) == splat<U32>(hash), 0))) {
      const uint32_t index = i * lanes_in<U32> + place;
      Pattern* pattern = index < known.count ? known.patterns[index] : nullptr;
      if (pattern && pattern->lanes == job.lanes &&
          follows(offsets.data(), 0, pattern->offsets.bytes.data(), all_lanes))
        return pattern;
    }
  }
  const bool is_familiar = std::exchange(known.sightings[uint64_t{hash} * KnownPatterns::most >> 32], hash) == hash;
  if (!is_familiar && !job.learns_at_once) return nullptr;
  return job.warp.block->worker.access_caches.learn(known, hash, job.group, job.lanes);
}

// Where the mask depends on the data, no pattern comes again, but the active lanes are often consecutive. Gives how far
// before the origin lane 0 would be.
HWY_INLINE std::optional<int32_t> lead_of_consecutive(const PlacementJob& job, const LaneOffsets& offsets) {
  const uint32_t first = first_lane(job.lanes), last = std::bit_width(job.lanes) - 1;
  if (offsets.bytes[last] - offsets.bytes[first] != static_cast<int32_t>((last - first) * job.group.bytes))
    return std::nullopt;
  PerLane<int32_t> steps;
  WG_FOR_EACH_VECTOR(i, S32)
  put_vector(steps.data(), i, hn::Iota(Tag<int32_t>(), i * lanes_in<S32>) * splat<S32>(job.group.bytes));
  const auto lead = static_cast<int32_t>(first * job.group.bytes) - offsets.bytes[first];
  if (!follows(offsets.bytes.data(), -lead, steps.data(), job.lanes)) return std::nullopt;
  return lead;
}

// Rows of any length and alignment have more patterns than the host's caches hold, and are quick to count without.
HWY_INLINE bool is_ragged_row(const PlacementJob& job, const KnownPatterns& known) {
  constexpr uint32_t many_patterns = 8;
  return known.count >= many_patterns && job.lanes != all_lanes && job.group.space == ptx::Space::global &&
         lead_of_consecutive(job, known.spare_offsets);
}

HWY_INLINE void put_placement(const PlacementJob& job, std::byte* origin, std::optional<int32_t> lead) {
  Placement& placement = job.placement;
  placement.layout = lead ? LaneLayout::consecutive : LaneLayout::scattered;
  placement.origin = origin;
  placement.offsets = &job.cache().known->spare_offsets;
  for (uint32_t chunk = 0; lead && chunk < chunks; ++chunk)
    placement.starts[chunk] = origin - *lead + chunk * chunk_lanes * job.group.bytes;
}

// A warp's steps are uneven here, but the rows of a block's warps tend to follow each other.
HWY_INLINE void prefetch_ahead(const std::byte* place) {
  for (ptrdiff_t ahead = 1024; ahead < 1280; ahead += 64) __builtin_prefetch(place + ahead);
}

// The loads can then overlap with the counting. Lanes that are close together are likely to be in the host's caches.
HWY_INLINE void prefetch_lanes(const std::byte* origin, const LaneOffsets& offsets, Mask lanes) {
  constexpr int32_t cached_bytes = 256 << 10;
  if (std::abs(offsets.bytes[first_lane(lanes)] - offsets.bytes[std::bit_width(lanes) - 1]) <= cached_bytes) {
    prefetch_ahead(origin + offsets.bytes[std::bit_width(lanes) - 1]);
    return;
  }
  HWY_UNROLL(8)
  for (const int32_t offset : offsets.bytes) __builtin_prefetch(origin + offset);
}

// In this and the next, a request with no pattern has the spare offsets. Shared memory's margins have room for padding.
HWY_INLINE bool place_in_shared(const PlacementJob& job, Extent extent, Pattern* pattern) {
  const auto& [warp, group, counter, lanes, placement, learns_at_once] = job;
  if (extent.lowest > warp.shared_bytes || extent.lowest + extent.highest_offset + group.span > warp.shared_bytes)
    return false;
  const uint32_t place_in_word = extent.lowest % bank_bytes;
  BankTraffic banks;
  if (pattern) {
    BankTraffic& kept = pattern->banks[place_in_word];
    if (kept.wavefronts == 0) kept = count_shared(pattern->offsets.bytes, place_in_word, lanes, group, warp.counters);
    banks = kept;
    put_placement(placement, warp.shared + extent.lowest, *pattern);
  } else {
    const LaneOffsets& offsets = job.cache().known->spare_offsets;
    const std::optional<int32_t> lead = lead_of_consecutive(job, offsets);
    banks = lead && group.bytes == bank_bytes ? BankTraffic{1}
                                              : count_shared(offsets.bytes, place_in_word, lanes, group, warp.counters);
    put_placement(job, warp.shared + extent.lowest, lead);
  }
  placement.is_shared = true;
  placement.further_wavefronts = banks.wavefronts - 1;
  placement.conflicts = banks.conflicts;
  placement.lanes = pattern ? lanes : 0;
  warp.counters.on_shared(counter, banks);
  return true;
}

HWY_INLINE bool place_in_global(const PlacementJob& job, Extent extent, Pattern* pattern) {
  const auto& [warp, group, counter, lanes, placement, learns_at_once] = job;
  const uint64_t lowest = extent.lowest;
  TrackedRange& range = job.cache().allocation;
  if (!range.holds(lowest, 1) && !track_allocation(warp, lowest, group.kind, range)) return false;
  if (!range.holds(lowest, uint64_t{extent.highest_offset} + group.span)) return false;

  std::byte* origin = range.pointer_to(lowest);
  const LaneOffsets& offsets = pattern ? pattern->offsets : job.cache().known->spare_offsets;
  if (pattern) {
    put_placement(placement, origin, *pattern);
    if (!range.holds(lowest + pattern->padded_begin, pattern->padded_size)) placement.layout = LaneLayout::scattered;
  } else {
    const std::optional<int32_t> lead = lead_of_consecutive(job, offsets);
    const bool has_room = lead && range.holds(lowest - *lead, (warp_size - 1) * group.bytes + group.span);
    put_placement(job, origin, has_room ? lead : std::nullopt);
    if (!lead) prefetch_lanes(origin, offsets, lanes);
  }
  placement.is_shared = false;
  if (placement.layout == LaneLayout::consecutive) prefetch_ahead(origin);
  if (warp.counters.is_repeat() && !pattern) return true;
  if (!pattern && placement.layout == LaneLayout::consecutive && group.bytes <= 16) {
    count_consecutive(warp.counters, group, range, range.address_of(placement.starts[0]), lanes);
    return true;
  }
  AccessCaches& caches = warp.block->worker.access_caches;
  if (GroupTraffic* traffic = pattern ? caches.traffic_of(*pattern, group, lowest % line_bytes) : nullptr) {
    if (!try_count_group(warp.counters, range, lowest, *traffic)) warp.counters.on_group(range, lowest, *traffic);
    return true;
  }
  queue_global(warp.counters, queue_of(*job.cache().known), group, range, lowest, offsets.bytes);
  return true;
}

// Where patterns have not come again, for a request in shared memory or in the allocation that was used last. False,
// with nothing counted, for any other.
template <class Addresses>
HWY_INLINE bool place_without_pattern(const PlacementJob& job, const Addresses& addresses) {
  constexpr bool is_shared = std::is_same_v<Addresses, SharedAddresses>;
  AccessCache& cache = job.cache();
  const Extent extent =
      take_offsets_in(is_shared ? 0 : cache.allocation.begin, is_shared ? job.warp.shared_bytes : cache.allocation.size,
                      addresses, job.lanes, job.group, cache.known->spare_offsets.bytes);
  if (extent.lowest == nowhere) return false;
  ++cache.known->misses;
  job.placement.cache = &cache;
  if (!is_shared) return place_in_global(job, extent, nullptr);
  if (job.group.bytes > bank_bytes) return place_in_shared(job, extent, nullptr);
  const LaneOffsets& offsets = cache.known->spare_offsets;
  put_placement(job, job.warp.shared, lead_of_consecutive(job, offsets));
  job.placement.is_shared = true;
  if (!job.warp.counters.is_repeat())
    queue_shared(job.warp.counters, queue_of(*cache.known), job.group, job.counter, offsets.bytes, job.lanes);
  return true;
}

// False, with nothing counted, if the plain path must take over.
template <class Addresses>
HWY_NOINLINE bool place(const PlacementJob& job, const Addresses& addresses) {
  const AccessGroup& group = job.group;
  AccessCache& cache = job.cache();
  KnownPatterns& known = known_patterns(cache);
  job.placement.cache = &cache;
  // Only no_pattern is constant, and that has no lanes.
  auto* pattern = const_cast<Pattern*>(cache.last);
  Extent extent{pattern->lanes == job.lanes ? lowest_if_followed(addresses, *pattern, job.lanes) : nowhere,
                pattern->size - group.span};
  if (extent.lowest == nowhere || (extent.lowest & (group.bytes - 1)) != 0) {
    extent = take_offsets(addresses, job.lanes, group.bytes, group.unit, known.spare_offsets.bytes);
    if (extent.lowest == nowhere) return false;
    pattern = looks_for_pattern(known) && !is_ragged_row(job, known) ? find_pattern(job, known) : nullptr;
    known.misses = pattern ? 0 : known.misses + 1;
    if (pattern || known.misses >= misses_to_give_up) cache.last = pattern ? pattern : &no_pattern;
  }
  if (group.space == ptx::Space::shared) return place_in_shared(job, extent, pattern);
  if (group.space != ptx::Space::generic || extent.lowest < shared_window) return place_in_global(job, extent, pattern);
  return place_in_shared(job, {extent.lowest - shared_window, extent.highest_offset}, pattern);
}

// For an access that is in no group.
template <class Addresses>
HWY_INLINE bool place_alone(Warp& warp, const Request& request, const Addresses& addresses, Placement& placement) {
  AccessCache& cache = warp.access_caches[request.counter];
  KnownPatterns& known = known_patterns(cache);
  AccessGroup& lone = known.lone;
  // One instruction may read textures with texels of different sizes, or matrices with different pitches.
  if (lone.bytes != request.bytes || lone.space != request.space || lone.kind != request.kind ||
      !std::ranges::equal(std::span(lone.members).subspan(1), request.repeats, {}, &AccessGroup::Member::offset)) {
    if (known.queue) known.queue->flush(warp.counters);
    lone = {request.space, request.kind, request.bytes};
    lone.members = {{request.counter}};
    for (const uint32_t distance : request.repeats)
      lone.members.push_back({request.counter, distance, static_cast<uint32_t>(lone.members.size())});
    lone.span = lone.members.back().offset + lone.bytes;
    known.count = 0;
    cache.last = &no_pattern;
  }
  return place({warp, lone, request.counter, request.lanes, placement}, addresses);
}

// For the instructions that have no fast path of their own: textures, matrices and copies.
inline bool locate_by_pattern(Warp& warp, const Request& request, Targets& targets) {
  using enum ptx::Space;
  Placement placement;
  if (request.lanes == 0 || (request.space != shared && request.space != global && request.space != generic) ||
      !place_alone(warp, request, Pointers{request.addresses.data(), 0}, placement)) {
    return false;
  }
  if (!placement.is_shared) targets.global = request.lanes;
  for (size_t made = 0; made <= request.repeats.size(); ++made) {
    if (!placement.is_shared)
      warp.counters.take_turn();
    else if (made > 0)
      warp.counters.on_shared(request.counter, {placement.further_wavefronts + 1U, placement.conflicts});
  }
  WG_FOR_EACH_VECTOR(i, S64) {
    put_vector(targets.pointers.data(), i,
               splat<S64>(reinterpret_cast<int64_t>(placement.origin)) +
                   promote<S64>(vector_at<Narrow<int32_t>>(placement.offsets->bytes.data(), i)));
  }
  return true;
}

}  // namespace wg::sim::HWY_NAMESPACE
