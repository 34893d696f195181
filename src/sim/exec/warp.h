// A warp: its registers, and the paths that its lanes are on.
//
// One path runs at a time, always the ready one that is furthest behind (ptx/flow.h), and paths merge when they reach
// the same Op. A loop that seems to be waiting yields to other warps, and to lanes of its own warp that it has starved.
#pragma once

#include <cstddef>
#include <vector>

#include "sim/count/counters.h"
#include "sim/exec/access_cache.h"
#include "sim/exec/lanes.h"
#include "sim/exec/local_memory.h"
#include "sim/exec/op.h"

namespace wg::sim {

class Block;

enum PollScope : uint8_t { poll_block = 1, poll_grid = 2 };

class Warp {
  static constexpr int32_t max_loop_budget = 1 << 18;
  static const Op* never() { return reinterpret_cast<const Op*>(UINTPTR_MAX); }

 public:
  // What decides whether a jump can simply be made.
  struct JumpState {
    const Op* rejoin = never();             // The first ready path at this depth.
    uint64_t poll_hash = 0;                 // Of the polls since a loop last repeated.
    int32_t loop_budget = max_loop_budget;  // Backward jumps use it up, and then the warp yields.
  };

  // As the mode of a jump that repeats a loop: after so many passes, other warps have their turn. A power of two.
  static constexpr uint16_t passes_in_turn = 4;
  static constexpr uint32_t scratch_bytes = 64 << 10;

  std::byte* registers = nullptr;
  Mask active = 0;
  Mask alive = 0;
  Mask outside_guard = 0;  // The active lanes, while a guard leaves some out.
  const Op* resume = nullptr;
  Counters counters;
  AccessCache* access_caches = nullptr;  // For each of the Program's accesses.
  std::byte* shared = nullptr;
  uint32_t shared_bytes = 0;
  uint32_t index = 0;
  Block* block = nullptr;
  std::byte* scratch = nullptr;  // For native code, and shared by the worker's warps.
  uintptr_t stack_floor = 0;     // Native code that finds the host's stack this deep lets a handler unwind it.
  const Op* barrier = nullptr;   // The last that it, or some of its lanes, came to.
  uint8_t barrier_id = 0;
  uint64_t cycles = 0;
  Observer* observer = nullptr;  // The grid's.
  LocalMemory local;

  // Lanes on other paths that take part in the running shuffle or vote, and the values that they brought.
  Mask partners = 0;
  PerLane<uint64_t> delivered{};

  PerLane<std::vector<uint64_t>> saved_registers;
  PerLane<uint32_t> last_sites{};  // For Observer::on_last_instruction.

  template <class T>
  T* row(Slot slot) const {
    return reinterpret_cast<T*>(registers + slot);
  }
  Mask& predicate(Slot slot) const { return *row<Mask>(slot); }
  void set_predicate(Slot slot, Mask value) const { predicate(slot) = (predicate(slot) & ~active) | (value & active); }

  void set_constants(std::span<const Constant> constants) const;

  void start(const Op* entry, Mask lanes) {
    resume = entry;
    active = alive = lanes;
    cycles = 0;
    depth_ = 0;
    jump_state_.loop_budget = max_loop_budget;
    jump_state_.poll_hash = last_poll_hash_ = 0;
    partners = 0;
    polls_ = 0;
    lanes_run_ = lanes;
  }

  // Each of these ends a segment, and returns what its handler must return.
  const Op* go_to(const Op* target) { return target < jump_state_.rejoin ? target : park_and_choose(target); }
  const Op* jump(const Op* from, int32_t distance) {
    if (distance > 0) return go_to(from + distance);
    if (jump_state_.poll_hash != 0 || --jump_state_.loop_budget <= 0) return repeat_after_poll(from + distance);
    const bool ends_turn = from->mode != 0 && (jump_state_.loop_budget & (from->mode - 1)) == 0;
    return ends_turn ? repeat_after_others(from + distance) : go_to(from + distance);
  }
  const Op* diverge(const Op* branch, Mask taken);
  const Op* exit();
  const Op* wait_at_barrier(const Op* after, BarrierUse use);
  const Op* wait_at_warp_sync(const Op* after, const uint32_t* members, const PerLane<uint64_t>& offered);

  // For branches with many targets: sends some active lanes on, `depth_change` calls deeper. `choose` must follow.
  void send(Mask lanes, const Op* target, int depth_change = 0);
  const Op* choose();

  const JumpState& jump_state() const { return jump_state_; }
  uint32_t depth() const { return depth_; }

  // The running lanes saw `value` somewhere that another thread may write.
  void note_poll(uint64_t value, PollScope scope) {
    jump_state_.poll_hash = (jump_state_.poll_hash * 0x9e3779b97f4a7c15 + value) | uint64_t{1} << 63;
    polls_ |= scope;
  }

 private:
  enum class Wait : uint8_t { none, yielded, at_warp_sync, at_barrier };

  struct Path {
    const Op* op;
    Mask lanes;
    uint32_t depth;
    Wait wait = Wait::none;
    BarrierUse barrier;
    Mask partners = 0;
  };

  void park(const Path& path);
  const Op* park_and_choose(const Op* target);
  const Op* repeat_after_poll(const Op* target);
  const Op* repeat_after_others(const Op* target);
  const Op* run_furthest_behind();
  Mask lanes_waiting(Wait wait) const;
  bool wake(Wait wait, Mask lanes);
  Mask lanes_in_complete_syncs() const;
  bool finish_warp_syncs(Mask lanes);
  const Op* arrive_together();

  JumpState jump_state_;
  uint32_t depth_ = 0;
  uint64_t last_poll_hash_ = 0;
  Mask lanes_run_ = 0;  // Since the warp last yielded.
  uint8_t polls_ = 0;
  std::vector<Path> paths_;  // All but the running one.
  PerLane<Mask> members_{};
  PerLane<uint64_t> offered_{};
};

Threads threads_at(const Op* op, const Warp& warp, Mask lanes);

}  // namespace wg::sim
