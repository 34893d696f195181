// The observer that counts, and feeds the cache model. The plain path gives it whole accesses; the fast paths and
// native code call the parts that they need. It only adds to one worker's LaunchSums.
#pragma once

#include "sim/count/cache_model.h"
#include "sim/count/footprint.h"
#include "sim/count/group_traffic.h"
#include "sim/observer.h"

namespace wg::sim {

// A cache line each, so that two threads never write the same one.
struct alignas(64) SegmentSums {
  uint64_t executions = 0;
  uint64_t idle_lanes = 0;
  uint64_t divergences = 0;
};

struct alignas(64) AccessSums {
  struct Requests {
    uint64_t requests = 0;
    uint64_t sectors = 0;
    uint64_t ideal_sectors = 0;
    uint64_t lines = 0;

    void add(Traffic traffic, uint64_t times = 1) {
      requests += times;
      sectors += times * traffic.sectors;
      ideal_sectors += times * traffic.ideal_sectors;
      lines += times * traffic.lines;
    }
  };

  Requests global;
  uint64_t shared_requests = 0;
  uint64_t further_wavefronts = 0;
  uint64_t conflicts = 0;
  Requests local;
  std::array<uint64_t, placed_layouts> handled_moves{};  // Those that native code did not make, by layout.
};

// Each warp has one. `access` is an index among the Program's accesses.
class Counters final : public Observer {
 public:
  Counters() = default;
  explicit Counters(LaunchSums& sums, bool is_repeat = false);

  // The launch has its counts already, so whatever is costly to count may be left out.
  bool is_repeat() const { return is_repeat_; }

  void on_start(SmSlot slot) { slot_ = slot; }

  void on_access(const Access& access) override;

  void on_segment(uint32_t segment, Mask lanes) const {
    ++segments_[segment].executions;
    if (lanes != all_lanes) segments_[segment].idle_lanes += count_lanes(~lanes);
  }
  void on_whole_warps(uint32_t segment, uint32_t warps) const { segments_[segment].executions += warps; }
  void on_divergence(uint32_t segment) const { ++segments_[segment].divergences; }

  void on_local(uint32_t access, Traffic traffic) const { accesses_[access].local.add(traffic); }
  // The kind whose rule gives its bank conflicts.
  AccessKind bank_rule_of(uint32_t access, AccessKind kind) const;
  void on_shared(uint32_t access, BankTraffic traffic) const {
    AccessSums& sums = accesses_[access];
    ++sums.shared_requests;
    if (traffic.wavefronts == 1) return;
    sums.further_wavefronts += traffic.wavefronts - 1;
    sums.conflicts += traffic.conflicts;
  }

  void on_handled_move(uint32_t access, LaneLayout layout) const {
    ++accesses_[access].handled_moves[static_cast<size_t>(layout)];
  }

  // The global requests of a group, which are all inside `range`.
  void on_group(const TrackedRange& range, uint64_t lowest, GroupTraffic& traffic);

  // Only their part in the cache model.
  void sample_group(const TrackedRange& range, uint64_t first_line, const GroupTraffic& traffic);
  // All of on_group, if none of its lines is sampled. It calls nothing, and may give false with nothing counted.
  [[gnu::always_inline]] static bool try_on_group(const TrackedRange& range, uint64_t first_line,
                                                  GroupTraffic& traffic) {
    const uint64_t address = range.begin + first_line * line_bytes;
    uint64_t* touched = traffic.touched_at.empty()
                            ? nullptr
                            : &traffic.touched_at[line_hash(first_line) >> (32 - GroupTraffic::touched_bits)];
    if (!touched || *touched != address) {
      Footprint& footprint = *range.footprint;
      for (const auto [line, sectors] : traffic.runs) {
        if (!footprint.try_touch(first_line + line, sectors)) return false;
      }
      if (touched) *touched = address;
    }
    ++traffic.times;
    return true;
  }

  // For requests that have no pattern: their sums, and each of their sectors that the slot's highest hash lets pass.
  [[gnu::always_inline]] void on_global(uint32_t access, Traffic traffic, uint32_t requests = 1) const {
    accesses_[access].global.add(traffic);
    accesses_[access].global.requests += requests - 1;
  }
  void sample_sector(SmSlot& slot, const AccessGroup::Member& member, const TrackedRange& range, uint64_t sector) const;
  // The same in shared memory.
  void on_shared(uint32_t access, uint32_t requests, uint32_t conflicts) const;
  SmSlot& slot() { return slot_; }
  uint32_t highest_hash() const { return slot_.highest_hash; }

  // None of those takes the request's turn: its access does.
  void take_turn(uint32_t turns = 1) { slot_.turn += turns; }
  void give_back_turn() { --slot_.turn; }

  // For native code.
  SegmentSums* const& segments() const { return segments_; }
  AccessSums* const& accesses() const { return accesses_; }
  const uint64_t& turn() const { return slot_.turn; }

 private:
  SegmentSums* segments_ = nullptr;
  AccessSums* accesses_ = nullptr;
  SmSlot slot_;
  LaunchSums* sums_ = nullptr;
  bool is_repeat_ = false;
};

}  // namespace wg::sim
