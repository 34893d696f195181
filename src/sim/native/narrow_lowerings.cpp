// Bytes and halves within words.
#include "sim/native/lowering.h"

namespace wg::sim::native {
namespace {

NodeId moved_left(Builder& b, NodeId words, uint32_t bits) {
  if (bits == 0) return words;
  return b.code.compute_from_register([](Assembler& x, const Operands& o) { x.vpslld(o.to, o.first, o.immediate); },
                                      words, bits);
}

NodeId moved_right(Builder& b, NodeId words, uint32_t bits) {
  if (bits == 0) return words;
  return b.code.compute_from_register([](Assembler& x, const Operands& o) { x.vpsrld(o.to, o.first, o.immediate); },
                                      words, bits);
}

NodeId joined(Builder& b, NodeId one, NodeId other) { return b.code.compute(WG_BINARY(vpor), {one, other}); }
NodeId kept(Builder& b, NodeId words, uint32_t mask) {
  return b.code.compute(WG_BINARY(vpand), {words, b.constant(mask)});
}

NodeId packed_word(Builder& b, Sources parts, uint32_t bits) {
  NodeId word = moved_left(b, b.exact(*parts.back()), bits * (parts.size() - 1));
  for (uint32_t i = 0; i + 1 < parts.size(); ++i)
    word = joined(b, word, moved_left(b, kept(b, b.exact(*parts[i]), lowest_bits(bits)), bits * i));
  return word;
}

NodeId select_bytes(Builder& b, NodeId signs, NodeId if_set, NodeId otherwise) {
  return b.code.compute([](Assembler& x, const Operands& o) { x.vpblendvb(o.to, o.first, o.last, o.second); },
                        {otherwise, signs, if_set});
}

// A byte for each of the four fields of the selector.
NodeId spread_selector(Builder& b, Chunk& selector) {
  if (selector.bits) {
    uint32_t spread = 0;
    for (uint32_t i = 0; i < 4; ++i) spread |= (*selector.bits >> 4 * i & 0xf) << 8 * i;
    return b.constant(spread);
  }
  NodeId spread = kept(b, b.exact(selector), 0xffff);
  for (const auto& [bits, mask] : {std::pair(8, 0x00ff'00ff), std::pair(4, 0x0f0f'0f0f)})
    spread = kept(b, joined(b, spread, moved_left(b, spread, bits)), mask);
  return spread;
}

Chunk permuted_bytes(Builder& b, Sources in) {
  constexpr uint32_t next = 0x0404'0404;
  const NodeId fields = spread_selector(b, *in[2]);
  const NodeId places = joined(b, kept(b, fields, 0x0303'0303),
                               b.constant(Words{0, next, 2 * next, 3 * next, 0, next, 2 * next, 3 * next}));
  const auto from = [&](Chunk& word) { return b.code.compute(WG_BINARY(vpshufb), {b.exact(word), places}); };
  const NodeId bytes = select_bytes(b, moved_left(b, fields, 5), from(*in[1]), from(*in[0]));
  if (in[2]->bits && (*in[2]->bits & 0x8888) == 0) return {bytes};
  const NodeId signs = b.code.compute(WG_BINARY(vpcmpgtb), {b.constant(0), bytes});
  return {select_bytes(b, moved_left(b, fields, 4), signs, bytes)};
}

Lowering byte_products(bool is_a_signed, bool is_b_signed) {
  return [=](Builder& b, Sources in) {
    // The upper byte of each half, as a number of 16 bits.
    const auto upper = [&](NodeId words, bool is_signed) {
      const Emit with_sign = [](Assembler& x, const Operands& o) { x.vpsraw(o.to, o.first, 8); };
      const Emit with_zeros = [](Assembler& x, const Operands& o) { x.vpsrlw(o.to, o.first, 8); };
      return b.code.compute_from_register(is_signed ? with_sign : with_zeros, words);
    };
    NodeId sum = b.exact(*in[2]);
    for (const uint32_t bits : {0, 8}) {
      const NodeId products =
          b.code.compute(WG_BINARY(vpmaddwd), {upper(moved_left(b, b.exact(*in[0]), bits), is_a_signed),
                                               upper(moved_left(b, b.exact(*in[1]), bits), is_b_signed)});
      sum = b.code.compute(WG_BINARY(vpaddd), {products, sum});
    }
    return Chunk{sum};
  };
}

// Gives a NaN as the GPU's one.
NodeId with_gpu_nan(Builder& b, const Chunk& single) {
  Chunk any{.low = single.low, .has_any_nan = true};
  return b.exact(any);
}

Chunk half_to_single(Builder& b, Sources in) {
  const NodeId halves = kept(b, b.exact(*in[0]), 0xffff);
  const NodeId side_by_side = b.code.compute(WG_BINARY(vpackusdw), {halves, upper_half(b, halves)});
  return {.low = b.code.compute_from_register(WG_FROM_HALF(vcvtph2ps), side_by_side), .has_any_nan = true};
}

NodeId single_to_half(Builder& b, const Chunk& single) {
  const Emit to_nearest = [](Assembler& x, const Operands& o) { x.vcvtps2ph(lower_half(o.to), o.first, 0); };
  return b.code.compute_from_register(WG_FROM_HALF(vpmovzxwd),
                                      b.code.compute_from_register(to_nearest, with_gpu_nan(b, single)));
}

NodeId single_to_bfloat(Builder& b, const Chunk& single) {
  const NodeId bias =
      b.code.compute(WG_BINARY(vpaddd), {kept(b, moved_right(b, single.low, 16), 1), b.constant(0x7fff)});
  const NodeId rounded = moved_right(b, b.code.compute(WG_BINARY(vpaddd), {bias, single.low}), 16);
  return b.select(b.code.compute(WG_BINARY(vcmpunordps), {single.low, single.low}), b.constant(0x7fff), rounded);
}

void add_narrowings(Lowerings& all, ptx::Type one, ptx::Type pair, NodeId (*narrow)(Builder&, const Chunk&)) {
  all[{Opcode::cvt, one, {Flag::rn}, ptx::f32}] = [=](Builder& b, Sources in) { return Chunk{narrow(b, *in[0])}; };
  all[{Opcode::cvt, pair, {Flag::rn}, ptx::f32}] = [=](Builder& b, Sources in) {
    return Chunk{joined(b, moved_left(b, narrow(b, *in[0]), 16), narrow(b, *in[1]))};
  };
}

}  // namespace

Chunk packed(Builder& b, Sources parts, uint32_t bits) {
  if (parts.size() * bits <= 32) return {packed_word(b, parts, bits)};
  const size_t half = parts.size() / 2;
  const NodeId low = packed_word(b, parts.first(half), bits), high = packed_word(b, parts.last(half), bits);
  const auto pairs = interleave_words(b, low, high), vectors = exchange_halves(b, pairs[0], pairs[1]);
  return {vectors[0], vectors[1]};
}

std::vector<Chunk> unpacked(Builder& b, Chunk& whole, uint32_t count, uint32_t bits) {
  std::vector<Chunk> parts;
  NodeId word = 0;
  for (uint32_t first = 0; first < count * bits; first += bits) {
    if (first % 32 == 0) word = count * bits <= 32 ? b.exact(whole) : b.narrowed(whole, first != 0);
    const NodeId moved = moved_right(b, word, first % 32);
    parts.push_back({(first + bits) % 32 == 0 ? moved : kept(b, moved, lowest_bits(bits))});
  }
  return parts;
}

void add_narrow_lowerings(Lowerings& all) {
  all[{Opcode::prmt, ptx::b32}] = permuted_bytes;
  for (const ptx::Type first : {ptx::u32, ptx::s32}) {
    for (const ptx::Type second : {ptx::u32, ptx::s32})
      all[{Opcode::dp4a, first, {}, second}] = byte_products(first.is_signed(), second.is_signed());
  }
  all[{Opcode::cvt, ptx::f32, {}, ptx::f16}] = half_to_single;
  all[{Opcode::cvt, ptx::f32, {}, ptx::bf16}] = [](Builder& b, Sources in) {
    return Chunk{.low = moved_left(b, b.exact(*in[0]), 16), .has_any_nan = true};
  };
  add_narrowings(all, ptx::f16, ptx::f16x2, single_to_half);
  add_narrowings(all, ptx::bf16, ptx::bf16x2, single_to_bfloat);
}

}  // namespace wg::sim::native
