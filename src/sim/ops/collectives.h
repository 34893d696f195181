#pragma once

#include "sim/exec/op.h"

namespace wg::sim {

enum class ShuffleMode : uint16_t { up, down, bfly, idx };

// Slots: the result, whether its source was in range, the value, the lane or distance, and the bounds.
const Op* run_shuffle(const Op* op, Warp& warp);

}  // namespace wg::sim
