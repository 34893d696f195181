// What the tensor core instructions share.
#pragma once

#include "sim/ops/matrix_sums.h"

namespace wg::sim {

void require_whole_warp(const Op* op, const Warp& warp);
void accept_whole_warp(Decoder& d);
bool accept_row_major(Decoder& d);

size_t length_of(const ptx::Operand& operand);

// Leaves out the registers that only repeat others.
void add_fragment(Decoder& d, size_t operand, const Fragment& fragment, std::vector<Value>& sources);

// Checks the types, and counts the multiply-adds.
void accept_product(Decoder& d, Product& product, uint32_t repeats = 1);

// The sums are written as they are made. So a result that is also a source goes through a copy, unless it is only its
// own addend. Those are the last sources.
void emit_product(Decoder& d, ir::Instruction product, bool has_like_addends);

void decode_wmma_transfer(Decoder& d, AccessKind kind);
void decode_wgmma(Decoder& d);
void decode_mma(Decoder& d);
void decode_wmma_mma(Decoder& d);

}  // namespace wg::sim
