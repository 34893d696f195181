// Counts the requests of a RequestQueue. Each lane of a vector is one request, so sorting their 32 addresses takes no
// more than minima and maxima, and the counts then come from comparing neighbours.

namespace wg::sim::HWY_NAMESPACE {

static_assert(RequestQueue::most == lanes_in<U32>);
using Columns = std::array<U32, warp_size>;

// Highway has no transposition.
HWY_INLINE void transpose(const RequestQueue& queue, Columns& columns) {
  HWY_UNROLL(8)
  for (uint32_t first = 0; first < warp_size; first += 4) {
    const auto pair = [&](uint32_t row) HWY_ATTR {
      return U32{_mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(&queue.rows[row + 4][first]),
                                     reinterpret_cast<const __m128i*>(&queue.rows[row][first]))};
    };
    const Tag<uint32_t> words;
    const U32 rows[] = {pair(0), pair(1), pair(2), pair(3)};
    const U32 low_02 = hn::InterleaveLower(words, rows[0], rows[2]),
              high_02 = hn::InterleaveUpper(words, rows[0], rows[2]),
              low_13 = hn::InterleaveLower(words, rows[1], rows[3]),
              high_13 = hn::InterleaveUpper(words, rows[1], rows[3]);
    columns[first] = hn::InterleaveLower(words, low_02, low_13);
    columns[first + 1] = hn::InterleaveUpper(words, low_02, low_13);
    columns[first + 2] = hn::InterleaveLower(words, high_02, high_13);
    columns[first + 3] = hn::InterleaveUpper(words, high_02, high_13);
  }
}

HWY_INLINE void put_in_order(U32& low, U32& high) {
  const U32 least = hn::Min(low, high);
  high = hn::Max(low, high);
  low = least;
}

// Batcher's odd-even merge, of `count` columns that are `step` apart and whose two halves are sorted.
template <uint32_t count, uint32_t step>
HWY_INLINE void merge_columns(U32* first) {
  if constexpr (count == 2) {
    put_in_order(first[0], first[step]);
  } else {
    merge_columns<count / 2, 2 * step>(first);
    merge_columns<count / 2, 2 * step>(first + step);
    HWY_UNROLL(16)
    for (size_t i = 1; i + 1 < count; i += 2) put_in_order(first[i * step], first[(i + 1) * step]);
  }
}

template <uint32_t count>
HWY_INLINE void sort_columns(U32* first) {
  if constexpr (count > 1) {
    sort_columns<count / 2>(first);
    sort_columns<count / 2>(first + count / 2);
    merge_columns<count, 1>(first);
  }
}

// The lanes that have no request get the first one again.
HWY_NOINLINE inline void sort_requests(RequestQueue& queue, Columns& sorted) {
  std::fill(queue.rows.begin() + queue.size, queue.rows.end(), queue.rows[0]);
  Columns columns;
  transpose(queue, columns);
  sort_columns<warp_size>(columns.data());
  sorted = columns;
}

HWY_INLINE uint32_t sum_of_requests(const RequestQueue& queue, U32 each) {
  const Tag<uint32_t> words;
  return hn::GetLane(hn::SumOfLanes(words, hn::IfThenElseZero(hn::FirstN(words, queue.size), each)));
}

// All ones where the two are in one aligned piece of this size.
template <uint32_t bytes>
HWY_INLINE U32 are_together(U32 differing_bits) {
  return hn::VecFromMask(Tag<uint32_t>(), hn::ShiftRight<std::countr_zero(bytes)>(differing_bits) == splat<U32>(0));
}

// For each column, a bit for each request.
using Marks = PerLane<uint8_t>;

// Calls `visit` with the request and its sector.
HWY_INLINE void for_each_marked(const RequestQueue& queue, const Marks& marks, const Columns& sectors, auto visit) {
  const auto* each = reinterpret_cast<const uint32_t*>(sectors.data());
  for (const uint64_t eight_columns : std::bit_cast<std::array<uint64_t, 4>>(marks)) {
    for (uint64_t left = eight_columns & lowest_bits(queue.size) * 0x0101'0101'0101'0101; left != 0; left &= left - 1) {
      const int place = std::countr_zero(left);
      visit(place % RequestQueue::most, queue.first_line * line_sectors + each[place]);
    }
    each += 64;
  }
}

