#pragma once

#include "sim/decode/ir.h"
#include "sim/timing/dataflow.h"
#include "sim/timing/machine_cost.h"

namespace wg::sim {

// ptxas unrolls a loop without branches whose number of passes it knows. The loop's counting then costs nothing, and
// the shared loads of successive passes merge. `segments` are the function's, whose first site is `first_site`.
void unroll_loops(const Dataflow& flow, const ir::Function& kernel, std::span<const ir::Segment> segments,
                  uint32_t first_site, std::span<MachineCost> costs);

}  // namespace wg::sim
