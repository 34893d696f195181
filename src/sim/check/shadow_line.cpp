#include "sim/check/shadow_line.h"

#include <algorithm>

#include "sim/check/signals.h"

namespace wg::sim {
namespace {

constexpr uint64_t work_of_comparison = 4;
constexpr uint64_t work_of_race = 200;

bool is_strong(const AccessRecord& record) { return record.is_strong; }

}  // namespace

ShadowLine::Others& LineChecker::others() const {
  if (!line.others) {
    budget.hold(sizeof(ShadowLine::Others));
    line.others = std::make_unique<ShadowLine::Others>();
  }
  return *line.others;
}

void LineChecker::check(const AccessList& list, const AccessRecord& access, const AccessList* same_values) const {
  if ((list.bytes() & access.live) == 0) return;
  budget.spend(work_of_comparison * list.records().size());
  for (const AccessRecord& earlier : list.records()) {
    if ((earlier.live & access.live) == 0 || may_be_unordered(earlier, access, space)) continue;
    if (const auto lanes = find_unordered_lanes(order, earlier, access, same_values)) report(earlier, access, *lanes);
  }
}

void LineChecker::report(const AccessRecord& earlier, const AccessRecord& later, LanePair lanes) const {
  budget.spend(work_of_race);
  const FindingKind kind = earlier.stamp.agent.engine != Engine::thread && earlier.stamp.block == later.stamp.block
                               ? FindingKind::unawaited_copy
                               : FindingKind::data_race;
  const RaceScope scope = earlier.stamp.block != later.stamp.block             ? RaceScope::grid
                          : earlier.stamp.agent.warp != later.stamp.agent.warp ? RaceScope::block
                                                                               : RaceScope::warp;
  if (!findings.is_new(kind, later.site, earlier.site, scope)) return;
  const auto thread_of = [&](const AccessRecord& record, uint32_t lane) {
    return findings.thread_at({record.site, block_numbers[record.stamp.block], record.stamp.agent.warp}, lane,
                              record.kind);
  };
  const uint32_t offset = std::max(earlier.offset_of(lanes.earlier), later.offset_of(lanes.later));
  findings.add({.kind = kind,
                .at = thread_of(later, lanes.later),
                .other = thread_of(earlier, lanes.earlier),
                .location = findings.locate(space, number * shadow_line_bytes + offset),
                .scope = scope});
}

void LineChecker::load(const AccessRecord& access) const {
  ShadowLine::Others& rest = others();
  if ((line.writes.bytes() & access.live) != 0) {
    AccessRecord undisputed = access;
    undisputed.live &= ~rest.agreed;
    check(line.writes, undisputed, &rest.rewrites);
  }
  check(rest.updates, access);
  remember_load(access);
}

void LineChecker::remember_load(const AccessRecord& access) const {
  AccessList& reads = others().reads;
  reads.thin(budget);
  reads.add(access, budget);
}

void LineChecker::poll(const AccessRecord& access) const {
  line.writes.forget(access.live, is_strong);
  if (!line.others) return;
  line.others->rewrites.forget(access.live, is_strong);
  line.others->updates.forget(access.live);
}

void LineChecker::store(const AccessRecord& access, bool has_values) const {
  // Several warps may store the same fragment or tile, and nothing tells whether they agree.
  if (!has_values)
    line.writes.forget(access.live, [&](const AccessRecord& write) { return write.site == access.site; });
  check(line.writes, access);
  line.writes.forget(access.live);
  line.writes.add(access, budget);
  if (!line.others) return;
  uint64_t held = sizeof(ShadowLine::Others);
  LineMask left = line.others->agreed &= ~access.live;
  for (AccessList* list : {&line.others->reads, &line.others->updates, &line.others->rewrites}) {
    check(*list, access);
    list->forget(access.live);
    left |= list->bytes();
    held += list->bytes_held();
  }
  if (left != 0 || keeps_room) return;
  line.others.reset();
  budget.release(held);
}

void LineChecker::store_same_value(const AccessRecord& access) const {
  ShadowLine::Others& rest = others();
  if (rest.rewrites.thin(budget)) rest.agreed |= rest.rewrites.bytes();
  rest.rewrites.add(access, budget);
}

void LineChecker::update(const AccessRecord& access) const {
  ShadowLine::Others& rest = others();
  check(line.writes, access);
  check(rest.rewrites, access);
  check(rest.reads, access);
  rest.has_block_scoped_update |= space == ptx::Space::global && is_block_scoped(*access.site);
  if (rest.has_block_scoped_update) check(rest.updates, access);
  remember_update(access);
}

void LineChecker::remember_update(const AccessRecord& access) const {
  ShadowLine::Others& rest = others();
  // It has seen the earlier ones, so what follows it follows them. A reduction sees nothing.
  if (access.kind == AccessKind::atomic) rest.updates.forget(access.live);
  rest.updates.thin(budget);
  rest.updates.add(access, budget);
}

bool LineChecker::has_concurrent_store(const AccessRecord& access) const {
  const auto is_concurrent = [&](const AccessRecord& earlier) {
    return (earlier.live & access.live) != 0 && find_unordered_lanes(order, earlier, access);
  };
  return std::ranges::any_of(line.writes.records(), is_concurrent) ||
         (line.others && std::ranges::any_of(line.others->rewrites.records(), is_concurrent));
}

void LineChecker::forget_ordered(bool is_new) const {
  const auto is_ordered = [&](const AccessRecord& record) {
    return is_new || record.stamp.block != order.block() || (record.lanes & ~order.before_block(record.stamp)) == 0;
  };
  line.writes.forget(~LineMask{0}, is_ordered);
  if (!line.others) return;
  for (AccessList* list : {&line.others->reads, &line.others->updates, &line.others->rewrites})
    list->forget(~LineMask{0}, is_ordered);
  line.others->agreed &= line.writes.bytes();
}

}  // namespace wg::sim
