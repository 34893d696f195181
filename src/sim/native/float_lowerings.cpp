// Arithmetic in single and double precision, and its conversions.
#include <bit>

#include "sim/native/lowering.h"
#include "sim/ops/approximations.h"

namespace wg::sim::native {
namespace {

using ptx::f32, ptx::f64;

// A function of vectors of one precision.
using FloatFunction = std::function<NodeId(Builder& builder, std::span<const NodeId> sources)>;

NodeId constant_of(Builder& b, float value) { return b.constant(std::bit_cast<uint32_t>(value)); }

FloatFunction one_instruction(Emit emit) {
  return [=](Builder& b, std::span<const NodeId> in) {
    return in.size() == 1 ? b.code.compute(emit, {in[0]}) : b.code.compute(emit, {in[0], in[1]});
  };
}

template <bool is_double>
NodeId fused(Builder& b, std::span<const NodeId> in) {
  const Emit emit = [](Assembler& x, const Operands& o) {
    if (o.to.getIdx() != o.first.getIdx()) x.vmovaps(o.to, o.first);
    is_double ? x.vfmadd231pd(o.to, o.second, o.last) : x.vfmadd231ps(o.to, o.second, o.last);
  };
  return b.code.compute(emit, {in[2], in[0], in[1]});
}

NodeId reciprocal(Builder& b, std::span<const NodeId> in) {
  return b.code.compute(WG_BINARY(vdivps), {constant_of(b, 1), in[0]});
}

NodeId reciprocal_root(Builder& b, std::span<const NodeId> in) {
  return reciprocal(b, std::array{b.code.compute(WG_UNARY(vsqrtps), {in[0]})});
}

// x86 gives its second operand if either is a NaN, or both are zeros.
FloatFunction extreme(Emit choose, Emit join_zeros) {
  return [=](Builder& b, std::span<const NodeId> in) {
    const NodeId either =
        b.code.compute(join_zeros, {b.code.compute(choose, {in[0], in[1]}), b.code.compute(choose, {in[1], in[0]})});
    const NodeId unless_first = b.select(b.code.compute(WG_BINARY(vcmpunordps), {in[0], in[0]}), in[1], either);
    return b.select(b.code.compute(WG_BINARY(vcmpunordps), {in[1], in[1]}), in[0], unless_first);
  };
}

NodeId saturated(Builder& b, std::span<const NodeId> in) {
  return b.code.compute(WG_BINARY(vminps),
                        {b.code.compute(WG_BINARY(vmaxps), {in[0], b.constant(0)}), constant_of(b, 1)});
}

NodeId to_whole(Builder& b, NodeId value, uint32_t direction) {
  constexpr uint32_t quietly = 8;
  return b.code.compute([](Assembler& x, const Operands& o) { x.vroundps(o.to, o.last, o.immediate); }, {value},
                        direction | quietly);
}

// With and without .ftz, for each choice of its other flags.
void add_single(Lowerings& all, Opcode opcode, std::initializer_list<ptx::Flags> choices,
                const FloatFunction& function) {
  for (const ptx::Flags flags : choices) {
    const Form form{opcode, f32, flags};
    for (const bool flushes : {false, true}) {
      all[flushes ? form.with(Flag::ftz) : form] = [=](Builder& b, Sources in) {
        std::vector<NodeId> sources;
        for (const Chunk* source : in) sources.push_back(flushes ? b.flushed(*source) : source->low);
        const Chunk result{function(b, sources)};
        return Chunk{.low = flushes ? b.flushed(result) : result.low, .has_any_nan = true, .is_flushed = flushes};
      };
    }
  }
}

Lowering in_double(const FloatFunction& function) {
  return [=](Builder& b, Sources in) {
    const auto on = [&](NodeId Chunk::*half) {
      std::vector<NodeId> sources;
      for (const Chunk* source : in) sources.push_back(source->*half);
      return function(b, sources);
    };
    return Chunk{on(&Chunk::low), on(&Chunk::high)};
  };
}

void add_sign_change(Lowerings& all, Opcode opcode, Emit emit, uint64_t top_bits) {
  all[{opcode, f32}] = [=](Builder& b, Sources in) {
    return Chunk{b.code.compute(emit, {b.exact(*in[0]), b.constant(top_bits >> 32)})};
  };
  all[{opcode, f32, {Flag::ftz}}] = [=](Builder& b, Sources in) {
    b.exact(*in[0]);
    return Chunk{.low = b.code.compute(emit, {b.flushed(*in[0]), b.constant(top_bits >> 32)}), .is_flushed = true};
  };
  all[{opcode, f64}] = [=](Builder& b, Sources in) { return on_both(b, emit, *in[0], both_constant(b, top_bits)); };
}

void add_float_comparisons(Lowerings& all) {
  // x86's numbers for them.
  constexpr std::pair<Flag, uint32_t> relations[] = {
      {Flag::eq, 0},  {Flag::lt, 1},  {Flag::le, 2},  {Flag::nan, 3},  {Flag::neu, 4}, {Flag::geu, 5}, {Flag::gtu, 6},
      {Flag::num, 7}, {Flag::equ, 8}, {Flag::ltu, 9}, {Flag::leu, 10}, {Flag::ne, 12}, {Flag::ge, 13}, {Flag::gt, 14}};
  const Emit compare = WG_BINARY_WITH_IMMEDIATE(vcmpps);
  for (const auto& [relation, number] : relations) {
    all[{Opcode::setp, f32, {relation}}] = [=, test = number](Builder& b, Sources in) {
      return Chunk{b.code.compute(compare, {in[0]->low, in[1]->low}, test)};
    };
    all[{Opcode::setp, f32, {relation, Flag::ftz}}] = [=, test = number](Builder& b, Sources in) {
      return Chunk{b.code.compute(compare, {b.flushed(*in[0]), b.flushed(*in[1])}, test)};
    };
    all[{Opcode::setp, f64, {relation}}] = [test = number](Builder& b, Sources in) {
      return Chunk{b.narrowed(on_both(b, WG_BINARY_WITH_IMMEDIATE(vcmppd), *in[0], *in[1], test))};
    };
  }
}

Lowering single_to_signed(uint32_t direction) {
  return [=](Builder& b, Sources in) {
    // x86 gives the lowest integer for whatever does not fit.
    const NodeId whole = to_whole(b, in[0]->low, direction), converted = b.code.compute(WG_UNARY(vcvttps2dq), {whole});
    const NodeId too_high = b.code.compute(WG_BINARY(vcmpgeps), {whole, constant_of(b, 0x1p31F)});
    return Chunk{b.code.compute(WG_BINARY(vpand), {b.code.compute(WG_BINARY(vpxor), {converted, too_high}),
                                                   b.code.compute(WG_BINARY(vcmpordps), {whole, whole})})};
  };
}

Chunk unsigned_to_single(Builder& b, Sources in) {
  const auto part = [&](Emit emit, uint32_t operand) {
    return b.code.compute(WG_UNARY(vcvtdq2ps), {b.code.compute(emit, {b.exact(*in[0]), b.constant(operand)})});
  };
  const NodeId high = part(WG_BINARY(vpsrlvd), 16), low = part(WG_BINARY(vpand), 0xffff);
  return {.low = fused<false>(b, std::array{high, constant_of(b, 65536), low}), .is_flushed = true};
}

Lowering to_double(Emit convert) {
  return [=](Builder& b, Sources in) { return to_wide(b, convert, b.exact(*in[0])); };
}

Chunk double_to_single(Builder& b, Sources in) {
  return {.low = from_wide(b, WG_TO_HALF(vcvtpd2ps), *in[0]), .has_any_nan = true};
}

// As expf has it, a fraction times a constant, plus a constant that is at least twice as large. The sum is then near
// the addend, so their difference is exact.
bool stays_near_addend(Sources in) {
  if (!in[0]->is_saturated || !in[1]->bits || !in[2]->bits) return false;
  const auto size = [](const Chunk* value) {
    return std::abs(std::bit_cast<float>(static_cast<uint32_t>(*value->bits)));
  };
  return size(in[1]) >= 1 && size(in[1]) <= size(in[2]) / 2 && size(in[2]) < 0x1p100F;
}

// Rounds to nearest, and steps down where that was up. Changing the host's rounding takes far longer.
Chunk fused_downward(Builder& b, Sources in) {
  const auto negated = [&](NodeId value) { return b.code.compute(WG_BINARY(vpxor), {value, b.constant(1U << 31)}); };
  const NodeId first = in[0]->low, second = in[1]->low, third = in[2]->low;
  NodeId nearest = 0, is_too_high = 0;
  if (stays_near_addend(in)) {
    nearest = fused<false>(b, std::array{first, second, third});
    const NodeId error =
        fused<false>(b, std::array{first, second, b.code.compute(WG_BINARY(vsubps), {third, nearest})});
    is_too_high = b.code.compute(WG_BINARY(vcmpltps), {error, b.constant(0)});
  } else {
    // This way round, a sum of zero has the sign that it has when rounding down.
    nearest = negated(fused<false>(b, std::array{negated(first), second, negated(third)}));
    const auto exact = [&](NodeId value) { return to_wide(b, WG_FROM_HALF(vcvtps2pd), value); };
    const Chunk product = on_both(b, WG_BINARY(vmulpd), exact(first), exact(second)), addend = exact(third),
                rounded = exact(nearest);
    // Each of these has the error's sign or is zero, and one of them is exact.
    const auto error = [&](const Chunk& one, const Chunk& other) {
      return on_both(b, WG_BINARY(vaddpd), on_both(b, WG_BINARY(vsubpd), one, rounded), other);
    };
    const Chunk errors = on_both(b, WG_BINARY(vaddpd), error(product, addend), error(addend, product));
    is_too_high = b.narrowed(on_both(b, WG_BINARY(vcmpltpd), errors, both_constant(b, 0)));
  }
  const NodeId step =
      b.code.compute(WG_BINARY(vpor), {b.code.compute(WG_BINARY(vpsravd), {nearest, b.constant(31)}), b.constant(1)});
  return {.low = b.code.compute(WG_BINARY(vpsubd), {nearest, b.code.compute(WG_BINARY(vpand), {step, is_too_high})}),
          .has_any_nan = !stays_near_addend(in)};
}

// As approximate::exp2.
NodeId power_of_two(Builder& b, std::span<const NodeId> in) {
  const NodeId raised = b.code.compute(WG_BINARY(vmaxps), {in[0], constant_of(b, -approximate::exp2_limit)}),
               limited = b.code.compute(WG_BINARY(vminps), {raised, constant_of(b, approximate::exp2_limit)}),
               whole = to_whole(b, limited, 0), rest = b.code.compute(WG_BINARY(vsubps), {limited, whole});
  NodeId result = constant_of(b, approximate::exp2_terms[0]);
  for (const float term : std::span(approximate::exp2_terms).subspan(1))
    result = fused<false>(b, std::array{result, rest, constant_of(b, term)});
  const NodeId exponent = b.code.compute(WG_UNARY(vcvttps2dq), {whole}),
               half = b.code.compute(WG_BINARY(vpsravd), {exponent, b.constant(1)});
  for (const NodeId part : {half, b.code.compute(WG_BINARY(vpsubd), {exponent, half})}) {
    const NodeId biased = b.code.compute(WG_BINARY(vpaddd), {part, b.constant(127)});
    result = b.code.compute(WG_BINARY(vmulps), {result, b.code.compute(WG_BINARY(vpsllvd), {biased, b.constant(23)})});
  }
  return b.code.compute(WG_BINARY(vorps), {result, b.code.compute(WG_BINARY(vcmpunordps), {in[0], in[0]})});
}

void add_float_conversions(Lowerings& all) {
  constexpr std::array roundings{Flag::rni, Flag::rmi, Flag::rpi, Flag::rzi};  // In x86's order.
  for (uint32_t direction = 0; direction < roundings.size(); ++direction) {
    add_single(all, Opcode::cvt, {{roundings[direction]}},
               [=](Builder& b, std::span<const NodeId> in) { return to_whole(b, in[0], direction); });
    all[{Opcode::cvt, ptx::s32, {roundings[direction]}, f32}] = single_to_signed(direction);
  }
  all[{Opcode::cvt, ptx::s32, {Flag::rzi, Flag::ftz}, f32}] = all[{Opcode::cvt, ptx::s32, {Flag::rzi}, f32}];
  all[{Opcode::cvt, f32, {Flag::sat}, f32}] = [](Builder& b, Sources in) {
    return Chunk{.low = saturated(b, std::array{in[0]->low}), .is_saturated = true};
  };
  all[{Opcode::cvt, f32, {Flag::rn}, ptx::s32}] = [](Builder& b, Sources in) {
    return Chunk{.low = b.code.compute(WG_UNARY(vcvtdq2ps), {b.exact(*in[0])}), .is_flushed = true};
  };
  all[{Opcode::cvt, f32, {Flag::rn}, ptx::u32}] = unsigned_to_single;
  all[{Opcode::cvt, f64, {}, f32}] = to_double(WG_FROM_HALF(vcvtps2pd));
  all[{Opcode::cvt, f64, {Flag::rn}, ptx::s32}] = to_double(WG_FROM_HALF(vcvtdq2pd));
  all[{Opcode::cvt, f32, {Flag::rn}, f64}] = double_to_single;
}

}  // namespace

void add_float_lowerings(Lowerings& all) {
  const ptx::Flags none, rn{Flag::rn}, approx{Flag::approx};
  add_single(all, Opcode::fadd, {none, rn}, one_instruction(WG_BINARY(vaddps)));
  add_single(all, Opcode::fsub, {none, rn}, one_instruction(WG_BINARY(vsubps)));
  add_single(all, Opcode::fmul, {none, rn}, one_instruction(WG_BINARY(vmulps)));
  add_single(all, Opcode::fdiv, {rn, {Flag::full}}, one_instruction(WG_BINARY(vdivps)));
  add_single(all, Opcode::rcp, {rn, approx}, reciprocal);
  add_single(all, Opcode::sqrt, {rn, approx}, one_instruction(WG_UNARY(vsqrtps)));
  add_single(all, Opcode::rsqrt, {approx}, reciprocal_root);
  add_single(all, Opcode::ex2, {approx}, power_of_two);
  all[{Opcode::fma, f32, {Flag::rm}}] = fused_downward;
  add_single(all, Opcode::fmin, {none}, extreme(WG_BINARY(vminps), WG_BINARY(vorps)));
  add_single(all, Opcode::fmax, {none}, extreme(WG_BINARY(vmaxps), WG_BINARY(vandps)));
  for (const Opcode opcode : {Opcode::fma, Opcode::fmad}) {
    add_single(all, opcode, {rn}, fused<false>);
    all[{opcode, f64, rn}] = in_double(fused<true>);
  }

  for (const ptx::Flags flags : {none, rn}) {
    all[{Opcode::fadd, f64, flags}] = in_double(one_instruction(WG_BINARY(vaddpd)));
    all[{Opcode::fsub, f64, flags}] = in_double(one_instruction(WG_BINARY(vsubpd)));
    all[{Opcode::fmul, f64, flags}] = in_double(one_instruction(WG_BINARY(vmulpd)));
  }
  all[{Opcode::fdiv, f64, rn}] = in_double(one_instruction(WG_BINARY(vdivpd)));
  all[{Opcode::sqrt, f64, rn}] = in_double(one_instruction(WG_UNARY(vsqrtpd)));

  add_sign_change(all, Opcode::fabs, WG_BINARY(vpand), INT64_MAX);
  add_sign_change(all, Opcode::fneg, WG_BINARY(vpxor), uint64_t{1} << 63);
  add_float_comparisons(all);
  add_float_conversions(all);
}

}  // namespace wg::sim::native
