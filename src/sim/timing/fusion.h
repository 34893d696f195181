#pragma once

#include "sim/timing/dataflow.h"
#include "sim/timing/machine_cost.h"

namespace wg::sim {

// Corrects the cost of each site for what ptxas makes of several together, or moves out of a loop.
void fuse_instructions(const Dataflow& flow, std::span<MachineCost> costs);

}  // namespace wg::sim
