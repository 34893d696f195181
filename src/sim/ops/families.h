// Each family of opcodes (ptx/opcodes-inl.h) has one file in this folder, which says what its instructions mean. Its
// decoding function reads the modifiers and emits IR whose handlers are plain code, a lane at a time. That is all that
// an instruction needs: the compiler vectorises most handlers, and ../native may also have machine code for it.
#pragma once

#include "sim/decode/decoder.h"

namespace wg::sim {

// Each is called decode_FAMILY, and throws Unsupported.
#define WG_OPCODE(opcode, name, family, ...) void decode_##family(Decoder& d);
#include "ptx/opcodes-inl.h"
#undef WG_OPCODE

// What the decoder and other families borrow.
Value integer_sum(Decoder& d, Value a, Value b);
Value inverted_predicate(Decoder& d, Value predicate);
ir::Instruction integer_cvt(Value to, ptx::Type to_type, Value from, ptx::Type from_type);
ir::Instruction join_words(Value whole, Value low, Value high);
ir::Instruction split_words(Value low, Value high, Value whole);

}  // namespace wg::sim