HWY_INLINE void touch_sectors(RequestQueue& queue, const Columns& sectors, uint32_t distinct) {
  constexpr uint32_t all = warp_size * RequestQueue::most;
  const Tag<uint32_t> words;
  const uint64_t first_sector = queue.first_line * line_sectors;
  Footprint& footprint = *queue.range.footprint;
  if (footprint.has_all(first_sector + hn::GetLane(hn::MinOfLanes(words, sectors.front())),
                        first_sector + hn::GetLane(hn::MaxOfLanes(words, sectors.back())), queue.touched))
    return;
  if (distinct < all / 2) {
    Marks fresh{UINT8_MAX};
    for (uint32_t column = 1; column < warp_size; ++column)
      fresh[column] = ~lanes_at<U32>(sectors[column] == sectors[column - 1], 0);
    return for_each_marked(queue, fresh, sectors, [&](uint32_t, uint64_t sector) { footprint.touch_sector(sector); });
  }
  const auto* each = reinterpret_cast<const uint32_t*>(sectors.data());
  HWY_UNROLL(8)
  for (uint32_t i = 0; i < all; ++i) footprint.touch_sector(first_sector + each[i]);
}

HWY_INLINE void count_member(RequestQueue& queue, Counters& counters, const AccessGroup::Member& member,
                             const Columns& sorted, U32 ideal_sectors) {
  const Tag<uint32_t> words;
  std::array<uint32_t, RequestQueue::most> highest_hashes;
  for (uint32_t i = 0; i < RequestQueue::most; ++i) highest_hashes[i] = queue.slots[i].highest_hash;
  const U32 highest = vector_at<U32>(highest_hashes.data(), 0), first_hash = splat<U32>(line_hash(queue.first_line));
  Columns sectors;
  Marks sampled;
  U32 sector_counts = splat<U32>(warp_size), line_counts = sector_counts, before = splat<U32>(UINT32_MAX);
  HWY_UNROLL(4)
  for (uint32_t column = 0; column < warp_size; ++column) {
    const U32 sector = sectors[column] =
        hn::ShiftRight<std::countr_zero(sector_bytes)>(sorted[column] + splat<U32>(member.offset));
    const U32 is_known = hn::VecFromMask(words, sector == before);
    sector_counts = sector_counts + is_known;
    line_counts = line_counts + are_together<line_sectors>(sector ^ std::exchange(before, sector));
    const U32 hash = hn::ShiftRight<std::countr_zero(line_sectors)>(sector) * splat<U32>(line_hash_step) + first_hash;
    sampled[column] = lanes_at<U32>(hn::AndNot(hn::MaskFromVec(is_known), hn::Min(hash, highest) == hash), 0);
  }
  const uint32_t distinct = sum_of_requests(queue, sector_counts);
  counters.on_global(member.access,
                     {distinct, sum_of_requests(queue, ideal_sectors), sum_of_requests(queue, line_counts)},
                     queue.size);
  touch_sectors(queue, sectors, distinct);
  for_each_marked(queue, sampled, sectors, [&](uint32_t request, uint64_t sector) {
    counters.sample_sector(queue.slots[request], member, queue.range, sector);
  });
}

inline void count_global_requests(RequestQueue& queue, Counters& counters) {
  const AccessGroup& group = *queue.group;
  Columns sorted;
  sort_requests(queue, sorted);
  U32 ideal_sectors = splat<U32>(0);
  // Nothing shows the ideal of an atomic.
  if (group.kind == AccessKind::load || group.kind == AccessKind::store) {
    U32 distinct = splat<U32>(warp_size);
    for (uint32_t column = 1; column < warp_size; ++column)
      distinct = distinct + hn::VecFromMask(Tag<uint32_t>(), sorted[column] == sorted[column - 1]);
    ideal_sectors = hn::ShiftRight<std::countr_zero(sector_bytes)>(distinct * splat<U32>(group.bytes) +
                                                                   splat<U32>(sector_bytes - 1));
  }
  for (const AccessGroup::Member& member : group.members) count_member(queue, counters, member, sorted, ideal_sectors);
}

