#include "sim/ops/mbarriers.h"

#include <utility>

#include "sim/exec/access.h"
#include "sim/exec/cluster.h"
#include "sim/ops/control.h"
#include "sim/ops/lanewise.h"
#include "sim/ops/memory_modifiers.h"

namespace wg::sim {
namespace {

struct Mbarrier {
  int64_t pending : 21;
  int64_t expected : 21;
  int64_t transactions : 21;
  uint64_t phase : 1;

  // True if that ends the phase.
  bool apply(MbarrierAction action, uint64_t operand) {
    using enum MbarrierAction;
    const auto count = static_cast<int32_t>(operand & 0xfffff);
    if (action == init) *this = {count, count, 0, 0};
    if (action == arrive_drop) expected -= count;
    if (action == arrive || action == arrive_drop) pending -= count;
    if (action == expect_tx || action == complete_tx) transactions += action == expect_tx ? count : -count;
    if (action == init || pending != 0 || transactions != 0) return false;
    pending = expected, phase ^= 1;
    return true;
  }
};

struct MbarrierMode {
  MbarrierAction action;
  ptx::Space space;
};

void observe_mbarrier(const Op* op, const Warp& warp, Mask lanes, MbarrierAction action, uint32_t address,
                      bool completed) {
  if (!warp.observer) return;
  const auto [owner, offset] = warp.block->cluster.resolve(*warp.block, address);
  warp.observer->on_mbarrier(threads_at(op, warp, lanes), action, {owner.number, offset}, completed);
}

// Slots: the result, the address, and a count, state or parity.
[[gnu::noinline]] void use_mbarriers(const Op* op, Warp& warp) {
  using enum MbarrierAction;
  const auto [action, space] = std::bit_cast<MbarrierMode>(op->mode);
  Request request(space, AccessKind::store, sizeof(Mbarrier), warp.active, op->counter);
  request.set_addresses(warp, op->slot[1], op->immediate);
  request.is_mbarrier = true;
  const Targets targets = locate(op, warp, request);
  Mask unreported = 0;
  // Neighbours at one barrier make one event, which ends with its phase.
  const auto observe = [&](uint32_t lane, MbarrierAction done, bool completed) {
    if (!warp.observer) return;
    unreported |= lane_bit(lane);
    const Mask later = warp.active & ~lowest_bits(lane + 1);
    const auto is_like = [&](uint32_t next) {
      const uint64_t* operands = warp.row<uint64_t>(op->slot[2]);
      return request.addresses[next] == request.addresses[lane] &&
             (done >= test_state ? operands[next] == operands[lane] : !completed);
    };
    if (later != 0 && is_like(first_lane(later))) return;
    observe_mbarrier(op, warp, std::exchange(unreported, 0), done, request.addresses[lane], completed);
  };
  for (const uint32_t lane : Lanes(warp.active)) {
    Mbarrier barrier;
    targets.read<sizeof barrier>(lane, &barrier);
    const uint64_t operand = read_lane<uint64_t>(warp, op->slot[2], lane);
    if (action >= test_state) {
      const bool over = barrier.phase != (action == test_state ? std::bit_cast<Mbarrier>(operand).phase : operand % 2);
      write_lane(warp, op->slot[0], lane, over);
      observe(lane, action, over);
      if (!over) warp.block->note_failed_wait(op, warp, lane, "an mbarrier");
      continue;
    }
    write_lane(warp, op->slot[0], lane, std::bit_cast<uint64_t>(barrier));
    const bool completed = barrier.apply(action, operand);
    observe(lane, action, completed);
    targets.write<sizeof barrier>(lane, &barrier);
    warp.block->cluster.note_arrival();
  }
}

uint32_t pending_count(uint64_t state) { return std::bit_cast<Mbarrier>(state).pending; }

}  // namespace

void emit_mbarrier(Decoder& d, MbarrierAction action, const Address& address, Value operand,
                   std::optional<Value> result) {
  d.emit({.form = {Opcode::mbarrier},
          .run = handler_for<use_mbarriers>,
          .results = {result ? *result : d.kernel.new_value(Width::wide)},
          .sources = {address.base, d.to_width(operand, Width::wide)},
          .immediate = address.offset,
          .mode = std::bit_cast<uint16_t>(MbarrierMode{action, address.space}),
          .counter = new_mbarrier_access(d)});
}

void decode_mbarrier(Decoder& d) {
  using enum MbarrierAction;
  accept_ordering(d);

  d.accept("noComplete");
  d.expect_one({"b64"});
  const ptx::Space space = d.space();
  if (d.accept("inval")) return;
  if (d.accept("pending_count")) {
    d.form = {Opcode::compute};  // It reads a register, not the barrier.
    return compute(d, formula<pending_count>);
  }
  if (d.accept_one({"test_wait", "try_wait"})) {
    const bool by_parity = d.accept("parity");
    const Value over = d.out(0, ptx::pred);
    emit_mbarrier(d, by_parity ? test_parity : test_state, d.address(1, space),
                  d.in(2, by_parity ? ptx::b32 : ptx::b64), over);
    return note_poll(d, ptx::Space::shared, over);
  }
  const auto action =
      static_cast<MbarrierAction>(d.expect_one({"init", "arrive", "arrive_drop", "expect_tx", "complete_tx"}));
  if (action != arrive && action != arrive_drop)
    return emit_mbarrier(d, action, d.address(0, space), d.in(1, ptx::b32));

  const Address address = d.address(1, space);
  const bool expects = d.accept("expect_tx");
  if (expects) emit_mbarrier(d, expect_tx, address, d.in(2, ptx::b32));
  const Value count = d.operand_count() == 3 && !expects ? d.in(2, ptx::b32) : d.kernel.constant(Width::wide, 1);
  emit_mbarrier(d, action, address, count, d.out(0, ptx::b64));
}

bool accept_transaction(Decoder& d) {
  if (!d.accept("async")) return false;
  d.accept("mbarrier::complete_tx::bytes");
  return d.operand_count() == 3;
}

void complete_transaction(Decoder& d, const Address& mbarrier, uint32_t bytes) {
  emit_mbarrier(d, MbarrierAction::complete_tx, mbarrier, d.kernel.constant(Width::wide, bytes));
}

void complete_transaction(const Op* op, Warp& warp, uint32_t lane, uint32_t access, uint32_t mbarrier, uint32_t bytes) {
  Request request(ptx::Space::shared, AccessKind::store, sizeof(Mbarrier), lane_bit(lane), access);
  request.addresses.fill(mbarrier);
  request.is_mbarrier = true;
  const Targets targets = locate(op, warp, request);
  Mbarrier barrier;
  targets.read<sizeof barrier>(lane, &barrier);
  const bool completed = barrier.apply(MbarrierAction::complete_tx, bytes);
  targets.write<sizeof barrier>(lane, &barrier);
  observe_mbarrier(op, warp, lane_bit(lane), MbarrierAction::complete_tx, mbarrier, completed);
  warp.block->cluster.note_arrival();
}

uint32_t new_mbarrier_access(Decoder& d) { return d.new_access({.kind = AccessKind::store, .counted = false}); }

}  // namespace wg::sim
