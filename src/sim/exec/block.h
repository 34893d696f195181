// A thread block: its warps, shared memory and barriers. One object runs many blocks of a launch in turn.
#pragma once

#include <string>
#include <utility>

#include "sim/exec/program.h"
#include "sim/exec/warp.h"

namespace wg::sim {

class Cluster;
class Worker;
struct Grid;

class Block {
 public:
  enum class State : uint8_t { finished, busy, stalled };

  // Spare bytes on both sides of shared memory, for the same reason as DeviceMemory::margin.
  static constexpr uint32_t shared_margin = 1024;
  static constexpr uint32_t barrier_count = gpu::barriers_per_block;
  // Each warpgroup has one more, which PTX cannot name.
  static constexpr uint32_t warpgroups = gpu::max_threads_per_block / warp_size / gpu::warps_per_warpgroup;

  // The predicates that threads brought to bar.red.
  struct Votes {
    uint32_t yes = 0;
    uint32_t all = 0;
  };

  Block(Worker& worker, Cluster& cluster, uint32_t rank);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  void start(uint64_t number);
  // For a stand-in that goes on with the next block along x.
  void become_next();
  void clear_shared();
  // Again, after the parameters or constants have changed.
  void run_prologue();
  size_t bytes() const;

  // Returns early when the only warps left have yielded: `stalled` if they seem to wait for another block.
  State run();

  // Warps take turns in rounds, so that one that is woken again and again starves no other.
  Warp* next_runnable() {
    if (round_ == 0) round_ = std::exchange(runnable_, 0);
    if (round_ == 0) return nullptr;
    return &warps_[first_lane(std::exchange(round_, round_ & (round_ - 1)))];
  }

  void arrive(const Warp& warp, BarrierUse use) {
    Barrier& barrier = barriers_[use.id];
    barrier.waiting |= lane_bit(warp.index);
    if (use.warps != 0) return arrive_counted(warp, use);
    if (barrier.waiting == alive_) release(barrier);
  }

  // __syncthreads, for a warp whose lanes are together.
  const Op* wait_for_all(Warp& warp, const Op* op) {
    warp.barrier = op;
    warp.barrier_id = 0;
    warp.resume = op + op->next;
    barriers_[0].waiting |= lane_bit(warp.index);
    return barriers_[0].waiting == alive_ ? release(barriers_[0]) : nullptr;
  }

  // wait_for_all, for this warp and for the next ones of its round that are at `from` and pass the test. Gives how
  // many.
  template <class Test>
  uint32_t skip_to_barrier(Warp& first, const Op* from, const Op* barrier, Test passes) {
    const Op* after = barrier + barrier->next;
    Mask round = round_, arrived = 0;
    uint32_t count = 1;
    for (Warp* warp = &first;; round &= round - 1, ++count) {
      warp->barrier = barrier;
      warp->barrier_id = 0;
      warp->resume = after;
      arrived |= lane_bit(warp->index);
      if (round == 0) break;
      warp = &warps_[first_lane(round)];
      if (warp->resume != from || !passes(*warp)) break;
    }
    round_ = round;
    if ((barriers_[0].waiting |= arrived) == alive_) release(barriers_[0]);
    return count;
  }

  // If so, the warp runs again after them.
  bool lets_others_run(const Warp& warp) {
    if ((round_ | runnable_) == 0 || !takes_turns_) return false;
    runnable_ |= lane_bit(warp.index);
    return true;
  }

  void retire(const Warp& warp);
  void yield(const Warp& warp, bool waits_for_grid);

  // `barrier` is named in the fault, if that shows a deadlock.
  void note_failed_wait(const Op* op, const Warp& warp, uint32_t lane, std::string_view barrier);

  void vote(const Warp& warp, uint32_t barrier, Mask yes);
  Votes votes_for(const Warp& warp) const { return results_[warp.index]; }

  const Warp& first_warp() const { return warps_[0]; }
  const std::vector<Warp>& warps() const { return warps_; }
  Shape thread_index(const Warp& warp, uint32_t lane) const;
  Fault fault(const Op* op, const Warp& warp, uint32_t lane, FaultKind kind, std::string message) const;

  Worker& worker;
  Grid& grid;
  Cluster& cluster;
  const uint32_t rank;  // In its cluster.
  uint64_t number = 0;
  Shape index{};
  uint32_t failed_grid_polls = 0;  // Of the grid's barrier.

 private:
  struct Barrier {
    Mask waiting = 0;  // Warps.
    uint32_t arrived = 0;
    Votes votes;
  };

  struct alignas(64) Line {
    std::byte bytes[64];
  };

  void arrive_counted(const Warp& warp, BarrierUse use);
  const Op* release(Barrier& barrier);  // Returns null, so that a handler can end with it.
  [[noreturn]] void report_deadlock() const;

  // Sets of warps.
  Mask alive_ = 0;
  Mask round_ = 0;
  Mask runnable_ = 0;
  Mask yielded_ = 0;
  Mask failed_waits_ = 0;

  uint32_t used_barriers_ = 0;  // With a count of threads: only those can be left half full.
  std::vector<Warp> warps_;
  std::array<Barrier, barrier_count + warpgroups> barriers_;
  PerLane<Votes> results_;
  std::vector<Line> registers_;
  std::vector<Line> shared_;
  uint32_t threads_;
  uint32_t waiting_rounds_ = 0;
  bool waits_for_grid_ = false;
  bool takes_turns_ = false;  // In loops. A dry run has too small a budget to spread it over all warps.
};

// Ends the launch, blaming the first of `lanes`.
[[noreturn]] void fail(const Op* op, const Warp& warp, Mask lanes, FaultKind kind, std::string message);

}  // namespace wg::sim