// A row has each lane's bank above this many bits.
constexpr uint32_t bank_shift = 24;

inline void count_shared_requests(RequestQueue& queue, Counters& counters) {
  const AccessKind kind = counters.bank_rule_of(queue.group->members[0].access, queue.group->kind);
  const U32 merges = splat<U32>(kind == AccessKind::load || kind == AccessKind::store ? UINT32_MAX : 0);
  Columns sorted;
  sort_requests(queue, sorted);
  U32 conflicts = splat<U32>(0), most = conflicts;
  for (uint32_t column = 1; column < warp_size; ++column) {
    const U32 differing_bits = sorted[column] ^ sorted[column - 1];
    conflicts = (conflicts + splat<U32>(1) + (are_together<1>(differing_bits) & merges)) &
                are_together<1 << bank_shift>(differing_bits);
    most = hn::Max(most, conflicts);
  }
  counters.on_shared(queue.counter, queue.size, sum_of_requests(queue, most));
}

HWY_INLINE RequestQueue& queue_of(KnownPatterns& known) {
  if (HWY_UNLIKELY(!known.queue)) known.queue = std::make_unique<RequestQueue>();
  return *known.queue;
}

// The offsets are from the lowest address, and an inactive lane has an active one's.
HWY_INLINE void queue_global(Counters& counters, RequestQueue& queue, const AccessGroup& group,
                             const TrackedRange& range, uint64_t lowest_address, const PerLane<int32_t>& offsets) {
  constexpr uint64_t lines_in_reach = (1 << 30) / line_bytes;
  const uint64_t line = range.line_of(lowest_address);
  if (HWY_UNLIKELY(queue.range.footprint != range.footprint || line - queue.first_line >= 2 * lines_in_reach)) {
    queue.flush(counters);
    queue.count_all = count_global_requests;
    queue.group = &group;
    queue.range = range;
    queue.first_line = line - std::min(line, lines_in_reach);
    queue.touched = {};
  }
  const U32 lowest = splat<U32>((line - queue.first_line) * line_bytes + lowest_address % line_bytes);
  WG_FOR_EACH_VECTOR(i, U32) put_vector(queue.rows[queue.size].data(), i, vector_at<U32>(offsets.data(), i) + lowest);
  queue.slots[queue.size] = counters.slot();
  if (++queue.size == RequestQueue::most) queue.flush(counters);
}

// For lanes of up to a word, in a group that is only ever in shared memory. The offsets are from its start.
HWY_INLINE void queue_shared(Counters& counters, RequestQueue& queue, const AccessGroup& group, uint32_t counter,
                             const PerLane<int32_t>& offsets, Mask active) {
  queue.count_all = count_shared_requests;
  queue.group = &group;
  queue.counter = counter;
  WG_FOR_EACH_VECTOR(i, U32) {
    const U32 word = hn::ShiftRight<std::countr_zero(bank_bytes)>(vector_at<U32>(offsets.data(), i));
    U32 bank = word & splat<U32>(gpu::bank_count - 1);
    // An inactive lane gets a bank of its own.
    if (active != all_lanes)
      bank =
          hn::IfThenElse(mask_at<U32>(active, i), bank, hn::Iota(Tag<uint32_t>(), gpu::bank_count + i * lanes_in<U32>));
    put_vector(queue.rows[queue.size].data(), i, hn::ShiftLeft<bank_shift>(bank) | word);
  }
  if (++queue.size == RequestQueue::most) queue.flush(counters);
}

}  // namespace wg::sim::HWY_NAMESPACE
