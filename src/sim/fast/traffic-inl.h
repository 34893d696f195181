// The counting rules in vector code, for a request whose pattern is new. Offsets are not negative, and an inactive lane
// has an active one's.

namespace wg::sim::HWY_NAMESPACE {

// For each lane, the least of its offset xored with each earlier lane's: the highest bit in which it is new.
HWY_NOINLINE inline void compare_all_lanes(const PerLane<int32_t>& offsets, PerLane<uint32_t>& differing_bits) {
  Row<U32> own, least;
  WG_FOR_EACH_VECTOR(i, U32) own[i] = vector_at<U32>(offsets.data(), i), least[i] = splat<U32>(INT32_MAX);
  const U32 lane_in_vector = hn::Iota(Tag<uint32_t>(), 0);
  for (uint32_t step = 0; step < lanes_in<U32>; ++step) {
    const U32 not_later = hn::VecFromMask(Tag<uint32_t>(), lane_in_vector < splat<U32>(step + 1));
    WG_FOR_EACH_VECTOR(home, U32) {
      const U32 earlier = splat<U32>(offsets[home * lanes_in<U32> + step]);
      WG_FOR_EACH_VECTOR(i, U32) {
        if (i >= home) least[i] = hn::Min(least[i], i == home ? (own[i] ^ earlier) | not_later : own[i] ^ earlier);
      }
    }
  }
  WG_FOR_EACH_VECTOR(i, U32) put_vector(differing_bits.data(), i, least[i]);
}

// Finds, for any aligned size, one lane of each chunk that a request touches.
class Chunks {
 public:
  HWY_INLINE Chunks(const PerLane<int32_t>& offsets, Mask active) : counted_(active) {
    // Where offsets never fall, each lane need only be compared with the one before.
    alignas(32) constexpr std::array<int32_t, chunk_lanes> one_back{7, 0, 1, 2, 3, 4, 5, 6};
    const auto rotation = hn::IndicesFromVec(Tag<int32_t>(), vector_at<S32>(one_back.data(), 0));
    S32 earlier = splat<S32>(0);
    Mask falling = 0;
    WG_FOR_EACH_VECTOR(i, S32) {
      const S32 own = vector_at<S32>(offsets.data(), i), rotated = hn::TableLookupLanes(own, rotation);
      const S32 before = hn::IfThenElse(hn::FirstN(Tag<int32_t>(), 1), earlier, rotated);
      earlier = rotated;
      falling |= lanes_at<S32>(own < before, i);
      put_vector(differing_bits_.data(), i, own ^ before);
    }
    const bool has_gaps = (active + lane_bit(first_lane(active)) & active) != 0;
    if (has_gaps || (falling & active) != 0) {
      compare_all_lanes(offsets, differing_bits_);
      counted_ = all_lanes;
    }
  }

  HWY_INLINE Mask one_lane_of_each(uint32_t bytes) const {
    Mask lanes = lane_bit(first_lane(counted_));
    WG_FOR_EACH_VECTOR(i, S32)
    lanes |= lanes_at<S32>(vector_at<S32>(differing_bits_.data(), i) > splat<S32>(bytes - 1), i);
    return lanes & counted_;
  }

