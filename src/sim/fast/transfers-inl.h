// Loads and stores whose lanes have consecutive addresses, or all the same one.

namespace wg::sim::HWY_NAMESPACE {

// Moves `count` elements of type T for each lane.
template <AccessKind its_kind, class T, uint32_t its_count>
struct Mover {
  using V = Vec<std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>;
  using Word = Element<V>;

  static constexpr AccessKind kind = its_kind;
  static constexpr bool loads = kind == AccessKind::load;
  static constexpr uint32_t count = its_count;
  static constexpr uint32_t bytes = sizeof(T) * count;
  static constexpr bool can_skip_lanes = count == 1 && sizeof(T) >= 4;

  HWY_INLINE static void broadcast(const Op* op, const Warp& warp, const std::byte* memory) {
    HWY_UNROLL(4)
    for (uint32_t j = 0; j < count; ++j)
      fill_row(op, warp, op->slot[j], splat<V>(+reinterpret_cast<const T*>(memory)[j]));
  }

  // Touches the memory of every lane, active or not.
  HWY_INLINE static void load_all(const Op* op, const Warp& warp, const std::byte* memory) {
    std::array<Row<V>, count> rows;
    WG_FOR_EACH_VECTOR(i, V) {
      const T* from = reinterpret_cast<const T*>(memory) + i * lanes_in<V> * count;
      if constexpr (sizeof(T) < 4)
        rows[0][i] = bits_as<V>(promote<S32>(vector_at<Narrow<T, Word>>(from, 0)));
      else if constexpr (count == 1)
        rows[0][i] = vector_at<V>(from, 0);
      else if constexpr (count == 2)
        hn::LoadInterleaved2(Tag<T>(), from, rows[0][i], rows[1][i]);
      else
        hn::LoadInterleaved4(Tag<T>(), from, rows[0][i], rows[1][i], rows[2][i], rows[3][i]);
    }
    for (uint32_t j = 0; j < count; ++j) write_row<V>(op, warp, op->slot[j], rows[j]);
  }

  HWY_INLINE static void store_all(const Op* op, const Warp& warp, std::byte* memory) {
    std::array<const std::byte*, count> rows;
    for (uint32_t j = 0; j < count; ++j) rows[j] = warp.registers + op->slot[j];
    WG_FOR_EACH_VECTOR(i, V) {
      T* to = reinterpret_cast<T*>(memory) + i * lanes_in<V> * count;
      const V first = vector_at<V>(rows[0], i);
      if constexpr (sizeof(T) < 4)
        put_vector(to, 0, hn::TruncateTo(hn::DFromV<Narrow<T, Word>>(), first));
      else if constexpr (count == 1)
        put_vector(to, 0, first);
      else if constexpr (count == 2)
        hn::StoreInterleaved2(first, vector_at<V>(rows[1], i), Tag<T>(), to);
      else
        hn::StoreInterleaved4(first, vector_at<V>(rows[1], i), vector_at<V>(rows[2], i), vector_at<V>(rows[3], i),
                              Tag<T>(), to);
    }
  }

  HWY_INLINE static void move_all(const Op* op, const Warp& warp, std::byte* memory) {
    if constexpr (loads)
      load_all(op, warp, memory);
    else
      store_all(op, warp, memory);
  }

  // For memory that no other thread uses, and that has room for the inactive lanes.
  HWY_INLINE static void move_private(const Op* op, const Warp& warp, std::byte* memory) {
    if (loads || warp.active == all_lanes) return move_all(op, warp, memory);
    const std::byte* row = warp.registers + op->slot[0];
    const Mask active = warp.active;
    WG_FOR_EACH_VECTOR(i, V) {
      put_vector(memory, i, hn::IfThenElse(mask_at<V>(active, i), vector_at<V>(row, i), vector_at<V>(memory, i)));
    }
  }

