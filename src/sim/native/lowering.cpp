#include "sim/native/lowering.h"

#include "sim/ops/float_formats.h"

namespace wg::sim::native {

NodeId Builder::constant(const Words& words) {
  const auto [entry, is_new] = constants_.try_emplace(words);
  if (is_new) entry->second = code.leaf({.offset = reinterpret_cast<int64_t>(assembler_.constant(words))});
  return entry->second;
}

Chunk Builder::constant_of(const ir::ValueInfo& value, uint32_t dynamic_shared_offset) {
  const uint64_t bits = *value.constant + (value.in_dynamic_shared ? dynamic_shared_offset : 0);
  return value.width == Width::wide ? both_constant(*this, bits)
                                    : Chunk{.low = constant(bits), .bits = static_cast<uint32_t>(bits)};
}

Chunk Builder::block_index(uint32_t axis) {
  const Warp& warp = assembler_.example;
  const Location field{.base = assembler_.warp,
                       .offset = Assembler::distance(warp.block, &warp.block->index[axis]),
                       .pointer = Location::Pointer{Assembler::distance(&warp, &warp.block)}};
  return {code.leaf(field, WG_UNARY(vbroadcastss))};
}

NodeId Builder::select(NodeId signs, NodeId if_set, NodeId otherwise) {
  return code.compute([](Assembler& x, const Operands& o) { x.vblendvps(o.to, o.first, o.last, o.second); },
                      {otherwise, signs, if_set});
}

Chunk Builder::select_wide(NodeId signs, const Chunk& if_set, const Chunk& otherwise) {
  const Emit blend = [](Assembler& x, const Operands& o) { x.vblendvpd(o.to, o.first, o.last, o.second); };
  Chunk narrow{signs};
  const Chunk wide = widened(narrow, true);
  return {code.compute(blend, {otherwise.low, wide.low, if_set.low}),
          code.compute(blend, {otherwise.high, wide.high, if_set.high})};
}

NodeId Builder::signs_of_mask(const Location& mask, uint32_t first_chunk) {
  const Location shifts{.offset = reinterpret_cast<int64_t>(assembler_.bits_above_lane()), .step = vector_bytes};
  return code.compute(WG_BINARY(vpsllvd), {code.leaf(mask, WG_UNARY(vpbroadcastd)),
                                           code.leaf(shifts + int64_t{first_chunk} * vector_bytes)});
}

NodeId Builder::exact(Chunk& value) {
  if (std::exchange(value.has_any_nan, false)) {
    value.low =
        select(code.compute(WG_BINARY(vcmpunordps), {value.low, value.low}), constant(binary32.nan()), value.low);
  }
  return value.low;
}

NodeId Builder::flushed(const Chunk& value) {
  if (value.is_flushed) return value.low;
  if (value.bits) return constant(binary32.flushed(*value.bits));
  const NodeId size = code.compute(WG_BINARY(vpand), {value.low, constant(INT32_MAX)});
  const NodeId is_normal = code.compute(WG_BINARY(vpcmpgtd), {size, constant(binary32.smallest_normal() - 1)});
  return code.compute(WG_BINARY(vpxor), {code.compute(WG_BINARY(vpandn), {is_normal, size}), value.low});
}

NodeId Builder::extended(NodeId words, uint32_t bits, bool is_signed) {
  if (!is_signed) return code.compute(WG_BINARY(vpand), {words, constant(lowest_bits(bits))});
  const NodeId spare = constant(32 - bits);
  return code.compute(WG_BINARY(vpsravd), {code.compute(WG_BINARY(vpsllvd), {words, spare}), spare});
}

Chunk Builder::widened(Chunk& value, bool is_signed) {
  if (value.bits) return both_constant(*this, is_signed ? static_cast<int32_t>(*value.bits) : *value.bits);
  const Emit with_sign = WG_FROM_HALF(vpmovsxdq), with_zeros = WG_FROM_HALF(vpmovzxdq);
  return to_wide(*this, is_signed ? with_sign : with_zeros, exact(value));
}

NodeId Builder::narrowed(const Chunk& value, bool upper_words) {
  const NodeId mixed =
      code.compute(WG_BINARY_WITH_IMMEDIATE(vshufps), {value.low, value.high}, upper_words ? 0xdd : 0x88);
  return code.compute([](Assembler& x, const Operands& o) { x.vpermq(o.to, o.last, 0xd8); }, {mixed});
}

NodeId upper_half(Builder& b, NodeId value) {
  return b.code.compute_from_register(
      [](Assembler& x, const Operands& o) { x.vextracti128(lower_half(o.to), o.first, 1); }, value);
}

std::array<NodeId, 2> exchange_halves(Builder& b, NodeId first, NodeId second) {
  return {b.code.compute(WG_BINARY_WITH_IMMEDIATE(vperm2f128), {first, second}, 0x20),
          b.code.compute(WG_BINARY_WITH_IMMEDIATE(vperm2f128), {first, second}, 0x31)};
}

std::array<NodeId, 2> interleave_words(Builder& b, NodeId first, NodeId second) {
  return {b.code.compute(WG_BINARY(vunpcklps), {first, second}), b.code.compute(WG_BINARY(vunpckhps), {first, second})};
}

Chunk to_wide(Builder& b, Emit convert, NodeId words) {
  return {b.code.compute_from_register(convert, words), b.code.compute_from_register(convert, upper_half(b, words))};
}

NodeId from_wide(Builder& b, Emit convert, const Chunk& wide) {
  const NodeId low = b.code.compute_from_register(convert, wide.low),
               high = b.code.compute_from_register(convert, wide.high);
  return b.code.compute(WG_BINARY_WITH_IMMEDIATE(vperm2f128), {low, high}, 0x20);
}

void add_lowering(Lowerings& all, Opcode opcode, std::initializer_list<ptx::Type> types, const Lowering& lowering,
                  ptx::Flags flags) {
  for (const ptx::Type type : types) all[{opcode, type, flags}] = lowering;
}

const Lowerings& lowerings() {
  // Never destroyed: a program may launch kernels from its own destructors.
  static const Lowerings& all = *[] {
    auto* made = new Lowerings;
    add_integer_lowerings(*made);
    add_float_lowerings(*made);
    add_narrow_lowerings(*made);
    return made;
  }();
  return all;
}

bool can_lower(const ir::Instruction& instruction) {
  return instruction.is(Opcode::read_ctaid) || instruction.is(Opcode::pack) || instruction.is(Opcode::unpack) ||
         lowerings().contains(instruction.form);
}

std::vector<Chunk> lower_arithmetic(Builder& builder, const ir::Instruction& instruction, Sources sources) {
  switch (instruction.form.opcode) {
    case Opcode::read_ctaid: return {builder.block_index(instruction.mode)};
    case Opcode::pack: return {packed(builder, sources, instruction.mode)};
    case Opcode::unpack: return unpacked(builder, *sources[0], instruction.results.size(), instruction.mode);
    default: return {lowerings().at(instruction.form)(builder, sources)};
  }
}

}  // namespace wg::sim::native
