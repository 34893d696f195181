#pragma once

#include "sim/timing/dataflow.h"
#include "sim/timing/machine_cost.h"

namespace wg::sim {

// ptxas does no work on bits that it knows, or that nothing reads.
void narrow_integers(const Dataflow& flow, std::span<MachineCost> costs);

// Whether it keeps the low byte or two of a register.
bool masks_bytes(const Dataflow& flow, uint32_t site);

}  // namespace wg::sim
