// Barriers for a cluster, a block, a warpgroup, and for lanes of a warp.
#include "base/format.h"
#include "sim/exec/cluster.h"
#include "sim/ops/control.h"
#include "sim/ops/families.h"
#include "sim/ops/lanewise.h"

namespace wg::sim {
namespace {

enum class BarrierAction : uint16_t { sync, arrive, red };
enum class BarrierReduction : uint16_t { popc, all, any };

[[gnu::noinline]] const Op* wait_at(const Op* op, Warp& warp, BarrierUse use) {
  warp.counters.on_segment(op->counter, warp.active);
  if (warp.observer) warp.observer->on_barrier_arrive(threads_at(op, warp, warp.active), use);
  warp.barrier = op;
  warp.barrier_id = use.id;
  if (warp.active != warp.alive) return warp.wait_at_barrier(op + op->next, use);
  warp.resume = op + op->next;
  warp.block->arrive(warp, use);
  return nullptr;
}

const Op* run_syncthreads(const Op* op, Warp& warp) {
  if (warp.active != all_lanes) return wait_at(op, warp, {});
  warp.counters.on_segment(op->counter, all_lanes);
  return warp.block->wait_for_all(warp, op);
}

// Slots: the barrier, the number of threads or 0, and a predicate.
const Op* run_barrier(const Op* op, Warp& warp) {
  const uint32_t lane = first_lane(warp.active);
  const uint32_t id = warp.row<uint32_t>(op->slot[0])[lane], threads = warp.row<uint32_t>(op->slot[1])[lane];
  const auto action = static_cast<BarrierAction>(op->mode);
  if (id >= Block::barrier_count || threads % warp_size != 0 || threads > gpu::max_threads_per_block ||
      (threads == 0 && action == BarrierAction::arrive)) {
    fail(op, warp, warp.active, FaultKind::trap, format("there is no barrier {} for {} threads", id, threads));
  }
  if (action == BarrierAction::red) warp.block->vote(warp, id, warp.predicate(op->slot[2]));
  return wait_at(
      op, warp, {static_cast<uint8_t>(id), static_cast<uint8_t>(threads / warp_size), action != BarrierAction::arrive});
}

const Op* run_warpgroup_barrier(const Op* op, Warp& warp) {
  const auto id = static_cast<uint8_t>(Block::barrier_count + warp.index / gpu::warps_per_warpgroup);
  return wait_at(op, warp, {id, gpu::warps_per_warpgroup});
}

void arrive_at_cluster(const Op* op, Warp& warp) { warp.block->cluster.arrive(op, warp); }

// It is alone in its segment, and runs again until the barrier has completed.
const Op* run_cluster_wait(const Op* op, Warp& warp) {
  Block& block = *warp.block;
  if (block.cluster.try_wait(op, warp)) {
    warp.counters.on_segment(op->counter, warp.active);
    return warp.go_to(op + op->next);
  }
  block.note_failed_wait(op, warp, first_lane(warp.active), "the cluster's barrier");
  block.yield(warp, false);
  warp.resume = op;
  return nullptr;
}

// Lanes that wait hold up their warp, so all of it must have arrived by then.
void decode_cluster_barrier(Decoder& d) {
  d.accept("aligned");
  d.accept_one({"release", "relaxed", "acquire"});
  const bool waits = d.expect_one({"arrive", "wait"}) == 1;
  if (!waits) d.emit({.run = handler_for<arrive_at_cluster>});
  sync_whole_warp(d);
  if (!waits) return;
  d.cost().per_warp = Counter::barriers;
  d.end_segment({.run = run_cluster_wait});
}

const Op* run_barrier_result(const Op* op, Warp& warp) {
  const Block::Votes votes = warp.block->votes_for(warp);
  const auto reduction = static_cast<BarrierReduction>(op->mode);
  if (reduction == BarrierReduction::popc) {
    for (const uint32_t lane : Lanes(warp.active)) write_lane(warp, op->slot[0], lane, votes.yes);
  } else {
    const bool holds = reduction == BarrierReduction::all ? votes.yes == votes.all : votes.yes > 0;
    warp.set_predicate(op->slot[0], holds ? all_lanes : 0);
  }
  return run_next(op, warp);
}

template <class Offered>
[[gnu::noinline]] const Op* sync_divergent(const Op* op, Warp& warp) {
  const uint32_t* members = warp.row<uint32_t>(op->slot[0]);
  Mask needed = 0;
  for (const uint32_t lane : Lanes(warp.active)) needed |= members[lane];
  if ((needed & warp.alive & ~warp.active) == 0) return warp.go_to(op + op->next);
  PerLane<uint64_t> offered;
  for (const uint32_t lane : Lanes(warp.active)) offered[lane] = read_lane<Offered>(warp, op->slot[1], lane);
  return warp.wait_at_warp_sync(op + op->next, members, offered);
}

template <class Offered>
const Op* run_warp_sync(const Op* op, Warp& warp) {
  warp.counters.on_segment(op->counter, warp.active);
  warp.partners = 0;
  return warp.active == warp.alive ? op + op->next : sync_divergent<Offered>(op, warp);
}

const Op* observe_warp_barrier(const Op* op, Warp& warp) {
  const Mask* members = warp.row<Mask>(op->slot[0]);
  for_each_group(warp.active, std::array{members}, [&](Mask lanes) {
    warp.observer->on_warp_barrier(threads_at(op, warp, lanes), members[first_lane(lanes)] & warp.alive);
  });
  return op + 1;
}

}  // namespace

void decode_barrier(Decoder& d) {
  if (d.accept("warp")) {
    d.expect_one({"sync"});
    d.cost().pipe = ptx::Pipe::none;
    const Value members = d.in(0, ptx::b32);
    return emit_warp_sync(d, members, members);
  }
  if (d.accept("cluster")) return decode_cluster_barrier(d);
  d.accept("cta");
  d.accept("aligned");
  d.cost().per_warp = Counter::barriers;
  const auto action = static_cast<BarrierAction>(d.expect_one({"sync", "arrive", "red"}));
  const bool reduces = action == BarrierAction::red;
  const uint16_t reduction = reduces ? d.expect_one({"popc", "and", "or"}) : 0;
  const ptx::Type type = reduces ? d.type() : ptx::b32;
  d.require(!reduces || (type == ptx::pred) == (reduction != 0), "its type");

  const size_t first = reduces ? 1 : 0;
  const bool counted = d.operand_count() == (reduces ? 4 : 2);
  const Value id = d.in(first, ptx::b32), zero = d.kernel.constant(Width::narrow, 0);
  if (action == BarrierAction::sync && !counted && id == zero && !d.kernel.is_observed)
    return d.end_segment({.form = {Opcode::syncthreads}, .run = run_syncthreads});
  ir::Instruction arrival{.run = run_barrier,
                          .sources = {id, counted ? d.in(first + 1, ptx::b32) : zero},
                          .mode = static_cast<uint16_t>(action)};
  if (reduces) arrival.sources.push_back(d.in(d.operand_count() - 1, ptx::pred));
  d.end_segment(std::move(arrival));
  if (reduces) d.emit({.run = run_barrier_result, .results = {d.out(0, type)}, .mode = reduction});
}

void emit_warp_sync(Decoder& decoder, Value members, Value offered) {
  decoder.observe(observe_warp_barrier, {members});
  const Handler run = by_row(decoder.kernel.values[offered].width, []<class T>(T) { return &run_warp_sync<T>; });
  decoder.end_segment({.form = {Opcode::warp_sync}, .run = run, .sources = {members, offered}});
}

void observe_whole_warp(Decoder& decoder) {
  if (decoder.kernel.is_observed)
    decoder.observe(observe_warp_barrier, {decoder.kernel.constant(Width::narrow, all_lanes)});
}

void sync_warpgroup(Decoder& decoder) {
  decoder.end_segment({.form = {Opcode::barrier}, .run = run_warpgroup_barrier});
}

void sync_whole_warp(Decoder& decoder) {
  const Value members = decoder.kernel.constant(Width::narrow, all_lanes);
  emit_warp_sync(decoder, members, members);
}

}  // namespace wg::sim
