// Loads and stores in local memory, each of whose words is a row.

namespace wg::sim::HWY_NAMESPACE {

// For an element that is narrower than a word, and starts `shift` bits into it.
template <AccessKind kind>
HWY_INLINE void move_part_of_row(const Op* op, Warp& warp, Slot slot, uint32_t* words, uint32_t shift) {
  const auto mode = std::bit_cast<TransferMode>(op->mode);
  const uint32_t field = lowest_bits(mode.element_bytes * 8);
  const U32 sign = splat<U32>(mode.is_signed ? field / 2 + 1 : 0);
  Row<U32> values;
  WG_FOR_EACH_VECTOR(i, U32) {
    const U32 held = vector_at<U32>(words, i);
    if (kind == AccessKind::load) {
      values[i] = ((hn::ShiftRightSame(held, shift) & splat<U32>(field)) ^ sign) - sign;
    } else {
      const U32 changed = hn::ShiftLeftSame(vector_at<U32>(warp.registers + slot, i), shift) ^ held;
      put_vector(words, i,
                 held ^ (changed & hn::IfThenElseZero(mask_at<U32>(warp.active, i), splat<U32>(field << shift))));
    }
  }
  if (kind == AccessKind::load) write_row<U32>(op, warp, slot, values);
}

template <AccessKind kind>
HWY_INLINE void move_local_rows(const Op* op, Warp& warp, uint32_t begin) {
  const auto mode = std::bit_cast<TransferMode>(op->mode);
  const Mask active = warp.active;
  if (kind == AccessKind::store) warp.local.note_write(begin);
  for (uint32_t element = 0; element < mode.elements; ++element) {
    uint32_t* words = &warp.local.word(0, begin + element * mode.element_bytes);
    const Slot slot = op->slot[element];
    if (kind == AccessKind::load && mode.element_bytes == 8) {
      using Half = Narrow<uint32_t>;
      Row<U64> values;
      WG_FOR_EACH_VECTOR(i, U64)
      values[i] = join_words(vector_at<Half>(words, i), vector_at<Half>(words + warp_size, i));
      write_row<U64>(op, warp, slot, values);
    } else if (mode.element_bytes < 4) {
      move_part_of_row<kind>(op, warp, slot, words, (begin + element * mode.element_bytes) % 4 * 8);
    } else if (kind == AccessKind::load) {
      Row<U32> values;
      WG_FOR_EACH_VECTOR(i, U32) values[i] = vector_at<U32>(words, i);
      write_row<U32>(op, warp, slot, values);
    } else {
      WG_FOR_EACH_VECTOR(i, U32) {
        const auto mask = mask_at<U32>(active, i);
        U32 low = vector_at<U32>(warp.registers + slot, i), high;
        if (mode.element_bytes == 8) {
          hn::LoadInterleaved2(Tag<uint32_t>(), warp.row<uint32_t>(slot) + 2 * i * lanes_in<U32>, low, high);
          put_vector(words + warp_size, i, hn::IfThenElse(mask, high, vector_at<U32>(words + warp_size, i)));
        }
        put_vector(words, i, hn::IfThenElse(mask, low, vector_at<U32>(words, i)));
      }
    }
  }
}

// For lanes with addresses of their own.
HWY_NOINLINE inline bool try_local_lanes(const Op* op, Warp& warp, const uint32_t* addresses, uint32_t offset,
                                         AccessKind kind) {
  const uint32_t bytes = std::bit_cast<TransferMode>(op->mode).bytes(), size = warp.local.size();
  const Mask active = warp.active;
  PerLane<int32_t> offsets;
  const Extent extent = take_offsets(SharedAddresses{{addresses}, offset}, active, bytes, 1, offsets);
  if (extent.lowest + extent.highest_offset + bytes > size) return false;
  // An inactive lane must stay in the first active one's place.
  PerLane<int32_t> places;
  WG_FOR_EACH_VECTOR(i, S32) {
    const S32 address = vector_at<S32>(offsets.data(), i) + splat<S32>(extent.lowest);
    const S32 lane = hn::IfThenElse(mask_at<S32>(active, i), hn::Iota(Tag<int32_t>(), i * lanes_in<S32>),
                                    splat<S32>(first_lane(active)));
    put_vector(offsets.data(), i, address);
    put_vector(places.data(), i,
               hn::ShiftLeft<std::countr_zero(line_bytes)>(hn::ShiftRight<2>(address)) + hn::ShiftLeft<2>(lane) +
                   (address & splat<S32>(3)));
  }
  if (kind == AccessKind::store) warp.local.note_writes(extent.lowest, extent.highest_offset, offsets);
  const Chunks parts(places);
  const uint32_t words = (bytes + 3) / 4;
  warp.counters.on_local(op->counter, {std::popcount(parts.one_lane_of_each(sector_bytes)) * words,
                                       sectors_for(std::popcount(active) * 4) * words,
                                       std::popcount(parts.one_lane_of_each(line_bytes)) * words});
  auto* const origin = reinterpret_cast<std::byte*>(&warp.local.word(0, 0));
  if (bytes == 4 && std::bit_cast<TransferMode>(op->mode).elements == 1) {
    (kind == AccessKind::load ? Load<uint32_t>::move_scattered : Store<uint32_t>::move_scattered)(op, warp, origin,
                                                                                                  places.data());
    return true;
  }
  Targets targets;
  targets.local = active;
  for (uint32_t lane = 0; lane < warp_size; ++lane) targets.pointers[lane] = origin + places[lane];
  move_elements(op, warp, kind, targets);
  return true;
}

// False, with nothing done, if the plain handler must take over.
template <AccessKind kind>
HWY_NOINLINE bool try_local(const Op* op, Warp& warp, const uint32_t* addresses, uint32_t offset) {
  const auto mode = std::bit_cast<TransferMode>(op->mode);
  const uint32_t first = addresses[first_lane(warp.active)], begin = first + offset;
  if (!follows(addresses, first, no_offsets<uint32_t>.data(), warp.active)) {
    return try_local_lanes(op, warp, addresses, offset, kind);
  }
  if ((begin & (mode.bytes() - 1)) != 0 || uint64_t{begin} + mode.bytes() > warp.local.size()) return false;
  warp.counters.on_local(op->counter, local_row_traffic(warp.active, mode.bytes()));
  move_local_rows<kind>(op, warp, begin);
  return true;
}

}  // namespace wg::sim::HWY_NAMESPACE
