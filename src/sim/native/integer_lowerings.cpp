// Integers, bits, predicates and moves.
#include "sim/native/lowering.h"

namespace wg::sim::native {
namespace {

using ptx::b16, ptx::b32, ptx::b64, ptx::pred, ptx::s16, ptx::s32, ptx::s64, ptx::u16, ptx::u32, ptx::u64;

constexpr Emit add_words = WG_BINARY(vpaddd), add_wide = WG_BINARY(vpaddq), multiply_words = WG_BINARY(vpmulld);
constexpr Emit and_bits = WG_BINARY(vpand), or_bits = WG_BINARY(vpor), xor_bits = WG_BINARY(vpxor);
// x86 gives 0, or the sign, for a count past the width, as PTX does.
constexpr Emit shift_left = WG_BINARY(vpsllvd), shift_right = WG_BINARY(vpsrlvd), shift_signed = WG_BINARY(vpsravd);
constexpr Emit shift_wide_left = WG_BINARY(vpsllvq), shift_wide_right = WG_BINARY(vpsrlvq);

Lowering on_words(Emit emit) {
  return [=](Builder& b, Sources in) { return Chunk{b.code.compute(emit, {b.exact(*in[0]), b.exact(*in[1])})}; };
}

Lowering on_wide(Emit emit) {
  return [=](Builder& b, Sources in) { return on_both(b, emit, *in[0], *in[1]); };
}

Lowering shifting_wide(Emit emit) {
  return [=](Builder& b, Sources in) { return on_both(b, emit, *in[0], b.widened(*in[1], false)); };
}

Chunk shift_wide_signed(Builder& b, Sources in) {
  const Chunk sign = on_both(b, WG_BINARY(vpcmpgtq), both_constant(b, 0), *in[0]);
  const Chunk shifted = on_both(b, shift_wide_right, on_both(b, xor_bits, *in[0], sign), b.widened(*in[1], false));
  return on_both(b, xor_bits, shifted, sign);
}

Lowering resizing(ptx::Type to, ptx::Type from) {
  return [=](Builder& b, Sources in) {
    if (to.bits == from.bits && to.bits >= 32) return *in[0];
    Chunk words = from.bits == 64 ? Chunk{b.narrowed(*in[0])} : *in[0];
    for (const ptx::Type type : {from, to}) {
      if (type.bits < 32) words = {b.extended(b.exact(words), type.bits, type.is_signed())};
    }
    return to.bits == 64 ? b.widened(words, from.is_signed()) : words;
  };
}

Chunk wide_product(Builder& b, Sources in, bool is_signed) {
  const Emit with_signs = WG_BINARY(vpmuldq), without = WG_BINARY(vpmuludq);
  return on_both(b, is_signed ? with_signs : without, b.widened(*in[0], false), b.widened(*in[1], false));
}

Chunk product_of_wide(Builder& b, Sources in) {
  const Emit multiply = WG_BINARY(vpmuludq);
  const Chunk word = both_constant(b, 32);
  const Chunk crossed = on_both(b, add_wide, on_both(b, multiply, on_both(b, shift_wide_right, *in[0], word), *in[1]),
                                on_both(b, multiply, on_both(b, shift_wide_right, *in[1], word), *in[0]));
  return on_both(b, add_wide, on_both(b, multiply, *in[0], *in[1]), on_both(b, shift_wide_left, crossed, word));
}

Lowering funnel(bool left) {
  return [=](Builder& b, Sources in) {
    const std::optional<uint64_t> known = in[2]->bits;
    const NodeId some = known ? b.constant(*known % 32) : b.code.compute(and_bits, {b.exact(*in[2]), b.constant(31)});
    const NodeId rest =
        known ? b.constant(32 - *known % 32) : b.code.compute(WG_BINARY(vpsubd), {b.constant(32), some});
    return Chunk{b.code.compute(or_bits, {b.code.compute(shift_left, {b.exact(*in[1]), left ? some : rest}),
                                          b.code.compute(shift_right, {b.exact(*in[0]), left ? rest : some})})};
  };
}

NodeId low_byte(Builder& b, Chunk& value) { return b.extended(b.exact(value), 8, false); }

NodeId lowest_of(Builder& b, NodeId word, Chunk& length) {
  return b.code.compute(WG_BINARY(vpandn),
                        {b.code.compute(shift_left, {b.constant(UINT32_MAX), low_byte(b, length)}), word});
}

Chunk field_of_word(Builder& b, Sources in) {
  return {lowest_of(b, b.code.compute(shift_right, {b.exact(*in[0]), low_byte(b, *in[1])}), *in[2])};
}

Chunk field_into_word(Builder& b, Sources in) {
  const NodeId position = low_byte(b, *in[2]), into = b.exact(*in[1]),
               mask = b.code.compute(shift_left, {lowest_of(b, b.constant(UINT32_MAX), *in[3]), position}),
               changes = b.code.compute(xor_bits, {b.code.compute(shift_left, {b.exact(*in[0]), position}), into});
  return {b.code.compute(xor_bits, {b.code.compute(and_bits, {changes, mask}), into})};
}

// x86 has only equal and greater, for signed numbers.
Lowering integer_comparison(Flag relation, uint32_t bits, bool is_signed) {
  const bool tests_equality = relation == Flag::eq || relation == Flag::ne,
             swaps = relation == Flag::lt || relation == Flag::ge,
             inverts = relation == Flag::ne || relation == Flag::le || relation == Flag::ge;
  return [=](Builder& b, Sources in) {
    const auto prepared = [&](Chunk& value) {
      const bool flips = !is_signed && !tests_equality;
      if (bits == 64) return flips ? on_both(b, xor_bits, value, both_constant(b, uint64_t{1} << 63)) : value;
      if (value.bits)
        return Chunk{b.constant(static_cast<uint32_t>(*value.bits << (32 - bits)) ^ (flips ? 1U << 31 : 0))};
      const NodeId words = bits == 16 ? b.code.compute(shift_left, {b.exact(value), b.constant(16)}) : b.exact(value);
      return Chunk{flips ? b.code.compute(xor_bits, {words, b.constant(1U << 31)}) : words};
    };
    const Chunk first = prepared(*in[swaps ? 1 : 0]), second = prepared(*in[swaps ? 0 : 1]);
    const Emit equal = WG_BINARY(vpcmpeqd), greater = WG_BINARY(vpcmpgtd);
    const Emit wide_equal = WG_BINARY(vpcmpeqq), wide_greater = WG_BINARY(vpcmpgtq);
    const NodeId holds = bits == 64 ? b.narrowed(on_both(b, tests_equality ? wide_equal : wide_greater, first, second))
                                    : b.code.compute(tests_equality ? equal : greater, {first.low, second.low});
    return Chunk{inverts ? inverted(b, holds) : holds};
  };
}

NodeId all_ones_if_by_zero(Builder& b, Sources in, NodeId result) {
  return b.code.compute(or_bits, {result, b.code.compute(WG_BINARY(vpcmpeqd), {b.exact(*in[1]), b.constant(0)})});
}

// Double precision has room for the exact quotient.
NodeId quotient(Builder& b, Sources in, bool is_signed) {
  // With these upper bits, a word is a double that is 2^52 too high.
  const Chunk high = both_constant(b, std::bit_cast<uint64_t>(0x1p52));
  const auto exact = [&](Chunk& value) {
    if (is_signed) return to_wide(b, WG_FROM_HALF(vcvtdq2pd), b.exact(value));
    return on_both(b, WG_BINARY(vsubpd), on_both(b, or_bits, b.widened(value, false), high), high);
  };
  const Chunk ratio = on_both(b, WG_BINARY(vdivpd), exact(*in[0]), exact(*in[1]));
  const Emit round_down = [](Assembler& x, const Operands& o) { x.vroundpd(o.to, o.last, 9); };
  const NodeId whole =
      is_signed ? from_wide(b, WG_TO_HALF(vcvttpd2dq), ratio)
                : b.narrowed(on_both(
                      b, WG_BINARY(vaddpd),
                      {b.code.compute(round_down, {ratio.low}), b.code.compute(round_down, {ratio.high})}, high));
  return all_ones_if_by_zero(b, in, whole);
}

void add_products(Lowerings& all) {
  add_lowering(all, Opcode::mul, {s32, u32, s16, u16}, on_words(multiply_words), {Flag::lo});
  add_lowering(all, Opcode::mul, {s64, u64}, product_of_wide, {Flag::lo});
  const Lowering mad_words = [](Builder& b, Sources in) {
    return Chunk{b.code.compute(add_words, {on_words(multiply_words)(b, in).low, b.exact(*in[2])})};
  };
  const Lowering mad_wide = [](Builder& b, Sources in) { return on_both(b, add_wide, product_of_wide(b, in), *in[2]); };
  add_lowering(all, Opcode::mad, {s32, u32, s16}, mad_words, {Flag::lo});
  add_lowering(all, Opcode::mad, {s64, u64}, mad_wide, {Flag::lo});
  for (const bool is_signed : {false, true}) {
    const ptx::Type word = is_signed ? s32 : u32, half = is_signed ? s16 : u16;
    all[{Opcode::div, word}] = [=](Builder& b, Sources in) { return Chunk{quotient(b, in, is_signed)}; };
    all[{Opcode::rem, word}] = [=](Builder& b, Sources in) {
      const NodeId multiple = b.code.compute(multiply_words, {quotient(b, in, is_signed), b.exact(*in[1])});
      return Chunk{all_ones_if_by_zero(b, in, b.code.compute(WG_BINARY(vpsubd), {b.exact(*in[0]), multiple}))};
    };
    all[{Opcode::mul, word, {Flag::wide}}] = [=](Builder& b, Sources in) { return wide_product(b, in, is_signed); };
    all[{Opcode::mad, word, {Flag::wide}}] = [=](Builder& b, Sources in) {
      return on_both(b, add_wide, wide_product(b, in, is_signed), *in[2]);
    };
    all[{Opcode::mul, word, {Flag::hi}}] = [=](Builder& b, Sources in) {
      return Chunk{b.narrowed(wide_product(b, in, is_signed), true)};
    };
    all[{Opcode::mul, half, {Flag::wide}}] = [=](Builder& b, Sources in) {
      return Chunk{b.code.compute(
          multiply_words, {b.extended(b.exact(*in[0]), 16, is_signed), b.extended(b.exact(*in[1]), 16, is_signed)})};
    };
  }
}

void add_moves(Lowerings& all) {
  add_lowering(all, Opcode::mov, {b32, b64, pred}, [](Builder&, Sources in) { return *in[0]; });
  constexpr std::array integers{ptx::s8, ptx::u8, s16, u16, s32, u32, s64, u64};
  for (const ptx::Type to : integers) {
    for (const ptx::Type from : integers) all[{Opcode::cvt, to, {}, from}] = resizing(to, from);
  }
  all[{Opcode::selp, b32}] = [](Builder& b, Sources in) {
    if (in[2]->bits) return *in[*in[2]->bits != 0 ? 0 : 1];
    return Chunk{b.select(in[2]->low, b.exact(*in[0]), b.exact(*in[1]))};
  };
  all[{Opcode::selp, b64}] = [](Builder& b, Sources in) {
    return in[2]->bits ? *in[*in[2]->bits != 0 ? 0 : 1] : b.select_wide(in[2]->low, *in[0], *in[1]);
  };
}

}  // namespace

void add_integer_lowerings(Lowerings& all) {
  add_products(all);
  add_moves(all);
  add_lowering(all, Opcode::add, {s32, u32, s16, u16}, on_words(add_words));
  add_lowering(all, Opcode::sub, {s32, u32, s16, u16}, on_words(WG_BINARY(vpsubd)));
  add_lowering(all, Opcode::add, {s64, u64}, on_wide(add_wide));
  add_lowering(all, Opcode::sub, {s64, u64}, on_wide(WG_BINARY(vpsubq)));
  all[{Opcode::min, s32}] = on_words(WG_BINARY(vpminsd));
  all[{Opcode::min, u32}] = on_words(WG_BINARY(vpminud));
  all[{Opcode::max, s32}] = on_words(WG_BINARY(vpmaxsd));
  all[{Opcode::max, u32}] = on_words(WG_BINARY(vpmaxud));
  all[{Opcode::abs, s32}] = [](Builder& b, Sources in) {
    return Chunk{b.code.compute(WG_UNARY(vpabsd), {b.exact(*in[0])})};
  };
  all[{Opcode::neg, s32}] = [](Builder& b, Sources in) {
    return Chunk{b.code.compute(WG_BINARY(vpsubd), {b.constant(0), b.exact(*in[0])})};
  };
  all[{Opcode::neg, s64}] = [](Builder& b, Sources in) {
    return on_both(b, WG_BINARY(vpsubq), both_constant(b, 0), *in[0]);
  };

  for (const auto& [opcode, emit] : {std::pair(Opcode::bit_and, and_bits), std::pair(Opcode::bit_or, or_bits),
                                     std::pair(Opcode::bit_xor, xor_bits)}) {
    add_lowering(all, opcode, {b32, b16, pred}, on_words(emit));
    all[{opcode, b64}] = on_wide(emit);
  }
  add_lowering(all, Opcode::bit_not, {b32, b16, pred},
               [](Builder& b, Sources in) { return Chunk{inverted(b, b.exact(*in[0]))}; });
  all[{Opcode::bit_not, b64}] = [](Builder& b, Sources in) {
    return Chunk{inverted(b, in[0]->low), inverted(b, in[0]->high)};
  };
  add_lowering(all, Opcode::shl, {b32, b16}, on_words(shift_left));
  add_lowering(all, Opcode::shr, {u32, b32}, on_words(shift_right));
  all[{Opcode::shr, s32}] = on_words(shift_signed);
  all[{Opcode::shr, u16}] = [](Builder& b, Sources in) {
    return Chunk{b.code.compute(shift_right, {b.extended(b.exact(*in[0]), 16, false), b.exact(*in[1])})};
  };
  all[{Opcode::shl, b64}] = shifting_wide(shift_wide_left);
  add_lowering(all, Opcode::shr, {u64, b64}, shifting_wide(shift_wide_right));
  all[{Opcode::shr, s64}] = shift_wide_signed;
  all[{Opcode::shf, b32, {Flag::l, Flag::wrap}}] = funnel(true);
  all[{Opcode::shf, b32, {Flag::r, Flag::wrap}}] = funnel(false);
  all[{Opcode::bfe, u32}] = field_of_word;
  all[{Opcode::bfi, b32}] = field_into_word;

  for (const Flag relation : {Flag::eq, Flag::ne, Flag::lt, Flag::le, Flag::gt, Flag::ge}) {
    for (const ptx::Type type : {b16, b32, b64, s16, s32, s64, u16, u32, u64}) {
      all[{Opcode::setp, type, {relation}}] = integer_comparison(relation, type.bits, type.is_signed());
    }
  }
}

}  // namespace wg::sim::native
