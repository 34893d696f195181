// The decoded form that the executor runs: an array of Ops, each with the function that carries it out for a warp.
#pragma once

#include <array>
#include <cstdint>

namespace wg::sim {

class Warp;
struct Op;

// A byte offset into a warp's registers. A predicate is one Mask. Any other value is a row with an element for each
// lane: 64 bits wide, or 32 for all narrower types, whose upper bits mean nothing. Constants have rows too.
using Slot = uint32_t;

// Returns the Op to run next, or null when the warp gives up the processor.
using Handler = const Op* (*)(const Op* op, Warp& warp);

struct alignas(64) Op {
  Handler run = nullptr;
  uint64_t immediate = 0;
  std::array<Slot, 7> slot{};  // Results first.
  uint32_t site = 0;
  uint32_t counter = 0;   // Of the segment that it ends, or of its memory access.
  int32_t next = 1;       // Where a segment's last Op leads, relative to itself.
  int32_t taken = 0;      // The same for lanes that branch.
  uint16_t mode = 0;      // Modifiers, as the handler defines them.
  bool unmasked = false;  // Inactive lanes never read the results, so the handler may overwrite theirs.
  bool placed = false;    // An access that has its group's Placement for an address.

  // What the Program keeps for an Op that needs more room.
  template <class Detail>
  const Detail& detail() const {
    return *reinterpret_cast<const Detail*>(immediate);
  }
};

// Ends a handler with a tail call, so that each has its own indirect jump for the processor to predict.
inline const Op* run_next(const Op* op, Warp& warp) { return op[1].run(op + 1, warp); }

// The handler that does `work`. Handlers may pile up their frames, so work with a large one is marked noinline.
template <auto work>
const Op* handler_for(const Op* op, Warp& warp) {
  work(op, warp);
  return run_next(op, warp);
}

}  // namespace wg::sim
