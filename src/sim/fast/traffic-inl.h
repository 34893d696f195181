// The counting rules in vector code, for a request whose pattern is new. Offsets are not negative, and an inactive lane
// has an active one's.

namespace wg::sim::HWY_NAMESPACE {

// For each lane, the least of its offset xored with each earlier lane's: the highest bit in which it is new.
// If it were inlined, GCC would take each lane from a register, which is slower than from memory.
HWY_NOINLINE inline void compare_all_lanes(const PerLane<int32_t>& offsets, Row<S32>& differing_bits) {
  Row<U32> own, least;
  WG_FOR_EACH_VECTOR(i, U32) own[i] = vector_at<U32>(offsets.data(), i), least[i] = splat<U32>(INT32_MAX);
  static constexpr std::array<uint32_t, 2 * chunk_lanes> ones_then_zeros{~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U};
  HWY_UNROLL(8)
  for (uint32_t step = 0; step < lanes_in<U32>; ++step) {
    const U32 not_later = hn::LoadU(Tag<uint32_t>(), &ones_then_zeros[chunk_lanes - 1 - step]);
    WG_FOR_EACH_VECTOR(home, U32) {
      const U32 earlier = splat<U32>(offsets[home * lanes_in<U32> + step]);
      WG_FOR_EACH_VECTOR(i, U32) {
        if (i >= home) least[i] = hn::Min(least[i], i == home ? (own[i] ^ earlier) | not_later : own[i] ^ earlier);
      }
    }
  }
  WG_FOR_EACH_VECTOR(i, U32) differing_bits[i] = bits_as<S32>(least[i]);
}

// Finds, for any aligned size, one lane of each chunk that a request touches.
class Chunks {
 public:
  HWY_INLINE explicit Chunks(const PerLane<int32_t>& offsets) { compare_all_lanes(offsets, differing_bits_); }

  HWY_INLINE Mask one_lane_of_each(uint32_t bytes) const {
    return lanes_where([&](uint32_t i) { return differing_bits_[i] > splat<S32>(bytes - 1); });
  }

 private:
  Row<S32> differing_bits_;
};

// False, with nothing counted, if Counters::on_group is needed.
HWY_INLINE bool try_count_group(const Counters& counters, const TrackedRange& range, uint64_t lowest,
                                GroupTraffic& traffic) {
  if (counters.is_repeat()) return true;
  const uint64_t first_line = range.line_of(lowest);
  const U32 first_hash = splat<U32>(line_hash(first_line));
  U32 least = first_hash + vector_at<U32>(traffic.hash_steps.data(), 0);
  for (uint32_t i = 1; i * lanes_in<U32> < traffic.hash_steps.size(); ++i)
    least = hn::Min(least, first_hash + vector_at<U32>(traffic.hash_steps.data(), i));
  return hn::AllFalse(Tag<uint32_t>(), hn::Min(least, splat<U32>(counters.highest_hash())) == least) &&
         Counters::try_on_group(range, first_line, traffic);
}

// For lanes of up to 16 bytes that are side by side, of which lane 0 would be at `first`.
HWY_INLINE void count_consecutive(Counters& counters, const AccessGroup& group, const TrackedRange& range,
                                  uint64_t first, Mask active) {
  const int size_bits = std::countr_zero(group.bytes);
  const uint32_t sector_lanes = sector_bytes >> size_bits;
  for (const AccessGroup::Member& member : group.members) {
    const uint64_t start = first + member.offset, first_line = range.line_of(start);
    const uint64_t lanes = uint64_t{active} << (start % sector_bytes >> size_bits);
    // These have a bit for each sector, from the first of the line.
    Mask sectors = 0, sampled = 0;
    for (uint32_t sector = 0; sector <= group.bytes; ++sector)
      sectors |= Mask{(lanes >> sector * sector_lanes & lowest_bits(sector_lanes)) != 0} << sector;
    sectors <<= start % line_bytes / sector_bytes;
    for (uint32_t line = 0; line <= (group.bytes + line_sectors - 1) / line_sectors; ++line)
      sampled |= Mask{line_hash(first_line + line) <= counters.highest_hash()} * 0xf << line * line_sectors;
    const Mask lines = (sectors | sectors >> 1 | sectors >> 2 | sectors >> 3) & 0x1111'1111;
    counters.on_global(member.access,
                       {static_cast<uint32_t>(std::popcount(sectors)), sectors_for(std::popcount(active) * group.bytes),
                        static_cast<uint32_t>(std::popcount(lines))});
    range.footprint->touch(first_line, sectors);
    for (const uint32_t sector : Lanes(sectors & sampled))
      counters.sample_sector(counters.slot(), member, range, first_line * line_sectors + sector);
  }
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
  const auto in_bank = [&](uint32_t lane) {
    return hn::VecFromMask(Bytes(), every_bank == hn::Set(Bytes(), counted[lane]));
  };
  auto depths = hn::Zero(Bytes());
  HWY_UNROLL(4)
  for (uint32_t lane = 0; lane < warp_size; lane += 2) depths = depths - (in_bank(lane) + in_bank(lane + 1));
  depths = hn::Max(depths, bits_as<decltype(depths)>(hn::ShiftRight<8>(bits_as<U32>(depths))));
  depths = hn::Max(depths, bits_as<decltype(depths)>(hn::ShiftRight<16>(bits_as<U32>(depths))));
  return hn::GetLane(hn::MaxOfLanes(Tag<uint32_t>(), bits_as<U32>(depths) & splat<U32>(UINT8_MAX)));
}

HWY_NOINLINE inline BankTraffic count_shared(const PerLane<int32_t>& from_lowest, uint32_t place_in_word, Mask active,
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
  const uint32_t depth = fullest_bank(banks, merges ? Chunks(offsets).one_lane_of_each(bank_bytes) : active);
  return {depth, depth - 1};
}

}  // namespace wg::sim::HWY_NAMESPACE
