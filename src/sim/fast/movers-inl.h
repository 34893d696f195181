// Moves a request's bytes between memory and registers, once it has been checked and counted.

namespace wg::sim::HWY_NAMESPACE {

// For `count` elements of type T in each lane.
template <AccessKind its_kind, class T, uint32_t its_count>
struct Mover {
  using V = Vec<std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>;
  using Word = Element<V>;

  static constexpr AccessKind kind = its_kind;
  static constexpr bool loads = kind == AccessKind::load;
  static constexpr uint32_t count = its_count;
  static constexpr uint32_t bytes = sizeof(T) * count;

  // In this and the next two, `place(lane)` is the memory of the first lane of a vector.
  template <class Place>
  HWY_INLINE static void broadcast_each(const Op* op, const Warp& warp, Place place) {
    HWY_UNROLL(4)
    for (uint32_t j = 0; j < count; ++j) {
      Row<V> row;
      WG_FOR_EACH_VECTOR(i, V) row[i] = splat<V>(+reinterpret_cast<const T*>(place(i * lanes_in<V>))[j]);
      write_row<V>(op, warp, op->slot[j], row);
    }
  }

  // Touches the memory of every lane, active or not.
  template <class Place>
  HWY_INLINE static void load_each(const Op* op, const Warp& warp, Place place) {
    std::array<Row<V>, count> rows;
    WG_FOR_EACH_VECTOR(i, V) {
      const T* from = reinterpret_cast<const T*>(place(i * lanes_in<V>));
      if constexpr (sizeof(T) < 4 && count > 1) {
        const U32 packed = bits_as<U32>(load_words<Packed>(from));
        for (uint32_t j = 0; j < count; ++j) rows[j][i] = extend<T>(hn::ShiftRightSame(packed, j * sizeof(T) * 8));
      } else if constexpr (count == 1) {
        rows[0][i] = load_words<T>(from);
      } else if constexpr (count == 2) {
        hn::LoadInterleaved2(Tag<T>(), from, rows[0][i], rows[1][i]);
      } else {
        hn::LoadInterleaved4(Tag<T>(), from, rows[0][i], rows[1][i], rows[2][i], rows[3][i]);
      }
    }
    HWY_UNROLL(4)
    for (uint32_t j = 0; j < count; ++j) write_row<V>(op, warp, op->slot[j], rows[j]);
  }

  template <class Place>
  HWY_INLINE static void store_each(const Op* op, const Warp& warp, Place place) {
    std::array<const std::byte*, count> rows;
    for (uint32_t j = 0; j < count; ++j) rows[j] = warp.registers + op->slot[j];
    WG_FOR_EACH_VECTOR(i, V) {
      T* to = reinterpret_cast<T*>(place(i * lanes_in<V>));
      const V first = vector_at<V>(rows[0], i);
      if constexpr (sizeof(T) < 4 && count > 1) {
        U32 packed = extend<T>(first);
        for (uint32_t j = 1; j < count; ++j) {
          packed = packed | hn::ShiftLeftSame(extend<T>(vector_at<V>(rows[j], i)), j * sizeof(T) * 8);
        }
        store_words<Packed>(to, packed);
      } else if constexpr (count == 1) {
        store_words<T>(to, first);
      } else if constexpr (count == 2) {
        hn::StoreInterleaved2(first, vector_at<V>(rows[1], i), Tag<T>(), to);
      } else {
        hn::StoreInterleaved4(first, vector_at<V>(rows[1], i), vector_at<V>(rows[2], i), vector_at<V>(rows[3], i),
                              Tag<T>(), to);
      }
    }
  }

  HWY_INLINE static void broadcast(const Op* op, const Warp& warp, const std::byte* memory) {
    std::array<T, count> elements;
    std::memcpy(elements.data(), memory, bytes);
    broadcast_each(op, warp, [&](uint32_t) { return elements.data(); });
  }

