// cp.async, and the table of its family.
#include "sim/ops/asynchronous.h"

#include "sim/exec/access.h"
#include "sim/exec/block.h"
#include "sim/ops/control.h"
#include "sim/ops/families.h"
#include "sim/ops/lanewise.h"
#include "sim/ops/mbarriers.h"
#include "sim/ops/memory_modifiers.h"

namespace wg::sim {
namespace {

// Slots: the destination, the source, and how many bytes come from it. The store's counter is the next.
template <uint32_t bytes>
[[gnu::noinline]] void copy_to_shared(const Op* op, Warp& warp) {
  const uint32_t* given = warp.row<uint32_t>(op->slot[2]);
  Request from(ptx::Space::global, AccessKind::load, bytes, 0, op->counter);
  Request to(ptx::Space::shared, AccessKind::store, bytes, warp.active, op->counter + 1);
  to.set_addresses(warp, op->slot[0], 0);
  from.set_addresses(warp, op->slot[1], 0);
  for (uint32_t lane = 0; lane < warp_size; ++lane) from.lanes |= lane_bits<Mask>[lane] & -Mask{given[lane] >= bytes};
  from.lanes &= warp.active;
  const Targets sources = locate(op, warp, from);
  PerLane<LaneBytes> stored;
  if (warp.observer) {
    stored = {};
    for (const uint32_t lane : Lanes(from.lanes)) std::memcpy(stored[lane].data(), sources.pointers[lane], bytes);
    to.stored = {stored[0].data(), sizeof(LaneBytes)};
  }
  const Targets destinations = locate(op, warp, to);
  for_each_lane(from.lanes,
                [&](uint32_t lane) { std::memcpy(destinations.pointers[lane], sources.pointers[lane], bytes); });
  for (const uint32_t lane : Lanes(warp.active & ~from.lanes)) {
    std::memset(destinations.pointers[lane], 0, bytes);
    for (uint32_t i = 0; i < given[lane]; ++i)
      destinations.pointers[lane][i] = *locate_bytes(op, warp, lane, from.addresses[lane] + i, 1);
  }
}

uint32_t unless_ignored(uint32_t bytes, bool ignored) { return ignored ? 0 : bytes; }

void decode_async_copy(Decoder& d) {
  const bool hinted = d.accept("L2::cache_hint"), uses_l1 = accept_cache_hints(d);
  d.require(d.space() == ptx::Space::shared && d.space() == ptx::Space::global, "its state spaces");
  const uint64_t bytes = d.literal(2);
  d.require(bytes == 4 || bytes == 8 || bytes == 16, "its size");
  Value given = d.kernel.constant(Width::narrow, bytes);
  if (d.operand_count() == (hinted ? 5 : 4)) {
    const ptx::Operand& limit = d.operand(3);
    const bool is_flag = limit.kind == ptx::Operand::Kind::reg && d.scope.body.registers[limit.index] == ptx::pred;
    given = is_flag ? d.temporary({Opcode::compute}, formula<unless_ignored>.run, Width::narrow,
                                  {given, d.in(3, ptx::pred)})
                    : d.in(3, ptx::b32);
  }
  const uint32_t counter = d.new_access({.engine = Engine::async_copy, .uses_l1 = uses_l1});
  d.new_access({.kind = AccessKind::store, .engine = Engine::async_copy});
  d.emit({.run = bytes == 16  ? handler_for<copy_to_shared<16>>
                 : bytes == 8 ? handler_for<copy_to_shared<8>>
                              : handler_for<copy_to_shared<4>>,
          .sources = {d.whole_address(d.address(0, ptx::Space::shared)),
                      d.whole_address(d.address(1, ptx::Space::global)), given},
          .counter = counter});
}

const Op* observe_commit(const Op* op, Warp& warp) {
  warp.observer->on_async_commit(threads_at(op, warp, warp.active), static_cast<Engine>(op->immediate));
  return op + 1;
}

const Op* observe_wait(const Op* op, Warp& warp) {
  warp.observer->on_async_wait(threads_at(op, warp, warp.active), static_cast<Engine>(op->immediate),
                               *warp.row<uint32_t>(op->slot[0]));
  return op + 1;
}

// Every block gets its turn here, so none is ever cancelled, as PTX allows.
void decode_launch_control(Decoder& d) {
  if (d.accept("query_cancel")) {
    const ptx::Type type = d.accept("is_canceled") ? ptx::pred : ptx::b32;
    const size_t count = d.accept("v4") ? 4 : 1;
    d.accept_rest();
    for (const Value result : d.outs(0, type, count)) emit_copy(d, result, d.kernel.constant(width_of(type), 0));
    return;
  }
  d.expect_one({"try_cancel"});
  decode_cancel_response(d);
}

void decode_cp(Decoder& d) {
  const bool reduces = d.accept("reduce");
  d.expect_one({"async"});
  if (d.accept("bulk")) return decode_bulk_copy(d, reduces);
  if (decode_async_group(d, Engine::async_copy)) return;
  if (!d.accept("mbarrier")) return decode_async_copy(d);
  d.expect_one({"arrive"});
  d.expect_one({"b64"});
  const Address address = d.address(0, d.space());
  // Without .noinc, the barrier waits for one more arrival, which comes at once.
  const bool arrives = d.accept("noinc");
  if (d.kernel.is_observed) emit_mbarrier(d, MbarrierAction::track_copies, address, d.kernel.constant(Width::wide, 0));
  if (arrives) emit_mbarrier(d, MbarrierAction::arrive, address, d.kernel.constant(Width::wide, 1));
}

}  // namespace

bool decode_async_group(Decoder& d, Engine engine) {
  const bool all = d.accept("wait_all"), commits = d.accept("commit_group"), waits = d.accept("wait_group");
  const auto its_engine = static_cast<uint64_t>(engine);
  if (all || commits) d.observe(observe_commit, {}, its_engine);
  if (all || waits) d.observe(observe_wait, {d.kernel.constant(Width::narrow, all ? 0 : d.literal(0))}, its_engine);
  return all || commits || waits;
}

void decode_async(Decoder& d) {
  switch (d.form.opcode) {
    case Opcode::cp: return decode_cp(d);
    case Opcode::mbarrier: return decode_mbarrier(d);
    case Opcode::tensormap: return decode_tensormap(d);
    case Opcode::launch_control: return decode_launch_control(d);
    default: throw Unsupported{};
  }
}

}  // namespace wg::sim
