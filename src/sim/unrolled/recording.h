// What is left of a block's run when all that is the same in the blocks of its domain has been taken out.
#pragma once

#include "sim/count/counters.h"
#include "sim/decode/ir.h"
#include "sim/unrolled/block_domain.h"

namespace wg::sim::unrolled {

// An instruction as one warp ran it. Each of its results is a Value of its own.
struct Step {
  // What it needs of the warp that runs it.
  enum class Need : uint8_t { lanes_or_more, lanes, thread };

  ir::Instruction instruction;
  Mask lanes = all_lanes;
  Need need = Need::lanes_or_more;
  uint32_t warp = 0;
  uint32_t turn = 0;
};

// Global accesses of one allocation, kind and slope, that are near each other.
struct Stream {
  TrackedRange range;
  Slope slope;
  uint64_t origin;  // An address in the recorded block.
  bool is_aliased;
};

// A group of accesses whose addresses have a slope.
struct KnownGroup {
  std::optional<uint32_t> stream;  // None in shared memory.
  int64_t lowest;                  // From the origin of the stream, or of shared memory.
  PerLane<int32_t> offsets;        // Of the active lanes, from the lowest.
  uint32_t bytes;                  // From its lowest to its highest.
  const AccessGroup* group;
  Mask lanes;
  uint32_t turn;
};

struct SharedRequests {
  uint64_t requests = 0;
  uint64_t further_wavefronts = 0;
  uint64_t conflicts = 0;
};

struct Recording {
  ir::Function function;  // Only its values.
  BlockDomain domain;

  std::vector<Step> steps;
  std::map<std::vector<uint32_t>, Value> rows;  // The contents of each value that no step sets.
  std::map<Value, KnownGroup> known_groups;     // By the Value that their members have for a Placement.
  std::vector<Stream> streams;
  uint64_t ops_run = 0;

  // What the block counted, but for what its steps and streams will count again.
  std::vector<SegmentSums> segments;
  std::map<uint32_t, SharedRequests> shared_requests;
};

}  // namespace wg::sim::unrolled