  HWY_INLINE static void move(const Op* op, const Warp& warp, const Placement& placement, uint64_t offset) {
    const auto start = [=, &placement](uint32_t lane) { return placement.starts[lane / chunk_lanes] + offset; };
    const auto own = [=](uint32_t lane) { return start(lane) + lane % chunk_lanes * bytes; };
    if (placement.layout == LaneLayout::consecutive) {
      if (loads || warp.active == all_lanes) return move_each(op, warp, own);
      if (bytes == sizeof(Word) && count == 1 && placement.is_shared) return store_active(op, warp, own);
    }
    if (loads && placement.layout == LaneLayout::uniform) return broadcast_each(op, warp, start);
    if constexpr (loads && sizeof(T) == 4 && count == 1) {
      if (placement.layout == LaneLayout::within_vector) return permute(op, warp, placement, offset);
    }
    move_scattered(op, warp, placement.origin + offset, placement.offsets->bytes.data());
  }

  HWY_NOINLINE static void move_scattered(const Op* op, const Warp& warp, std::byte* origin, const int32_t* offsets) {
    const Mask active = warp.active;
    if constexpr (count == 1) {
      // The end of a loop over many active lanes is mispredicted, which costs more than loading all.
      constexpr int few_lanes = 4;
      const bool loads_all = loads && std::popcount(active) > few_lanes,
                 blends = loads_all && active != warp.alive && !op->unmasked;
      Row<V> all;
      Word* row = blends ? reinterpret_cast<Word*>(all.data()) : warp.row<Word>(op->slot[0]);
      for_each_lane(loads_all ? all_lanes : active, [=](uint32_t lane) {
        T& cell = *reinterpret_cast<T*>(origin + offsets[lane]);
        loads ? row[lane] = +cell : cell = row[lane];
      });
      if (blends) write_row<V>(op, warp, op->slot[0], all);
    } else {
      alignas(64) std::array<std::byte, warp_size * bytes> packed;
      if (!loads) move_all(op, warp, packed.data());
      for_each_lane(loads ? all_lanes : active, [&](uint32_t lane) {
        std::byte *own = &packed[lane * bytes], *cell = origin + offsets[lane];
        std::memcpy(loads ? own : cell, loads ? cell : own, bytes);
      });
      if (loads) move_all(op, warp, packed.data());
    }
  }

 private:
  using Packed = std::conditional_t<bytes == 2, uint16_t, uint32_t>;  // Several narrow elements.

  template <class Stored>
  HWY_INLINE static V load_words(const void* from) {
    if constexpr (sizeof(Stored) < 4)
      return bits_as<V>(promote<S32>(vector_at<Narrow<Stored, Word>>(from, 0)));
    else
      return vector_at<V>(from, 0);
  }

  template <class Stored>
  HWY_INLINE static void store_words(void* to, V words) {
    if constexpr (sizeof(Stored) < 4)
      put_vector(to, 0, hn::TruncateTo(hn::DFromV<Narrow<Stored, Word>>(), words));
    else
      put_vector(to, 0, words);
  }

  template <class Place>
  HWY_INLINE static void move_each(const Op* op, const Warp& warp, Place place) {
    if constexpr (loads)
      load_each(op, warp, place);
    else
      store_each(op, warp, place);
  }

  HWY_INLINE static void move_all(const Op* op, const Warp& warp, std::byte* memory) {
    move_each(op, warp, [=](uint32_t lane) { return memory + lane * bytes; });
  }

  // For single words. It writes back those of inactive lanes, so no other thread may use the memory.
  template <class Place>
  HWY_INLINE static void store_active(const Op* op, const Warp& warp, Place place) {
    const std::byte* row = warp.registers + op->slot[0];
    const Mask active = warp.active;
    WG_FOR_EACH_VECTOR(i, V) {
      std::byte* to = place(i * lanes_in<V>);
      put_vector(to, 0, hn::IfThenElse(mask_at<V>(active, i), vector_at<V>(row, i), vector_at<V>(to, 0)));
    }
  }

  HWY_INLINE static void permute(const Op* op, const Warp& warp, const Placement& placement, uint64_t offset) {
    Row<S32> values;
    WG_FOR_EACH_VECTOR(i, S32) {
      const auto order = hn::IndicesFromVec(Tag<int32_t>(), vector_at<S32>(placement.offsets->words.data(), i));
      values[i] = hn::TableLookupLanes(vector_at<S32>(placement.starts[i] + offset, 0), order);
    }
    write_row<S32>(op, warp, op->slot[0], values);
  }
};

template <class T, uint32_t count = 1>
using Load = Mover<AccessKind::load, T, count>;
template <class T, uint32_t count = 1>
using Store = Mover<AccessKind::store, T, count>;

}  // namespace wg::sim::HWY_NAMESPACE
