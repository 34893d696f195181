// What each instruction that has native code is made of. It must give the same bits as its plain handler.
#pragma once

#include <functional>
#include <span>

#include "sim/decode/ir.h"
#include "sim/native/vector_code.h"

namespace wg::sim::native {

// Eight lanes of a value. A predicate is in their sign bits.
struct Chunk {
  NodeId low = 0;
  NodeId high = 0;               // Of 64-bit values, which take two vectors: the last four lanes.
  bool has_any_nan = false;      // A single-precision result that may have NaNs other than the GPU's one.
  bool is_flushed = false;       // It has no subnormals.
  std::optional<uint64_t> bits;  // If it is a constant.
  bool is_saturated = false;     // It is from 0 to 1.
};

// The instructions that lowerings are written in.
class Builder {
 public:
  explicit Builder(Assembler& assembler) : code(assembler), assembler_(assembler) {}

  const Assembler& x() const { return assembler_; }

  NodeId constant(const Words& words);
  NodeId wide_constant(uint64_t bits) { return constant(std::bit_cast<Words>(std::array{bits, bits, bits, bits})); }
  NodeId constant(uint32_t bits) { return wide_constant(uint64_t{bits} << 32 | bits); }
  NodeId select(NodeId signs, NodeId if_set, NodeId otherwise);
  Chunk select_wide(NodeId signs, const Chunk& if_set, const Chunk& otherwise);
  NodeId signs_of_mask(const Location& mask, uint32_t first_chunk = 0);
  Chunk constant_of(const ir::ValueInfo& value, uint32_t dynamic_shared_offset);
  Chunk block_index(uint32_t axis);

  // The value's own bits. This changes `value`, so that its NaNs are replaced only once.
  NodeId exact(Chunk& value);
  NodeId flushed(const Chunk& value);
  NodeId extended(NodeId words, uint32_t bits, bool is_signed);  // The lowest `bits` of each.
  Chunk widened(Chunk& value, bool is_signed);
  NodeId narrowed(const Chunk& value, bool upper_words = false);

  VectorCode code;

 private:
  Assembler& assembler_;
  std::map<Words, NodeId> constants_;
};

using Sources = std::span<Chunk* const>;
using Lowering = std::function<Chunk(Builder& builder, Sources sources)>;
using Lowerings = std::map<Form, Lowering>;

const Lowerings& lowerings();

// For those, and for the few instructions that their form does not describe. It gives a Chunk for each result.
bool can_lower(const ir::Instruction& instruction);
std::vector<Chunk> lower_arithmetic(Builder& builder, const ir::Instruction& instruction, Sources sources);

// For the files that hold them.
void add_lowering(Lowerings& all, Opcode opcode, std::initializer_list<ptx::Type> types, const Lowering& lowering,
                  ptx::Flags flags = {});
void add_integer_lowerings(Lowerings& all);
void add_float_lowerings(Lowerings& all);
void add_narrow_lowerings(Lowerings& all);
// `bits` is the width of each part.
Chunk packed(Builder& b, Sources parts, uint32_t bits);
std::vector<Chunk> unpacked(Builder& b, Chunk& whole, uint32_t count, uint32_t bits);

// An x86 instruction as an Emit, by its number of sources.
#define WG_UNARY(name) [](Assembler& x, const Operands& o) { x.name(o.to, o.last); }
#define WG_BINARY(name) [](Assembler& x, const Operands& o) { x.name(o.to, o.first, o.last); }
#define WG_BINARY_WITH_IMMEDIATE(name) \
  [](Assembler& x, const Operands& o) { x.name(o.to, o.first, o.last, o.immediate); }

#define WG_FROM_HALF(name) [](Assembler& x, const Operands& o) { x.name(o.to, lower_half(o.first)); }
#define WG_TO_HALF(name) [](Assembler& x, const Operands& o) { x.name(lower_half(o.to), o.first); }

// The instruction on both vectors of 64-bit values.
inline Chunk on_both(Builder& b, Emit emit, const Chunk& first, const Chunk& second, uint32_t immediate = 0) {
  return {b.code.compute(emit, {first.low, second.low}, immediate),
          b.code.compute(emit, {first.high, second.high}, immediate)};
}

inline Chunk both_constant(Builder& b, uint64_t bits) {
  return {.low = b.wide_constant(bits), .high = b.wide_constant(bits), .bits = bits};
}

inline NodeId inverted(Builder& b, NodeId value) {
  return b.code.compute(WG_BINARY(vpxor), {value, b.constant(UINT32_MAX)});
}

// The last four lanes, in the lower half of a vector.
NodeId upper_half(Builder& b, NodeId value);
// The lower halves of two vectors, and the upper ones.
std::array<NodeId, 2> exchange_halves(Builder& b, NodeId first, NodeId second);
// Within each half: the first two words of both, and the last two.
std::array<NodeId, 2> interleave_words(Builder& b, NodeId first, NodeId second);
// From eight words, by a conversion of four.
Chunk to_wide(Builder& b, Emit convert, NodeId words);
// To eight words, likewise.
NodeId from_wide(Builder& b, Emit convert, const Chunk& wide);
inline Xbyak::Xmm lower_half(const Xbyak::Ymm& vector) { return Xbyak::Xmm(vector.getIdx()); }

}  // namespace wg::sim::native
