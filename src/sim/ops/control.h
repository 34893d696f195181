// The steps that the decoder needs for itself, and those that several families share.
#pragma once

#include "sim/decode/decoder.h"

namespace wg::sim {

const Op* run_jump(const Op* op, Warp& warp);
const Op* run_unsupported(const Op* op, Warp& warp);  // Its detail is the message.

Step branch_on(const ptx::Operand& guard, const FunctionScope& scope, Label taken, Label otherwise);
Step exit_step();
Step return_from(const Draft& draft, const FunctionScope& scope);

// Tells the scheduler that the thread may be waiting for `seen` to change.
void note_poll(Decoder& decoder, ptx::Space space, Value seen);

// Makes the lanes in `members` wait for each other. Lanes that wait at another instruction get `offered` delivered.
void meet_in_warp(Decoder& decoder, Value members, Value offered);
void meet_whole_warp(Decoder& decoder);

}  // namespace wg::sim
