// The end of a segment, for a warp whose active lanes all go one way and meet no others.
#pragma once

#include "sim/decode/ir.h"
#include "sim/native/flow.h"

namespace wg::sim::native {

// For an opcode of the IR whose flow is a branch. `has_whole` tells whether the segment at an Op has that version.
void emit_control_unit(Assembler& assembler, Flow& flow, std::span<const Op> ops, Point point, Opcode opcode,
                       const std::function<bool(uint32_t)>& has_whole);

}  // namespace wg::sim::native
