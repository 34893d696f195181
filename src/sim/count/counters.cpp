#include "sim/count/counters.h"

#include <algorithm>

#include "sim/count/launch_sums.h"
#include "sim/exec/access_cache.h"

namespace wg::sim {

Counters::Counters(LaunchSums& sums, bool is_repeat)
    : segments_(sums.segments_.data()), accesses_(sums.accesses_.data()), sums_(&sums), is_repeat_(is_repeat) {}

// Since Ampere, one instruction counts the lanes that increment each word.
AccessKind Counters::bank_rule_of(uint32_t access, AccessKind kind) const {
  const bool is_combined =
      kind == AccessKind::reduction && sums_->architecture_ >= 80 && sums_->program_.accesses[access].is_increment;
  return is_combined ? AccessKind::store : kind;
}

void Counters::on_access(const Access& access) {
  const Mask lanes = access.threads.lanes;
  if (access.space == ptx::Space::param) return;
  if (access.space == ptx::Space::shared || access.space == ptx::Space::local) {
    PerLane<uint32_t> offsets;
    for (const uint32_t lane : Lanes(lanes)) offsets[lane] = access.address(lane);
    if (access.space == ptx::Space::local) return on_local(access.index, local_traffic(offsets, lanes, access.bytes));
    return on_shared(access.index,
                     shared_traffic(offsets, lanes, access.bytes, bank_rule_of(access.index, access.kind)));
  }
  PerLane<LineUse> lines;
  const Traffic traffic = global_traffic(access.addresses, lanes, access.bytes, lines);
  TrackedRange range;
  for (const auto [line, sectors] : std::span(lines).first(traffic.lines)) {
    // A line may be in two allocations, if they are registered host memory, or in none, if it is out of bounds.
    const uint64_t address = line * line_bytes + first_lane(sectors) * sector_bytes;
    if (!range.holds(address, 1)) {
      const Allocation* allocation = access.allocations.find(address);
      if (!allocation) allocation = access.allocations.find(address + sector_bytes - 1);
      if (!allocation) continue;
      range = sums_->track(*allocation, access.kind);
    }
    const LineUse use{range.line_of(address), sectors};
    range.footprint->touch(use.line, sectors);
    if (line_hash(use.line) <= slot_.highest_hash) sums_->caches().add(slot_, 0, access.index, range.begin, use);
  }
  accesses_[access.index].global.add(traffic);
  take_turn();
}

void Counters::on_group(const TrackedRange& range, uint64_t lowest, GroupTraffic& traffic) {
  if (is_repeat_) return;
  const uint64_t first_line = range.line_of(lowest);
  if (!try_on_group(range, first_line, traffic)) {
    ++traffic.times;
    for (const auto [line, sectors] : traffic.runs) range.footprint->touch(first_line + line, sectors);
  }
  sample_group(range, first_line, traffic);
}

void Counters::sample_group(const TrackedRange& range, uint64_t first_line, const GroupTraffic& traffic) {
  // It only falls.
  const uint32_t highest = slot_.highest_hash;
  if (highest == 0) return;
  // The sampled lines are side by side, from the first whose hash wraps round.
  const uint32_t first_hash = line_hash(first_line), count = traffic.hash_steps.size();
  const uint32_t* steps = traffic.hash_steps.data();
  uint32_t unwrapped = 0;
  for (uint32_t i = 0; i < count / chunk_lanes * chunk_lanes; ++i) unwrapped += steps[i] < -first_hash ? 1 : 0;
  for (uint32_t i = unwrapped; i < unwrapped + count; ++i) {
    const uint32_t at = i - (count & -uint32_t{i >= count});
    if (first_hash + steps[at] > highest) return;
    for (uint32_t index = traffic.first_uses[at]; index < traffic.first_uses[at + 1]; ++index) {
      const GroupTraffic::Use& use = traffic.uses[index];
      sums_->caches().add(slot_, use.turn, use.access, range.begin, {first_line + use.line, use.sectors});
    }
  }
}

void Counters::sample_sector(SmSlot& slot, const AccessGroup::Member& member, const TrackedRange& range,
                             uint64_t sector) const {
  sums_->caches().add(slot, member.turn, member.access, range.begin,
                      {sector / line_sectors, lane_bit(sector % line_sectors)});
}

void Counters::on_shared(uint32_t access, uint32_t requests, uint32_t conflicts) const {
  sums_->add_shared(access, requests, conflicts, conflicts);
}

}  // namespace wg::sim
