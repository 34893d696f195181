#pragma once

#include <span>

#include "ptx/flow.h"
#include "sim/decode/ir.h"

namespace wg::sim {

// Fills in PtxSite::machine for the function that was decoded last, whose sites are in the order of `blocks`.
void estimate_machine_code(ir::Function& kernel, const ptx::Body& body, std::span<const ptx::BasicBlock> blocks,
                           std::span<const ir::Segment> segments, std::span<SitePlan> sites);

}  // namespace wg::sim
