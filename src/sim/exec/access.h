// The plain path of every memory access: checks each lane's address, tells the observers, and finds the bytes.
#pragma once

#include <cstring>

#include "ptx/types.h"
#include "sim/exec/program.h"
#include "sim/exec/warp.h"

namespace wg::sim {

struct Request {
  // Leaves the addresses unset.
  Request(ptx::Space in, AccessKind its_kind, uint32_t lane_bytes, Mask its_lanes, uint32_t its_counter)
      : space(in), kind(its_kind), bytes(lane_bytes), lanes(its_lanes), counter(its_counter) {}

  ptx::Space space;
  AccessKind kind;
  uint32_t bytes;  // For each lane: a power of two, at most 32.
  Mask lanes;
  uint32_t counter;
  PerLane<uint64_t> addresses;

  // Only for a QuickLocator: the warp makes it again at each of these distances, which rise and keep its alignment.
  std::span<const uint32_t> repeats;

  // For the observer.
  bool is_mbarrier = false;
  std::optional<uint32_t> issuer;
  StoredValues stored;

  // From a row of addresses, 32 bits wide in shared and local memory and otherwise 64.
  void set_addresses(const Warp& warp, Slot row, uint64_t offset);
  // Of a member of a group that is unplaced.
  void set_addresses(const Placement& placement, uint64_t offset);
};

// Where the bytes of each lane are.
struct Targets {
  PerLane<std::byte*> pointers;
  Mask global = 0;
  Mask local = 0;                  // These lanes' words are a row apart.
  std::optional<uint32_t> stride;  // Only in a dry run: all lanes take part, and their bytes are so far apart.

  // Whole accesses are copied at once, so that another thread never sees half of one.
  template <size_t bytes>
  void read(uint32_t lane, void* to) const {
    if (bytes <= word || !has_lane(local, lane)) return static_cast<void>(std::memcpy(to, pointers[lane], bytes));
    for (size_t i = 0; i < bytes; i += word)
      std::memcpy(static_cast<char*>(to) + i, pointers[lane] + i * warp_size, word);
  }

  template <size_t bytes>
  void write(uint32_t lane, const void* from) const {
    if (bytes <= word || !has_lane(local, lane)) return static_cast<void>(std::memcpy(pointers[lane], from, bytes));
    for (size_t i = 0; i < bytes; i += word) {
      std::memcpy(pointers[lane] + i * warp_size, static_cast<const char*>(from) + i, word);
    }
  }

  static constexpr size_t word = sizeof(uint32_t);
};

// Throws the Fault of an access that a GPU would not let pass.
Targets locate(const Op* op, Warp& warp, const Request& request);

// Makes `range` that of the allocation which holds the address. False if there is none that allows the access.
bool track_allocation(Warp& warp, uint64_t address, AccessKind kind, TrackedRange& range);

// As `locate` for a dry run, but it reports nothing. False unless all lanes are aligned, and in shared memory or in the
// allocation that the instruction used last.
bool locate_in_bounds(ptx::Space space, Warp& warp, const Request& request, Mask lanes, Targets& targets);

// One lane's bytes at a generic address, checked but not counted: for printf and the like.
std::byte* locate_bytes(const Op* op, Warp& warp, uint32_t lane, uint64_t address, uint32_t bytes);

// Tells the attached observer of a load that is no request.
void observe_load(const Op* op, Warp& warp, Mask lanes, ptx::Space space, uint64_t address, std::byte* pointer,
                  uint32_t bytes);

}  // namespace wg::sim