  HWY_INLINE static void move_active(const Op* op, const Warp& warp, std::byte* memory) {
    T* row = warp.row<T>(op->slot[0]);
    auto* cells = reinterpret_cast<T*>(memory);
    for (const uint32_t lane : Lanes(warp.active)) (loads ? row : cells)[lane] = (loads ? cells : row)[lane];
  }
};

HWY_NOINLINE inline const Op* run_after_lines(const Op* op, Warp& warp, AccessTally& tally, uint64_t begin,
                                              uint32_t bytes) {
  warp.observer.on_range(tally, begin, bytes);
  return run_next(op, warp);
}

// The usual request calls nothing, so that its handler needs no frame.
HWY_INLINE const Op* run_after_range(const Op* op, Warp& warp, AccessTally& tally, uint64_t begin, uint32_t bytes) {
  return warp.observer.try_on_one_line(tally, begin, bytes) ? run_next(op, warp)
                                                            : run_after_lines(op, warp, tally, begin, bytes);
}

template <class Move, bool whole_warp>
HWY_NOINLINE const Op* transfer_global_as(const Op* op, Warp& warp) {
  constexpr uint32_t bytes = Move::bytes;
  const Mask active = whole_warp ? all_lanes : warp.active;
  const uint64_t* addresses = warp.row<uint64_t>(op->slot[Move::count]);
  const uint32_t lane = first_lane(active), lanes = std::bit_width(active) - lane;
  const uint64_t first = addresses[lane], begin = first + op->immediate;
  AccessTally& tally = warp.observer.access(op->counter);
  if (HWY_LIKELY(begin % bytes == 0)) {
    if (addresses[lane + lanes - 1] - first == (lanes - 1) * bytes) {
      if (active >> lane == lowest_bits(lanes) && tally.window.holds(begin, lanes * bytes) &&
          follows(addresses, first - lane * bytes, strides<uint64_t, bytes>.data(), active)) {
        prefetch_ahead(tally, begin, line_bytes);
        if constexpr (whole_warp)
          Move::move_all(op, warp, host_pointer(begin));
        else
          Move::move_active(op, warp, host_pointer(begin - lane * bytes));
        return run_after_range(op, warp, tally, begin, lanes * bytes);
      }
    } else if (Move::loads && addresses[lane + lanes - 1] == first && tally.window.holds(begin, bytes) &&
               follows(addresses, first, strides<uint64_t, 0>.data(), active)) {
      Move::broadcast(op, warp, host_pointer(begin));
      return run_after_range(op, warp, tally, begin, bytes);
    }
  }
  return transfer_global_pattern<Move::kind, Move::bytes == 4>(op, warp);
}

template <class Move>
const Op* transfer_global(const Op* op, Warp& warp) {
  if (HWY_LIKELY(warp.active == all_lanes)) return transfer_global_as<Move, true>(op, warp);
  if constexpr (Move::can_skip_lanes) return transfer_global_as<Move, false>(op, warp);
  return transfer_global_pattern<Move::kind, Move::bytes == 4>(op, warp);
}

// Slots: those of the plain handler, whose addresses are still to be set, then the array and the indices.
// The mode's sign is that of the indices.
template <class Move>
const Op* transfer_indexed(const Op* op, Warp& warp) {
  constexpr uint32_t bytes = Move::bytes;
  const uint64_t array = *warp.row<uint64_t>(op->slot[Move::count + 1]);
  const uint32_t* indices = warp.row<uint32_t>(op->slot[Move::count + 2]);
  const uint64_t begin = array + uint64_t{indices[0]} * bytes + op->immediate;
  AccessTally& tally = warp.observer.access(op->counter);
  if (HWY_LIKELY(warp.active == all_lanes && indices[0] <= INT32_MAX - warp_size && begin % bytes == 0 &&
                 tally.window.holds(begin, warp_size * bytes) &&
                 follows(indices, indices[0], strides<uint32_t, 1>.data(), all_lanes))) {
    prefetch_ahead(tally, begin, line_bytes);
    Move::move_all(op, warp, host_pointer(begin));
    return run_after_range(op, warp, tally, begin, warp_size * bytes);
  }
  const U64 kept_bits = splat<U64>(std::bit_cast<TransferMode>(op->mode).is_signed ? UINT64_MAX : UINT32_MAX);
  uint64_t* addresses = warp.row<uint64_t>(op->slot[Move::count]);
  WG_FOR_EACH_VECTOR(i, U64) {
    const U64 index = bits_as<U64>(promote<S64>(vector_at<Narrow<int32_t>>(indices, i))) & kept_bits;
    put_vector(addresses, i, splat<U64>(array) + hn::ShiftLeft<std::countr_zero(bytes)>(index));
  }
  return transfer_global<Move>(op, warp);
}

// Where all lanes have one address, each word of local memory is a row.
template <AccessKind kind>
HWY_NOINLINE bool try_local_rows(const Op* op, Warp& warp, const uint32_t* addresses) {
  const auto mode = std::bit_cast<TransferMode>(op->mode);
  const Mask active = warp.active;
  const uint32_t first = addresses[first_lane(active)], begin = first + op->immediate;
  if (mode.element_bytes < 4 || (begin & (mode.bytes() - 1)) != 0) return false;
  if ((uint64_t{begin} + mode.bytes()) / 4 * warp_size > warp.local.size()) return false;
  if (!follows(addresses, first, strides<uint32_t, 0>.data(), active)) return false;
  warp.observer.access(op->counter).on_local(local_row_traffic(active, mode.bytes()));

  for (uint32_t element = 0; element < mode.elements; ++element) {
    uint32_t* words = &local_word(warp, 0, begin + element * mode.element_bytes);
    const Slot slot = op->slot[element];
    if (kind == AccessKind::load && mode.element_bytes == 8) {
      using Half = Narrow<uint32_t>;
      Row<U64> values;
      WG_FOR_EACH_VECTOR(i, U64)
      values[i] = join_words(vector_at<Half>(words, i), vector_at<Half>(words + warp_size, i));
      write_row<U64>(op, warp, slot, values);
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
  return true;
}

template <AccessKind kind>
const Op* transfer_local(const Op* op, Warp& warp) {
  const uint32_t* addresses = warp.row<uint32_t>(op->slot[std::bit_cast<TransferMode>(op->mode).elements]);
  return try_local_rows<kind>(op, warp, addresses) ? run_next(op, warp) : plain_transfer<kind>(op, warp);
}

template <AccessKind kind>
HWY_NOINLINE bool try_in_window(const Op* op, Warp& warp, const uint64_t* addresses, uint64_t window) {
  PerLane<uint32_t> offsets;
  Mask inside = 0;
  WG_FOR_EACH_VECTOR(i, U64) {
    const U64 address = vector_at<U64>(addresses, i);
    inside |= lanes_at<U64>(hn::ShiftRight<32>(address + splat<U64>(op->immediate)) == splat<U64>(window >> 32), i);
    put_vector(offsets.data(), i, low_words(address));
  }
  if ((warp.active & ~inside) != 0) return false;
  return window == shared_window ? try_shared_pattern<kind>(op, warp, offsets.data())
                                 : try_local_rows<kind>(op, warp, offsets.data());
}

// A structure among the kernel's parameters is read through a pointer, which all lanes share.
HWY_NOINLINE inline const Op* load_parameter(const Op* op, Warp& warp) {
  const auto mode = std::bit_cast<TransferMode>(op->mode);
  const uint64_t* addresses = warp.row<uint64_t>(op->slot[mode.elements]);
  const uint64_t first = addresses[first_lane(warp.active)], offset = first + op->immediate - parameter_window;
  const std::span<const std::byte> parameters = warp.block->grid.config.parameters;
  if (mode.element_bytes < 4 || offset >= parameters.size() || offset + mode.bytes() > parameters.size() ||
      offset % mode.bytes() != 0 || !follows(addresses, first, strides<uint64_t, 0>.data(), warp.active)) {
    return run_load(op, warp);
  }
  for (uint32_t i = 0; i < mode.elements; ++i) {
    const std::byte* element = &parameters[offset + i * mode.element_bytes];
    if (mode.element_bytes == 4)
      fill_row(op, warp, op->slot[i], splat<U32>(*reinterpret_cast<const uint32_t*>(element)));
    else
      fill_row(op, warp, op->slot[i], splat<U64>(*reinterpret_cast<const uint64_t*>(element)));
  }
  return run_next(op, warp);
}

template <AccessKind kind, Handler in_global>
const Op* transfer_generic(const Op* op, Warp& warp) {
  const uint64_t* addresses = warp.row<uint64_t>(op->slot[std::bit_cast<TransferMode>(op->mode).elements]);
  const uint64_t window = (addresses[first_lane(warp.active)] + op->immediate) >> 32 << 32;
  if (kind == AccessKind::load && window == parameter_window) return load_parameter(op, warp);
  if (window != shared_window && window != local_window) return in_global(op, warp);
  return try_in_window<kind>(op, warp, addresses, window) ? run_next(op, warp) : plain_transfer<kind>(op, warp);
}

template <class T, uint32_t count = 1>
using Load = Mover<AccessKind::load, T, count>;
template <class T, uint32_t count = 1>
using Store = Mover<AccessKind::store, T, count>;

template <class Move>
constexpr Handler transfer_anywhere = transfer_generic<Move::kind, transfer_global<Move>>;

// A step that finds no path under its whole name gets the one for its opcode and space.
constexpr FastPath transfer_paths[] = {
    {"ld.global", transfer_global_pattern<AccessKind::load>},
    {"ld.global.v1.b8", transfer_global<Load<uint8_t>>},
    {"ld.global.v1.s8", transfer_global<Load<int8_t>>},
    {"ld.global.v1.b16", transfer_global<Load<uint16_t>>},
    {"ld.global.v1.b32", transfer_global<Load<uint32_t>>},
    {"ld.global.v2.b32", transfer_global<Load<uint32_t, 2>>},
    {"ld.global.v4.b32", transfer_global<Load<uint32_t, 4>>},
    {"ld.global.v1.b64", transfer_global<Load<uint64_t>>},
    {"st.global", transfer_global_pattern<AccessKind::store>},
    {"st.global.v1.b8", transfer_global<Store<uint8_t>>},
    {"st.global.v1.b16", transfer_global<Store<uint16_t>>},
    {"st.global.v1.b32", transfer_global<Store<uint32_t>>},
    {"st.global.v2.b32", transfer_global<Store<uint32_t, 2>>},
    {"st.global.v4.b32", transfer_global<Store<uint32_t, 4>>},
    {"st.global.v1.b64", transfer_global<Store<uint64_t>>},

    {"ld.indexed.v1.b32", transfer_indexed<Load<uint32_t>>},
    {"ld.indexed.v1.b64", transfer_indexed<Load<uint64_t>>},
    {"st.indexed.v1.b32", transfer_indexed<Store<uint32_t>>},
    {"st.indexed.v1.b64", transfer_indexed<Store<uint64_t>>},

    {"ld.shared", transfer_shared_pattern<AccessKind::load>},
    {"st.shared", transfer_shared_pattern<AccessKind::store>},

    {"ld.param", load_parameter},
    {"ld.local", transfer_local<AccessKind::load>},
    {"st.local", transfer_local<AccessKind::store>},

    {"ld.generic", transfer_generic<AccessKind::load, transfer_global_pattern<AccessKind::load>>},
    {"ld.generic.v1.b32", transfer_anywhere<Load<uint32_t>>},
    {"st.generic", transfer_generic<AccessKind::store, transfer_global_pattern<AccessKind::store>>},
    {"st.generic.v1.b32", transfer_anywhere<Store<uint32_t>>},
};

}  // namespace wg::sim::HWY_NAMESPACE
