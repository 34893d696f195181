// atom and red. Lanes take their turns in order.
#include <algorithm>
#include <atomic>

#include "sim/exec/access.h"
#include "sim/ops/atomic_updates.h"
#include "sim/ops/control.h"
#include "sim/ops/families.h"
#include "sim/ops/lanewise.h"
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

// Slots: the old value, the address, the operand, and what cas stores.
template <class T, auto update>
[[gnu::noinline]] void update_memory(const Op* op, Warp& warp) {
  using Held = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  const Atomic atomic = op->detail<Atomic>();
  Request request(atomic.space, atomic.kind, sizeof(T), warp.active, op->counter);
  request.set_addresses(warp, op->slot[1], 0);
  const Targets targets = locate(op, warp, request);
  const Held *operands = warp.row<Held>(op->slot[2]), *replacements = warp.row<Held>(op->slot[3]);
  PerLane<Held> before;
  for_each_lane(warp.active & ~targets.global, [&](uint32_t lane) {
    T& cell = *reinterpret_cast<T*>(targets.pointers[lane]);
    before[lane] = cell;
    cell = update(atomic, cell, operands[lane], replacements[lane], false);
  });
  for (Mask left = targets.global; left != 0;) {
    // Neighbours with one address share one exchange.
    std::byte* const pointer = targets.pointers[first_lane(left)];
    Mask lanes = 0;
    for (; left != 0 && targets.pointers[first_lane(left)] == pointer; left &= left - 1) lanes |= left & -left;

    const std::atomic_ref<T> cell(*reinterpret_cast<T*>(pointer));
    T old = cell.load(), value;
    do {
      value = old;
      for (const uint32_t lane : Lanes(lanes)) {
        before[lane] = value;
        value = update(atomic, value, operands[lane], replacements[lane], true);
      }
      // Leaving the value alone spares other threads' caches.
    } while (value != old && !cell.compare_exchange_weak(old, value));
  }
  write_lanes(*op, warp, op->slot[0], before);
}

template <class T, auto update = updated<T>>
constexpr Handler run_atomic = handler_for<update_memory<T, update>>;

Handler handler_of(const Atomic& atomic) {
  if (atomic.type.bits == 16) return run_atomic<uint16_t>;
  if (atomic.update == Update::add && atomic.type == ptx::f32) return run_atomic<uint32_t, added_singles>;
  const bool adds = atomic.update == Update::add && !atomic.type.is_float();
  if (atomic.type.bits == 64) return adds ? run_atomic<uint64_t, added<uint64_t>> : run_atomic<uint64_t>;
  return adds ? run_atomic<uint32_t, added<uint32_t>> : run_atomic<uint32_t>;
}

}  // namespace

void decode_atomic(Decoder& d) {
  const size_t first = d.is(Opcode::atom) ? 1 : 0;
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
  for (size_t i = 0; i < count; ++i) {
    const Value at = d.whole_address({address.space, address.base, address.offset + i * type.bytes()});
    d.emit({.run = handler_of(atomic),
            .results = {results[i]},
            .sources = {at, operands[i], replacement},
            .immediate = as_immediate(atomic),
            .counter = d.new_access(
                {.kind = kind, .counted = i == 0, .uses_l1 = false, .racy = is_read, .may_wait = may_wait})});
  }
  if (signals) complete_transaction(d, d.address(2, address.space), type.bytes());
  if (is_read) note_poll(d, address.space, results[0]);
}

}  // namespace wg::sim
