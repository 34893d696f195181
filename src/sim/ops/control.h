// The instructions that the decoder needs for itself, and those that several families share.
#pragma once

#include "sim/decode/decoder.h"

namespace wg::sim {

const Op* run_unsupported(const Op* op, Warp& warp);  // Its detail is the message.

ir::Instruction jump_to(Label target);
ir::Instruction branch_on(const ptx::Operand& guard, const FunctionScope& scope, Label taken, Label otherwise);

// A branch around one segment need only set lanes aside until end_of_guard, which takes the place of that segment's
// jump. `opcode` is guard, short_if or barrier_if.
void turn_into_guard(ir::Instruction& branch, Opcode opcode, bool negated);
ir::Instruction end_of_guard(ir::Instruction jump = {});

ir::Instruction exit_instruction();
ir::Instruction return_from(const ir::Function& kernel, const FunctionScope& scope);

// Tells the scheduler that the thread may be waiting for `seen` to change.
void note_poll(Decoder& decoder, ptx::Space space, Value seen);

// Reports a thread that polls the grid barrier at this address when it can no longer complete.
void watch_grid_barrier(Decoder& decoder, const Address& address);

// Makes the lanes in `members` wait for each other. Lanes that wait at another instruction get `offered` delivered.
void emit_warp_sync(Decoder& decoder, Value members, Value offered);
void sync_whole_warp(Decoder& decoder);
void sync_warpgroup(Decoder& decoder);
// After an access that the lanes make as one, so that no byte is any one lane's.
void observe_whole_warp(Decoder& decoder);

}  // namespace wg::sim
