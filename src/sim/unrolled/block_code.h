// The steps of a Recording as one piece of native code, which leaves only for the handlers of what it cannot do.
#pragma once

#include "sim/launch.h"
#include "sim/unrolled/block_values.h"

namespace wg::sim::unrolled {

struct BlockCode {
  std::unique_ptr<platform::Pages> pages;
  std::vector<Op> ops;

  // The warp's registers start with a pointer to the origin of each stream, and then the block's SmSlot.
  Slot sm_slot = 0;
  uint32_t register_bytes = 0;
  std::vector<BlockValues::FixedRow> fixed_rows;

  size_t scratch_bytes = 0;
  size_t code_bytes = 0;
  bool needs_cleared_shared = false;
};

// `ahead` is as for KnownAccesses. Nothing where the system forbids new code, or has no room for it.
std::optional<BlockCode> translate_block(const Recording& recording, std::vector<int64_t> ahead, const Warp& example,
                                         FastPaths fast_paths);

}  // namespace wg::sim::unrolled
