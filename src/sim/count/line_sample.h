// A bounded sample of a launch's global requests, for a cache model to replay in the order that a GPU would make them.
//
// Blocks run in waves, and all warps of a wave take turns, a request each; those that want one line in one turn make
// one event. A sample that outgrows its bound first keeps fewer lines, chosen by a hash, and then only the earliest
// requests. What is kept in the end depends on the requests alone, not on which thread saw them or when.
#pragma once

#include <vector>

#include "sim/count/rules.h"

namespace wg::sim {

constexpr uint32_t line_hash_step = 0x9e3779b9;
constexpr uint32_t line_hash(uint64_t line) { return static_cast<uint32_t>(line + 1) * line_hash_step; }

struct LineEvent {
  uint64_t turn;   // The wave, then how many requests the warp had made.
  uint32_t cache;  // Which of several it goes to.
  uint32_t access;
  uint64_t allocation;
  uint64_t line : 60;  // From the allocation's first, because addresses change from run to run.
  uint64_t sectors : 4;
  uint64_t requested;  // Sectors, summed over all warps that want this line in this turn.
};

class LineSample {
 public:
  // It starts with one line in 2^shift, and may go down to one in 2^last_shift. The bound is at most 2^14.
  LineSample(uint32_t shift, uint32_t last_shift, size_t bound)
      : shift_(shift), last_shift_(last_shift), bound_(bound) {}

  uint32_t highest_hash(uint64_t turn) const { return turn <= last_turn_ ? UINT32_MAX >> shift_ : 0; }

  // False only if highest_hash can hardly have fallen.
  [[gnu::always_inline]] bool add(const LineEvent& event) {
    if (event.turn > last_turn_) return true;
    if (line_hash(event.line) > UINT32_MAX >> shift_) return false;
    batch_[batched_] = event;
    if (++batched_ < batch_size) return false;
    keep_batch();
    return true;
  }

  // Brings the sample within its bound, and puts it in order.
  void thin();

  // `other` must have been thinned.
  void merge(const LineSample& other);

  // Once it has been thinned.
  const std::vector<LineEvent>& events() const { return events_; }

  // The events in order, renumbered so that each allocation has lines of its own.
  // The next two hold once this has been called.
  const std::vector<LineEvent>& finish();
  uint32_t shift() const { return shift_; }
  bool is_cut_short() const { return last_turn_ != UINT64_MAX; }

 private:
  // The index seldom stays in the host's caches, so several events are looked up together.
  static constexpr size_t batch_size = 32;

  void keep_batch();
  void make_room();
  void drop_events();

  uint32_t shift_;
  uint32_t last_shift_;
  size_t bound_;
  uint64_t last_turn_ = UINT64_MAX;
  std::vector<LineEvent> events_;  // No two have the same order.
  bool is_in_order_ = true;
  size_t room_ = 0;  // For so many the index holds.
  // A hash table. An entry has the upper half of an event's hash, and below it the event's place, counted from 1.
  std::vector<uint32_t> index_;
  uint32_t index_mask_ = 0;
  size_t batched_ = 0;
  std::array<LineEvent, batch_size> batch_;
};

}  // namespace wg::sim