 private:
  PerLane<uint32_t> differing_bits_;
  Mask counted_;
};

HWY_INLINE U32 hashes_of(uint64_t first_line, U32 lines) {
  return lines * splat<U32>(line_hash_step) + splat<U32>(line_hash(first_line));
}

// False, with nothing counted, if Counters::on_group is needed.
HWY_INLINE bool try_count_group(const Counters& counters, const TrackedRange& range, uint64_t lowest,
                                GroupTraffic& traffic) {
  const uint64_t first_line = range.line_of(lowest);
  U32 least = hashes_of(first_line, vector_at<U32>(traffic.lines.data(), 0));
  for (uint32_t i = 1; i * lanes_in<U32> < traffic.lines.size(); ++i)
    least = hn::Min(least, hashes_of(first_line, vector_at<U32>(traffic.lines.data(), i)));
  return hn::AllFalse(Tag<uint32_t>(), hn::Min(least, splat<U32>(counters.highest_hash())) == least) &&
         Counters::try_on_group(range, first_line, traffic);
}

// The offsets are from `lowest`.
HWY_INLINE void count_global(Counters& counters, const AccessGroup::Member& member, const TrackedRange& range,
                             uint64_t lowest, const PerLane<int32_t>& offsets, Mask active, const AccessGroup& group) {
  const uint64_t first_line = range.line_of(lowest);
  PerLane<int32_t> places;
  Mask unsampled = 0;
  WG_FOR_EACH_VECTOR(i, U32) {
    const U32 place = vector_at<U32>(offsets.data(), i) + splat<U32>(lowest % line_bytes);
    put_vector(places.data(), i, place);
    const U32 hashes = hashes_of(first_line, hn::ShiftRight<std::countr_zero(line_bytes)>(place));
    unsampled |= lanes_at<U32>(splat<U32>(counters.highest_hash()) < hashes, i);
  }
  // Nothing shows the ideal of an atomic.
  const bool has_ideal = group.kind == AccessKind::load || group.kind == AccessKind::store;
  const Chunks parts(places, active);
  const Mask sectors = parts.one_lane_of_each(sector_bytes);
  const Traffic traffic{static_cast<uint32_t>(std::popcount(sectors)),
                        has_ideal ? sectors_for(std::popcount(parts.one_lane_of_each(1)) * group.bytes) : 0,
                        static_cast<uint32_t>(std::popcount(parts.one_lane_of_each(line_bytes)))};
  // One lane repeats no other. The processor then learns early whether a line is sampled, which it cannot predict.
  const Mask sampled = ~unsampled;
  if ((sampled & (sampled - 1)) == 0)
    return counters.on_sectors(member, range, first_line, places, sectors, sampled, traffic);
  counters.on_sectors(member, range, first_line, places, sectors, sampled & sectors, traffic);
}

// The most of `lanes` in any one bank.
HWY_INLINE uint32_t fullest_bank(const PerLane<int32_t>& banks, Mask lanes) {
  using Bytes = hn::CappedTag<uint8_t, warp_size>;
  PerLane<int32_t> counted;
  WG_FOR_EACH_VECTOR(i, S32) {
    put_vector(counted.data(), i,
               hn::IfThenElse(mask_at<S32>(lanes, i), vector_at<S32>(banks.data(), i), splat<S32>(-1)));
  }
  const auto every_bank = hn::Iota(Bytes(), 0);
  auto depths = hn::Zero(Bytes());
  HWY_UNROLL(8)
  for (const int32_t bank : counted) depths = depths - hn::VecFromMask(Bytes(), every_bank == hn::Set(Bytes(), bank));
  PerLane<uint8_t> each;
  hn::StoreU(depths, Bytes(), each.data());
  uint8_t deepest = 0;
  for (const uint8_t depth : each) deepest = std::max(deepest, depth);
  return deepest;
}

HWY_INLINE BankTraffic count_shared(const PerLane<int32_t>& from_lowest, uint32_t place_in_word, Mask active,
                                    const AccessGroup& group, const Counters& counters) {
  const AccessKind kind = counters.bank_rule_of(group.members[0].access, group.kind);
  PerLane<int32_t> offsets;
  WG_FOR_EACH_VECTOR(i, U32)
  put_vector(offsets.data(), i, vector_at<U32>(from_lowest.data(), i) + splat<U32>(place_in_word));
  if (group.bytes > 4) return shared_traffic(std::bit_cast<PerLane<uint32_t>>(offsets), active, group.bytes, kind);
  PerLane<int32_t> banks;
  U32 bits = splat<U32>(0);
  WG_FOR_EACH_VECTOR(i, U32) {
    const U32 bank = hn::ShiftRight<2>(vector_at<U32>(offsets.data(), i)) & splat<U32>(gpu::bank_count - 1);
    put_vector(banks.data(), i, bank);
    bits = bits + hn::IfThenElseZero(mask_at<U32>(active, i), splat<U32>(1) << bank);
  }
  // Two lanes in one bank would have made a carry.
  if (std::popcount(hn::GetLane(hn::SumOfLanes(Tag<uint32_t>(), bits))) == std::popcount(active)) return {1};
  const bool merges = kind == AccessKind::load || kind == AccessKind::store;
  const uint32_t depth = fullest_bank(banks, merges ? Chunks(offsets, active).one_lane_of_each(4) : active);
  return {depth, depth - 1};
}

}  // namespace wg::sim::HWY_NAMESPACE
