// A fast access has two parts. One Op checks and counts the requests of a whole group of accesses, and leaves a
// Placement in the warp's registers. Each access of the group then only moves its bytes.
#pragma once

#include <vector>

#include "sim/count/rules.h"

namespace wg::sim {

struct AccessCache;

inline constexpr uint32_t chunk_lanes = 8;  // Of a vector of words.
inline constexpr uint32_t chunks = warp_size / chunk_lanes;

// Accesses of one segment whose addresses differ by constants, and which are otherwise alike.
struct AccessGroup {
  struct Member {
    uint32_t access;
    uint32_t offset;  // From the lowest member.
    uint32_t turn;    // How many global requests the warp makes between the group's Op and this one.
  };

  ptx::Space space = ptx::Space::global;
  AccessKind kind = AccessKind::load;
  uint32_t bytes = 0;  // For each lane.
  uint32_t span = 0;   // From a lane's first byte in the lowest member to its last in the highest.
  // For array[index], a lane's address is array + offset + uint32_t(index + bias) * unit. Otherwise it is base +
  // offset.
  uint64_t offset = 0;
  uint32_t unit = 1;
  uint32_t bias = 0;
  std::vector<Member> members;
};

// How the active lanes of each chunk lie.
enum class LaneLayout : uint8_t { consecutive, uniform, within_vector, scattered, unplaced };
inline constexpr size_t placed_layouts = static_cast<size_t>(LaneLayout::unplaced);

struct LaneOffsets {
  alignas(64) PerLane<int32_t> bytes;  // From the lowest lane. An inactive lane has an active one's.
  PerLane<int32_t> words;              // From its chunk's start, if they lie within a vector.
};

// Of a group's lowest member. If that is unplaced, nothing has been counted, and each member takes the plain path.
struct Placement {
  LaneLayout layout;
  bool is_shared;
  uint8_t further_wavefronts;
  uint8_t conflicts;
  Mask lanes;  // If the addresses never change: those for which it was last worked out.
  std::byte* origin;
  const LaneOffsets* offsets;
  const AccessCache* cache;  // The group's. Not for one that is placed in shared memory.
  // Unless they are scattered. The bytes of all eight lanes may be read, whether or not they are active.
  std::array<std::byte*, chunks> starts;
};

}  // namespace wg::sim
