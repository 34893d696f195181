// Loads and stores whose addresses are neither consecutive nor all one. Most form the pattern that they did last time.

namespace wg::sim::HWY_NAMESPACE {

// Whether each active lane's address is `origin` plus its offset.
template <class A>
HWY_INLINE bool follows(const A* addresses, A origin, const A* offsets, Mask active) {
  using V = Vec<A>;
  const V start = splat<V>(origin);
  if (HWY_LIKELY(active == all_lanes)) {
    V differences = splat<V>(0);
    WG_FOR_EACH_VECTOR(i, V)
    differences = differences | ((start + vector_at<V>(offsets, i)) ^ vector_at<V>(addresses, i));
    return hn::AllTrue(Tag<A>(), differences == splat<V>(0));
  }
  Mask same = 0;
  WG_FOR_EACH_VECTOR(i, V) same |= lanes_at<V>(start + vector_at<V>(offsets, i) == vector_at<V>(addresses, i), i);
  return (active & ~same) == 0;
}

template <class A, uint32_t stride>
alignas(64) constexpr PerLane<A> strides = [] {
  PerLane<A> offsets{};
  for (uint32_t lane = 0; lane < warp_size; ++lane) offsets[lane] = lane * stride;
  return offsets;
}();

// The kept pattern, if these addresses repeat it and it can be used. Otherwise theirs is kept instead.
template <class A>
HWY_INLINE const Pattern* repeated_pattern(std::unique_ptr<Pattern>& kept, const A* addresses, A origin, Mask active,
                                           uint32_t bytes, AccessKind kind) {
  if (!kept) kept = std::make_unique<Pattern>();
  Pattern& pattern = *kept;
  A* seen = pattern.seen<A>().data();
  if (pattern.lanes != active || pattern.in_shared != (sizeof(A) == 4) || !follows(addresses, origin, seen, active)) {
    WG_FOR_EACH_VECTOR(i, Vec<A>) put_vector(seen, i, vector_at<Vec<A>>(addresses, i) - splat<Vec<A>>(origin));
    pattern.forget(active, sizeof(A) == 4);
    return nullptr;
  }
  if (pattern.state == Pattern::State::seen) pattern.study(bytes, kind, lanes_in<U32>);
  return pattern.state == Pattern::State::usable ? &pattern : nullptr;
}

template <class T>
HWY_INLINE void gather_narrow(const Op* op, const Warp& warp, Slot slot, const std::byte* origin,
                              const Pattern& pattern) {
  uint32_t* row = warp.row<uint32_t>(slot);
  for (const uint32_t lane : Lanes(op->unmasked ? all_lanes : warp.active)) {
    row[lane] = +*reinterpret_cast<const T*>(origin + pattern.offsets[lane]);
  }
}

// `padded` says that the bytes just past the pattern may be read.
HWY_INLINE void gather(const Op* op, const Warp& warp, TransferMode mode, const std::byte* origin,
                       const Pattern& pattern, bool padded) {
  for (uint32_t element = 0; element < mode.elements; ++element, origin += mode.element_bytes) {
    const Slot slot = op->slot[element];
    if (mode.element_bytes == 4) {
      const auto* words = reinterpret_cast<const int32_t*>(origin);
      Row<S32> values;
      if (pattern.is_clustered && padded) {
        WG_FOR_EACH_VECTOR(i, S32) {
          const auto order = hn::IndicesFromVec(Tag<int32_t>(), vector_at<S32>(pattern.word_in_cluster.data(), i));
          values[i] = hn::TableLookupLanes(vector_at<S32>(origin + pattern.cluster_starts[i], 0), order);
        }
      } else {
        WG_FOR_EACH_VECTOR(i, S32)
        values[i] = hn::GatherOffset(Tag<int32_t>(), words, vector_at<S32>(pattern.offsets.data(), i));
      }
      write_row<S32>(op, warp, slot, values);
    } else if (mode.element_bytes == 8) {
      Row<S64> values;
      WG_FOR_EACH_VECTOR(i, S64) {
        const S64 offsets = promote<S64>(vector_at<Narrow<int32_t>>(pattern.offsets.data(), i));
        values[i] = hn::GatherOffset(Tag<int64_t>(), reinterpret_cast<const int64_t*>(origin), offsets);
      }
      write_row<S64>(op, warp, slot, values);
    } else if (mode.element_bytes == 2) {
      (mode.is_signed ? gather_narrow<int16_t> : gather_narrow<uint16_t>)(op, warp, slot, origin, pattern);
    } else {
      (mode.is_signed ? gather_narrow<int8_t> : gather_narrow<uint8_t>)(op, warp, slot, origin, pattern);
    }
  }
}

template <class T>
void scatter_elements(const Warp& warp, Slot slot, std::byte* origin, const Pattern& pattern) {
  const auto* row = warp.row<std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>(slot);
  for (const uint32_t lane : Lanes(warp.active)) *reinterpret_cast<T*>(origin + pattern.offsets[lane]) = row[lane];
}

template <AccessKind kind>
HWY_INLINE void move_by_pattern(const Op* op, const Warp& warp, TransferMode mode, std::byte* origin,
                                const Pattern& pattern, bool padded) {
  if (kind == AccessKind::load) return gather(op, warp, mode, origin, pattern, padded);
  const auto scatter = mode.element_bytes == 4   ? scatter_elements<uint32_t>
                       : mode.element_bytes == 8 ? scatter_elements<uint64_t>
                       : mode.element_bytes == 2 ? scatter_elements<uint16_t>
                                                 : scatter_elements<uint8_t>;
  for (uint32_t i = 0; i < mode.elements; ++i) scatter(warp, op->slot[i], origin + i * mode.element_bytes, pattern);
}

template <AccessKind kind>
constexpr Handler plain_transfer = kind == AccessKind::load ? run_load : run_store;

HWY_INLINE bool fits_in_shared(const Warp& warp, int64_t origin, const Pattern& pattern) {
  return origin + pattern.begin >= 0 && origin + pattern.end <= warp.shared_bytes;
}

// An access tends to step through memory evenly, but too slowly for the processor to see it.
HWY_INLINE void prefetch_ahead(AccessTally& tally, uint64_t begin, uint32_t bytes) {
  const uint64_t later = begin + 3 * (begin - std::exchange(tally.last_begin, begin));
  __builtin_prefetch(host_pointer(later));
  __builtin_prefetch(host_pointer(later + bytes - 1));
}

// Sets each active lane's offset from `begin`, and the others' to 0. False if one is misaligned or past `size`.
template <class A>
HWY_INLINE bool find_offsets(Pattern& pattern, const A* addresses, A begin, uint64_t size, Mask active,
                             uint32_t bytes) {
  using V = Vec<A>;
  if (size < bytes || size > INT32_MAX) return false;
  V all_bits = splat<V>(0), room = splat<V>(0);
  WG_FOR_EACH_VECTOR(i, V) {
    const V offset = hn::IfThenElseZero(mask_at<V>(active, i), vector_at<V>(addresses, i) - splat<V>(begin));
    all_bits = all_bits | offset;
    room = room | (splat<V>(size - bytes) - offset);
    if constexpr (sizeof(A) == 8)
      put_vector(pattern.offsets.data(), i, low_words(offset));
    else
      put_vector(pattern.offsets.data(), i, offset);
  }
  pattern.is_clustered = false;
  const V sign = splat<V>(A{1} << (sizeof(A) * 8 - 1));
  return hn::AllTrue(Tag<A>(), ((all_bits & (sign | splat<V>(bytes - 1))) | (room & sign)) == splat<V>(0));
}

// Each of these returns false, having done nothing, if the plain handler must take over.
template <AccessKind kind>
HWY_NOINLINE bool try_shared_anywhere(const Op* op, Warp& warp, const uint32_t* addresses, AccessTally& tally) {
  const auto mode = std::bit_cast<TransferMode>(op->mode);
  Pattern& pattern = *tally.pattern;
  if (!find_offsets<uint32_t>(pattern, addresses, -op->immediate, warp.shared_bytes, warp.active, mode.bytes()))
    return false;
  tally.on_shared(shared_traffic(std::bit_cast<PerLane<uint32_t>>(pattern.offsets), warp.active, mode.bytes(), kind));
  move_by_pattern<kind>(op, warp, mode, warp.shared, pattern, false);
  return true;
}

template <AccessKind kind>
HWY_NOINLINE bool try_global_anywhere(const Op* op, Warp& warp, const uint64_t* addresses, AccessTally& tally) {
  const auto mode = std::bit_cast<TransferMode>(op->mode);
  const Window& window = tally.window;
  Pattern& pattern = *tally.pattern;
  if (window.begin % mode.bytes() != 0 || !find_offsets<uint64_t>(pattern, addresses, window.begin - op->immediate,
                                                                  window.size, warp.active, mode.bytes())) {
    return false;
  }
  PerLane<uint64_t> whole;
  WG_FOR_EACH_VECTOR(i, U64) put_vector(whole.data(), i, vector_at<U64>(addresses, i) + splat<U64>(op->immediate));
  move_by_pattern<kind>(op, warp, mode, host_pointer(window.begin), pattern, false);
  warp.observer.on_addresses(tally, whole, warp.active, mode.bytes());
  return true;
}

template <AccessKind kind>
HWY_NOINLINE bool try_shared_pattern(const Op* op, Warp& warp, const uint32_t* addresses) {
  const auto mode = std::bit_cast<TransferMode>(op->mode);
  const auto offset = static_cast<uint32_t>(op->immediate);
  // Moving all addresses by whole words changes no conflict.
  const uint32_t origin = (addresses[first_lane(warp.active)] + offset) & ~3u;
  AccessTally& tally = warp.observer.access(op->counter);
  const Pattern* pattern = repeated_pattern(tally.pattern, addresses, origin - offset, warp.active, mode.bytes(), kind);
  if (!pattern) return try_shared_anywhere<kind>(op, warp, addresses, tally);
  if ((origin & (mode.bytes() - 1)) != 0) return false;
  if (!fits_in_shared(warp, origin, *pattern)) return false;
  tally.on_shared(pattern->banks);
  move_by_pattern<kind>(op, warp, mode, warp.shared + origin, *pattern, true);
  return true;
}

template <AccessKind kind, bool single_words>
HWY_NOINLINE bool try_global_pattern(const Op* op, Warp& warp) {
  const auto mode = single_words ? TransferMode{4, 1} : std::bit_cast<TransferMode>(op->mode);
  const uint64_t* addresses = warp.row<uint64_t>(op->slot[mode.elements]);
  const uint64_t first = addresses[first_lane(warp.active)], origin = first + op->immediate;
  AccessTally& tally = warp.observer.access(op->counter);
  const Pattern* pattern = repeated_pattern(tally.pattern, addresses, first, warp.active, mode.bytes(), kind);
  if (!pattern) return try_global_anywhere<kind>(op, warp, addresses, tally);
  if ((origin & (mode.bytes() - 1)) != 0) return false;
  if (!tally.window.holds(origin + pattern->begin, pattern->end - pattern->begin)) return false;
  prefetch_ahead(tally, origin + pattern->begin, pattern->end - pattern->begin);
  warp.observer.on_pattern(tally, origin, *pattern);
  const bool padded = tally.window.holds(origin + pattern->end, sizeof(U32));
  move_by_pattern<kind>(op, warp, mode, host_pointer(origin), *pattern, padded);
  return true;
}

template <AccessKind kind>
HWY_NOINLINE const Op* transfer_shared_pattern(const Op* op, Warp& warp) {
  const uint32_t* addresses = warp.row<uint32_t>(op->slot[std::bit_cast<TransferMode>(op->mode).elements]);
  return try_shared_pattern<kind>(op, warp, addresses) ? run_next(op, warp) : plain_transfer<kind>(op, warp);
}

template <AccessKind kind, bool single_words = false>
HWY_NOINLINE const Op* transfer_global_pattern(const Op* op, Warp& warp) {
  return try_global_pattern<kind, single_words>(op, warp) ? run_next(op, warp) : plain_transfer<kind>(op, warp);
}

}  // namespace wg::sim::HWY_NAMESPACE
