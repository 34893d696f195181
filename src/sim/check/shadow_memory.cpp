#include "sim/check/shadow_memory.h"

#include <algorithm>

#include "sim/exec/access_cache.h"

namespace wg::sim {
namespace {

using ptx::Space;

constexpr uint64_t work_of_line = 30;

bool holds_all(const Region& region, const Access& access) {
  if (access.stride) return true;
  const uint64_t begin = region.address, last = begin + region.size - 1;
  uint64_t outside = 0;
  for_each_lane(access.threads.lanes,
                [&](uint32_t lane) { outside |= (access.addresses[lane] - begin) | (last - access.addresses[lane]); });
  return static_cast<int64_t>(outside) >= 0;
}

// What a lane overwrites, taking lanes to store in order.
const std::byte* value_before(const Access& access, uint32_t lane, Mask earlier_lanes) {
  const std::byte* value = access.old_value(lane);
  for (const uint32_t other : Lanes(earlier_lanes)) {
    if (access.addresses[other] == access.addresses[lane]) value = access.new_value(other);
  }
  return value;
}

// Shared addresses a little below 0 wrap around. They are reported as out of bounds.
bool is_below_zero(uint64_t line) { return line >= (1U << 31) / shadow_line_bytes; }

bool ends_with(const AccessList& list, Stamp stamp, LineMask bytes) {
  return (list.bytes() & bytes) != 0 && list.records().back().stamp.time == stamp.time;
}

}  // namespace

ShadowMemory::ShadowMemory(const CheckedLaunch& launch, const std::vector<uint64_t>& block_numbers)
    : findings_(launch.findings),
      budget_(launch.budget),
      block_numbers_(block_numbers),
      most_logged_loads_(std::clamp<uint64_t>(budget_.limits().bytes / 32 / AccessLog::bytes_of_request, 256, 8192)),
      kind_(launch.kind),
      finished_parts_(budget_),
      global_(budget_) {}

void ShadowMemory::end_part() {
  global_.drain([&](uint64_t number, ShadowLine& line) { finished_parts_.take(number, line); });
}

void ShadowMemory::absorb(ShadowMemory& other) {
  finished_parts_.take(other.finished_parts_);
  // A thread that never wrote an allocation has no records of what it read there.
  for (const auto& [address, region] : other.regions_) {
    const Region& own = regions_.try_emplace(address, Region{address, region.size, region.is_written}).first->second;
    if (own.is_written != region.is_written) throw DryRunBudget::Stop{};
  }
}

// Null out of bounds.
Region* ShadowMemory::region_of(const Access& access, uint32_t lane) {
  if (access.index >= last_regions_.size()) last_regions_.resize(access.index + 1);
  Region*& region = last_regions_[access.index];
  if (region && access.address(lane) - region->address < region->size) return region;
  const Allocation* allocation = access.allocations.find(access.address(lane));
  if (!allocation) return nullptr;
  return region =
             &regions_.try_emplace(allocation->address, Region{allocation->address, allocation->size}).first->second;
}

bool ShadowMemory::try_to_log(Region& region, const Access& access, const AccessRecord& record,
                              const Context& context) {
  if (region.is_written || access.issuer) return false;
  if (!region.log.admits(access.kind)) {
    region.is_written = true;
    record_log(region, context);
    return false;
  }
  if (context.space == Space::global) {
    // So much has been read, and nothing written, that it must be an input.
    const bool is_input = region.log.size() >= most_logged_loads_ || region.size > UINT32_MAX;
    if (!holds_all(region, access)) return false;
    if (is_input) return true;
  } else if (region.log.size() >= most_logged_loads_) {
    record_log(region, context);
  }
  region.log.add(record, access, region.address, budget_);
  return true;
}

void ShadowMemory::record_log(Region& region, const Context& context) {
  region.log.replay(region.address, [&](uint64_t number, const AccessRecord& part) {
    if (context.space == Space::shared && is_below_zero(number)) return;
    const LineChecker checker = checker_for(number, context);
    part.kind == AccessKind::load ? checker.remember_load(part) : checker.remember_update(part);
  });
}

void ShadowMemory::note_writes(const Access& access, const Context& context) {
  for (const uint32_t lane : Lanes(access.threads.lanes)) {
    Region* region = context.space == Space::shared ? &context.shared.region : region_of(access, lane);
    if (!region) continue;
    if (!std::exchange(region->is_written, true)) record_log(*region, context);
    if (lane == first_lane(access.threads.lanes) && (context.space == Space::shared || holds_all(*region, access)))
      return;
  }
}

LineChecker ShadowMemory::checker_for(uint64_t number, const Context& context) {
  budget_.spend(work_of_line);
  const auto [space, order, shared] = context;
  if (space == Space::global)
    return {order, findings_, budget_, block_numbers_, space, number, global_[number], kind_ != DryRunKind::whole};
  if (number >= shared.lines.size()) {
    budget_.hold((number + 1 - shared.lines.size()) * sizeof(SharedShadow::Line));
    shared.lines.resize(number + 1);
  }
  SharedShadow::Line& line = shared.lines[number];
  const LineChecker checker{order, findings_, budget_, block_numbers_, space, number, line.accesses, true};
  if (shared.owner) {
    if (std::exchange(line.block, *shared.owner) != *shared.owner) {
      line.written = 0;
      checker.forget_ordered(true);
    }
    return checker;
  }
  if (line.barrier == order.last_barrier() && line.block == order.block()) return checker;
  if (std::exchange(line.block, order.block()) != order.block()) line.written = 0;
  line.barrier = order.last_barrier();
  checker.forget_ordered(false);
  return checker;
}

void ShadowMemory::store(const Access& access, const AccessRecord& record, const LineChecker& checker,
                         SharedShadow& shared) {
  const bool is_shared = access.space == Space::shared;
  LineMask unset = 0;
  if (is_shared)
    unset = ~std::exchange(shared.lines[checker.number].written, shared.lines[checker.number].written | record.live);
  if (!access.has_values()) return checker.store(record, false);
  // The blocks that this one stands for may store other values.
  if (is_shared && kind_ == DryRunKind::examples) {
    if (record.stride == 0 && count_lanes(record.lanes) > 1) throw DryRunBudget::Stop{};
    return checker.store(record, true);
  }

  const uint32_t first = first_lane(record.lanes);
  const ShadowLine& line = checker.line;
  const bool meets_own_request = ends_with(line.writes, record.stamp, record.live) ||
                                 (line.others && ends_with(line.others->rewrites, record.stamp, record.live));
  const Mask earlier_lanes = meets_own_request ? access.threads.lanes & lowest_bits(first) : 0;
  Mask changing = (unset & record.live) == record.live ? record.lanes : 0;
  const bool is_plain = earlier_lanes == 0 && (unset & record.live) == 0;
  if (is_plain) changing = record.lanes & ~access.unchanged;
  for (const uint32_t lane : Lanes(is_plain ? 0 : record.lanes & ~changing)) {
    if (!are_equal(access.new_value(lane), value_before(access, lane, earlier_lanes), access.bytes) ||
        (unset & record.bytes_of_lane(lane)) != 0) {
      changing |= lane_bit(lane);
    }
  }
  for (const uint32_t lane : Lanes(record.stride == 0 && !record.is_one_value ? record.lanes & ~lane_bit(first) : 0)) {
    if (are_equal(access.new_value(lane), access.new_value(first), access.bytes)) continue;
    if (!record.is_strong) checker.report(record, record, {first, lane});
    changing = record.lanes;
    break;
  }
  if (changing == record.lanes) return checker.store(record, true);
  // That the next tile holds the same values as the last is chance, and no excuse for a missing barrier.
  if (is_shared && record.site->traits.copies_global && !checker.has_concurrent_store(record))
    return checker.store(record, true);
  if (changing != 0) checker.store(record.part(changing), true);
  checker.store_same_value(record.part(record.lanes & ~changing));
}

void ShadowMemory::add(const Access& access, const AccessRecord& record, bool polls, const BlockOrder& order,
                       SharedShadow& shared) {
  const Context context{access.space, order, shared};
  const bool is_shared = access.space == Space::shared;
  if (access.kind == AccessKind::load || (is_shared && access.kind != AccessKind::store)) {
    Region* region = is_shared ? &shared.region : region_of(access, first_lane(record.lanes));
    if (!polls && region && try_to_log(*region, access, record, context)) return;
    // A poll must see the atomics before it.
    if (polls && is_shared && !region->log.admits(access.kind)) note_writes(access, context);
  }
  if (access.kind != AccessKind::load) note_writes(access, context);
  const auto add_to_line = [&](uint64_t number, const AccessRecord& part) {
    if (access.space == Space::shared && is_below_zero(number)) return;
    const LineChecker checker = checker_for(number, context);
    if (access.kind == AccessKind::load) return polls ? checker.poll(part) : checker.load(part);
    access.kind == AccessKind::store ? store(access, part, checker, shared) : checker.update(part);
  };
  if (!access.issuer && access.stride) return for_each_record(record, access.address(0), *access.stride, add_to_line);
  if (!access.issuer) return for_each_record(record, access.addresses, access.offset, add_to_line);
  // All pieces are the issuer's, so those in one line make one record.
  for (Mask left = record.lanes; left != 0;) {
    const uint64_t line = access.address(first_lane(left)) / shadow_line_bytes;
    AccessRecord part = record;
    uint32_t begin = shadow_line_bytes, end = 0;
    for (; left != 0 && access.address(first_lane(left)) / shadow_line_bytes == line; left &= left - 1) {
      const uint32_t offset = access.address(first_lane(left)) % shadow_line_bytes;
      part.live |= line_mask(offset, access.bytes);
      begin = std::min(begin, offset);
      end = std::max(end, offset + access.bytes);
    }
    part.lanes = lane_bit(*access.issuer);
    part.origin = static_cast<int16_t>(begin);
    part.bytes = static_cast<uint8_t>(end - begin);
    add_to_line(line, part);
  }
}

}  // namespace wg::sim
