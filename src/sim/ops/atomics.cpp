// atom and red. Lanes take their turns in order.
#include <algorithm>
#include <atomic>

#include "sim/exec/worker.h"
#include "sim/ops/atomic_updates.h"
#include "sim/ops/control.h"
#include "sim/ops/families.h"
#include "sim/ops/lanewise.h"
#include "sim/ops/load_store.h"
#include "sim/ops/mbarriers.h"
#include "sim/ops/memory_modifiers.h"

namespace wg::sim {
namespace {

// The commonest, without the choices.
template <class T>
T added(const Atomic& /*atomic*/, T old, T operand, T /*replacement*/, bool /*global*/) {
  return old + operand;
}

uint32_t added_singles(const Atomic& /*atomic*/, uint32_t old, uint32_t operand, uint32_t /*replacement*/,
                       bool global) {
  return add_singles(old, operand, global);
}

template <Update update, bool is_signed>
[[gnu::flatten]] uint32_t updated_word(const Atomic& /*atomic*/, uint32_t old, uint32_t operand, uint32_t replacement,
                                       bool global) {
  return updated({update, is_signed ? ptx::s32 : ptx::u32}, old, operand, replacement, global);
}

// Neighbours with one address share one exchange, or one load and store.
template <class T, bool is_contended>
[[gnu::always_inline]] inline void update_by_address(Mask left, auto pointer_of, auto update_lane) {
  while (left != 0) {
    std::byte* const pointer = pointer_of(first_lane(left));
    Mask lanes = left & -left;
    for (left &= left - 1; left != 0 && pointer_of(first_lane(left)) == pointer; left &= left - 1)
      lanes |= left & -left;
    const std::atomic_ref<T> cell(*reinterpret_cast<T*>(pointer));
    T old = cell.load(), value;
    do {
      value = old;
      for (const uint32_t lane : Lanes(lanes)) value = update_lane(lane, value);
      if (!is_contended) cell.store(value, std::memory_order_relaxed);
      // Leaving the value alone spares other threads' caches.
    } while (is_contended && value != old && !cell.compare_exchange_weak(old, value));
  }
}

// Of the lanes in global memory, the `contended` are those whose words other host threads may update too.
template <class T, auto update>
[[gnu::always_inline]] inline void update_lanes(const Op* op, Warp& warp, Mask global, Mask contended,
                                                auto pointer_of) {
  using Held = WordOf<T>;
  const Atomic atomic = op->detail<Atomic>();
  const Held *operands = warp.row<Held>(op->slot[2]), *replacements = warp.row<Held>(op->slot[3]);
  PerLane<Held> before;
  const auto update_lane = [&](uint32_t lane, T old) -> T {
    before[lane] = old;
    return update(atomic, old, operands[lane], replacements[lane], has_lane(global, lane));
  };
  const Mask own = warp.active & ~contended;
  if (own != 0 && pointer_of(first_lane(own)) == pointer_of(std::bit_width(own) - 1)) {
    update_by_address<T, false>(own, pointer_of, update_lane);
  } else {
    for_each_lane(own, [&](uint32_t lane) {
      T& cell = *reinterpret_cast<T*>(pointer_of(lane));
      cell = update_lane(lane, cell);
    });
  }
  update_by_address<T, true>(contended, pointer_of, update_lane);
  if (atomic.kind == AccessKind::atomic) write_lanes(*op, warp, op->slot[0], before);
}

template <class T, auto update>
[[gnu::noinline]] void update_unplaced(const Op* op, Warp& warp) {
  const auto& atomic = op->detail<Atomic>();
  Request request(atomic.space, atomic.kind, sizeof(T), warp.active, op->counter);
  op->placed ? request.set_addresses(*warp.row<Placement>(op->slot[1]), 0)
             : request.set_addresses(warp, op->slot[1], 0);
  const Targets targets = locate(op, warp, request);
  update_lanes<T, update>(op, warp, targets.global, targets.global,
                          [&](uint32_t lane) { return targets.pointers[lane]; });
}

// Slots: the old value, the address, the operand, and what cas stores.
template <class T, auto update>
[[gnu::noinline]] void update_memory(const Op* op, Warp& warp) {
  const Placement& placement = *warp.row<Placement>(op->slot[1]);
  if (!op->placed || placement.layout == LaneLayout::unplaced) return update_unplaced<T, update>(op, warp);
  if (op->detail<Atomic>().space != ptx::Space::shared) warp.counters.take_turn();
  Worker& worker = warp.block->worker;
  const bool is_unseen =
      placement.is_shared || (worker.grid.has_memory_to_itself && placement.cache->allocation.is_private);
  std::byte* const own =
      is_unseen ? placement.origin
                : worker.deferred_sums.place_of(placement.origin, placement.cache->allocation, worker.allocations);
  if constexpr (update == added<T>) {
    if (own && op->detail<Atomic>().kind == AccessKind::reduction) {
      const int32_t* offsets = placement.offsets->bytes.data();
      const WordOf<T>* operands = warp.row<WordOf<T>>(op->slot[2]);
      return for_each_lane(warp.active,
                           [=](uint32_t lane) { *reinterpret_cast<T*>(own + offsets[lane]) += operands[lane]; });
    }
  }
  if (is_unseen && !placement.is_shared)
    worker.spared_exchanges += placement.layout == LaneLayout::uniform ? 1 : std::popcount(warp.active);
  update_lanes<T, update>(op, warp, placement.is_shared ? 0 : warp.active, own ? 0 : warp.active,
                          [origin = own ? own : placement.origin, offsets = placement.offsets->bytes.data()](
                              uint32_t lane) { return origin + offsets[lane]; });
}

template <class T, auto update = updated<T>>
constexpr Handler run_atomic = handler_for<update_memory<T, update>>;

template <Update update>
Handler handler_of_words(bool is_signed) {
  return is_signed ? run_atomic<uint32_t, updated_word<update, true>>
                   : run_atomic<uint32_t, updated_word<update, false>>;
}

Handler handler_of(const Atomic& atomic) {
  if (atomic.type.bits == 16) return run_atomic<uint16_t>;
  if (atomic.update == Update::add && atomic.type == ptx::f32) return run_atomic<uint32_t, added_singles>;
  const bool adds = atomic.update == Update::add && !atomic.type.is_float();
  if (atomic.type.bits == 64) return adds ? run_atomic<uint64_t, added<uint64_t>> : run_atomic<uint64_t>;
  const bool is_signed = atomic.type.is_signed();
  if (atomic.update == Update::min && !atomic.type.is_float()) return handler_of_words<Update::min>(is_signed);
  if (atomic.update == Update::max && !atomic.type.is_float()) return handler_of_words<Update::max>(is_signed);
  return adds ? run_atomic<uint32_t, added<uint32_t>> : run_atomic<uint32_t>;
}

}  // namespace

void decode_atomic(Decoder& d) {
  const size_t first = d.is(Opcode::atom) ? 1 : 0;
  const bool releases = d.form.has(Flag::release) || d.form.has(Flag::acq_rel);
  accept_ordering(d);
  accept_cache_hints(d);
  d.accept("noftz");
  const bool signals = accept_transaction(d);
  const Update update = accept_update(d);
  const std::optional<uint32_t> vector = d.accept_one({"v2", "v4", "v8"});
  const size_t count = vector ? 2 << *vector : 1;
  const ptx::Type type = d.type();
  d.require(is_update_of(update, type), "its type");
  const Address address = d.address(first, d.space());
  if (address.space != ptx::Space::shared) d.cost().per_thread = Counter::atomic_lanes;

  // ptxas makes a reduction of an atomic whose result nothing reads, where there is one.
  bool is_read = false;
  if (first == 1) for_each_register(d.operand(0), [&](uint32_t index) { is_read |= d.scope.mentions[index] > 1; });
  const AccessKind kind = is_read || update >= Update::exch ? AccessKind::atomic : AccessKind::reduction;
  const Atomic& atomic = d.kernel.keep(Atomic{update, type, address.space, kind});
  const std::vector<Value> operands = d.ins(first + 1, type, count);
  const Value replacement = update == Update::cas ? d.in(first + 2, type) : operands[0];
  const std::vector<Value> results =
      first == 1 ? d.outs(0, type, count) : std::vector(count, d.kernel.new_value(width_of(type)));
  // Taking a slot or a ticket raises a counter. To wait, a thread must read without that, or another must put it back.
  const std::optional<uint64_t> step = d.kernel.values[operands[0]].constant;
  const bool lowers = update == Update::exch || update == Update::dec ||
                      (update == Update::add && !type.is_float() && step && (*step >> (type.bits - 1) & 1) != 0);
  const bool raises = (update == Update::add && step != 0) || update == Update::inc;
  const bool may_wait = lowers || (is_read && !raises);
  const auto bytes = static_cast<uint8_t>(type.bytes());
  const bool is_sum = update == Update::add && !type.is_float() && !is_read && bytes >= sizeof(uint32_t);
  for (size_t i = 0; i < count; ++i) {
    const Value at = d.whole_address({address.space, address.base, address.offset + i * type.bytes()});
    d.emit({.run = handler_of(atomic),
            .results = {results[i]},
            .sources = {at, operands[i], replacement},
            .immediate = as_immediate(atomic),
            .mode = std::bit_cast<uint16_t>(TransferMode{bytes, 1, 0, address.space}),
            .counter = d.new_access({.kind = kind,
                                     .counted = i == 0,
                                     .uses_l1 = false,
                                     .racy = is_read,
                                     .may_wait = may_wait,
                                     .only_shared = address.space == ptx::Space::shared,
                                     .summed_bytes = is_sum && !releases ? bytes : uint8_t{0},
                                     .is_increment = is_sum && bytes == sizeof(uint32_t) && step == 1})});
  }
  if (signals) complete_transaction(d, d.address(2, address.space), type.bytes());
  if (is_read) note_poll(d, address.space, results[0]);
}

}  // namespace wg::sim
