// Arithmetic on half and bfloat16 values, alone or in pairs: done in double precision, and rounded once.
#include "sim/ops/families.h"
#include "sim/ops/float_modes.h"

namespace wg::sim {
namespace {

struct Half {
  static double add(Mode /*mode*/, double a, double b) { return add_to_odd(a, b); }
  static double sub(Mode /*mode*/, double a, double b) { return add_to_odd(a, -b); }
  static double mul(Mode /*mode*/, double a, double b) { return a * b; }
  static double fma(Mode /*mode*/, double a, double b, double c) { return add_to_odd(a * b, c); }
  static double abs(Mode /*mode*/, double a) { return std::abs(a); }
  static double neg(Mode /*mode*/, double a) { return -a; }
  static double ex2(Mode /*mode*/, double a) { return std::exp2(a); }
  static double tanh(Mode /*mode*/, double a) { return std::tanh(a); }
};

template <class>
using PackedHalves = uint32_t;

template <auto function>
struct OnHalves;

template <class... Sources, double (*function)(Mode, Sources...)>
struct OnHalves<function> {
  static uint32_t one(Mode mode, PackedHalves<Sources>... sources) {
    const FloatFormat format = mode.has(in_bfloat) ? bfloat16 : binary16;
    const auto flush = [&](uint64_t bits) { return mode.has(flushes_subnormals) ? format.flushed(bits) : bits; };
    double result = function(mode, decode_float(format, flush(sources))...);
    if (mode.has(saturates_to_unit)) result = saturate_to_unit(result);
    if (mode.has(applies_relu)) result = relu(result);
    return flush(encode_float(format, result));
  }

  static uint32_t apply(Mode mode, PackedHalves<Sources>... sources) {
    return one(mode, sources...) | (mode.has(in_pairs) ? one(mode, sources >> 16 ...) << 16 : 0);
  }
};

template <auto function>
void decode_on_halves(Decoder& d, std::optional<Counter> per_thread = {}) {
  d.cost().per_thread = per_thread;
  d.accept("approx");
  uint16_t mode = accept_float_flags(d) | accept_extreme_flags(d) | (d.accept("relu") ? applies_relu : 0);
  d.require(rounding_of({mode}) == Rounding::nearest_even, "its rounding");
  const ptx::Type type = d.type();
  if (format_of(type) == bfloat16) mode |= in_bfloat;
  if (type.packed) mode |= in_pairs;
  compute(d, plain_formula<OnHalves<function>::apply>, mode);
}

// a * b + c in single precision, where only c is one already. The product is exact, and so only the sum is rounded.
template <bool subtracts>
uint32_t mixed_sum(Mode mode, uint32_t a, uint32_t b, float c) {
  const FloatFormat format = mode.has(in_bfloat) ? bfloat16 : binary16;
  const double product = decode_float(format, a) * decode_float(format, b), addend = subtracts ? -c : c;
  // Rounding down makes a sum that cancels negative.
  const double sum = rounding_of(mode) == Rounding::down ? -add_to_odd(-product, -addend) : add_to_odd(product, addend);
  return encode_float(binary32, mode.has(saturates_to_unit) ? saturate_to_unit(sum) : sum, rounding_of(mode));
}

// As in add.f32.f16, since sm_100.
void decode_mixed_sum(Decoder& d) {
  const bool multiplies = d.is(Opcode::hfma), subtracts = d.is(Opcode::hsub);
  d.require(multiplies || subtracts || d.is(Opcode::hadd), "its type");
  d.type();
  const ptx::Type type = d.type();
  d.require(!type.packed, "its type");
  d.cost().pipe = ptx::Pipe::fma;
  d.cost().per_thread = multiplies ? Counter::ffma : Counter::fadd;
  const uint16_t mode = accept_float_flags(d) | (type == ptx::bf16 ? in_bfloat : 0);
  const Value factor = multiplies ? d.in(2, type) : d.kernel.constant(Width::narrow, encode_float(format_of(type), 1));
  d.emit({.form = {Opcode::compute},
          .run = (subtracts ? plain_formula<mixed_sum<true>> : plain_formula<mixed_sum<false>>).run,
          .results = {d.out(0, ptx::f32)},
          .sources = {d.in(1, type), factor, d.in(multiplies ? 3 : 2, ptx::f32)},
          .mode = mode});
}

}  // namespace

void decode_halves(Decoder& d) {
  if (d.form.type == ptx::f32) return decode_mixed_sum(d);
  switch (d.form.opcode) {
    case Opcode::hadd: return decode_on_halves<Half::add>(d, Counter::hadd);
    case Opcode::hsub: return decode_on_halves<Half::sub>(d, Counter::hadd);
    case Opcode::hmul: return decode_on_halves<Half::mul>(d, Counter::hmul);
    case Opcode::hfma: return decode_on_halves<Half::fma>(d, Counter::hfma);
    case Opcode::habs: return decode_on_halves<Half::abs>(d);
    case Opcode::hneg: return decode_on_halves<Half::neg>(d);
    case Opcode::hex2: return decode_on_halves<Half::ex2>(d);
    case Opcode::htanh: return decode_on_halves<Half::tanh>(d);
    case Opcode::hmin: return decode_on_halves<float_extreme<true, double>>(d);
    case Opcode::hmax: return decode_on_halves<float_extreme<false, double>>(d);
    default: throw Unsupported{};
  }
}

}  // namespace wg::sim
