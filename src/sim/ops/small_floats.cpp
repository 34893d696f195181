// cvt to and from pairs of Blackwell's smallest formats. Those of 4 and 6 bits have neither NaN nor infinity, and ue8m0
// is only an exponent.
#include "sim/ops/small_floats.h"

#include <algorithm>

#include "sim/ops/float_modes.h"

namespace wg::sim {
namespace {

struct SmallFormat {
  std::string_view name;
  FloatFormat layout;
  uint32_t container_bits;

  bool is_exponent() const { return layout.fraction_bits == 0; }
};

constexpr SmallFormat small_formats[] = {
    {"e2m1x2", {2, 1}, 4}, {"e2m3x2", {2, 3}, 8}, {"e3m2x2", {3, 2}, 8}, {"ue8m0x2", {8, 0}, 8}};

double value_of_small(const SmallFormat& format, uint32_t bits) {
  const FloatFormat layout = format.layout;
  if (format.is_exponent()) return bits == layout.nan() ? NAN : std::ldexp(1, static_cast<int>(bits) - layout.bias());
  const auto size = static_cast<int>(bits & layout.nan()), exponent = std::max(size >> layout.fraction_bits, 1);
  const double value =
      std::ldexp(size - ((exponent - 1) << layout.fraction_bits), exponent - layout.bias() - layout.fraction_bits);
  return (bits & layout.sign()) != 0 ? -value : value;
}

uint32_t small_of_value(const SmallFormat& format, double value, Mode mode, bool stays_finite) {
  const FloatFormat layout = format.layout;
  const auto highest = static_cast<uint32_t>(layout.nan());
  if (std::isnan(value)) return highest;
  if (format.is_exponent()) {
    const double size = std::clamp(std::abs(value), 0x1p-127, 0x1p128);
    const int exponent = std::ilogb(size);
    const uint32_t bits =
        exponent + layout.bias() + (rounding_of(mode) == Rounding::up && size > std::ldexp(1, exponent));
    return std::min(bits, highest - stays_finite);
  }
  const double size = std::min(std::abs(value), value_of_small(format, highest));
  const int exponent = std::ilogb(std::max(size, std::ldexp(1, 1 - layout.bias())));
  // A normal number's leading one adds to the exponent's field.
  const auto significand = static_cast<uint32_t>(std::nearbyint(std::ldexp(size, layout.fraction_bits - exponent)));
  return (std::signbit(value) ? layout.sign() : 0) |
         (((exponent + layout.bias() - 1) << layout.fraction_bits) + significand);
}

struct SmallConversion {
  SmallFormat small;
  ptx::Type other;
  bool narrows;
  Mode mode;
  bool stays_finite;

  uint32_t operator()(uint32_t bits) const {
    double value = narrows ? decode_float(format_of(other), bits)
                           : value_of_small(small, bits & lowest_bits(small.container_bits));
    if (mode.has(applies_relu)) value = relu(value);
    return narrows ? small_of_value(small, value, mode, stays_finite) : encode_float(format_of(other), value);
  }
};

// The upper element comes from the first source, or from its upper half if that is packed too.
const Op* run_small_conversion(const Op* op, Warp& warp) {
  const auto& convert = op->detail<SmallConversion>();
  const uint32_t small_bits = convert.small.container_bits, other_bits = convert.other.packed ? 16 : 0;
  const uint32_t from_bits = convert.narrows ? other_bits : small_bits,
                 to_bits = convert.narrows ? small_bits : other_bits;
  for (const uint32_t lane : Lanes(warp.active)) {
    const uint32_t upper = read_lane<uint32_t>(warp, op->slot[1], lane) >> from_bits;
    write_lane(warp, op->slot[0], lane,
               convert(upper) << to_bits | convert(read_lane<uint32_t>(warp, op->slot[2], lane)));
  }
  return run_next(op, warp);
}

}  // namespace

bool decode_if_small_floats(Decoder& d) {
  const SmallFormat* small =
      std::ranges::find_if(small_formats, [&](const SmallFormat& format) { return d.accept(format.name); });
  if (small == std::end(small_formats)) return false;
  const std::vector<std::string_view>& modifiers = d.instruction.modifiers;
  const bool narrows = std::any_of(std::ranges::find(modifiers, small->name), modifiers.end(),
                                   [](std::string_view later) { return ptx::type_named(later).has_value(); });
  const ptx::Type other = d.type();
  d.require(other.packed || (narrows && other == ptx::f32), "its type");
  const uint16_t mode = accept_float_flags(d) | (d.accept("relu") ? applies_relu : 0);
  const SmallConversion& conversion =
      d.kernel.keep(SmallConversion{*small, other, narrows, {mode}, d.accept("satfinite")});
  const Value first = d.in(1, other == ptx::f32 ? other : ptx::b32);
  d.cost().pipe = ptx::Pipe::fp16;
  d.emit({.form = {Opcode::compute},
          .run = run_small_conversion,
          .results = {d.out(0, ptx::b32)},
          .sources = {first, other.packed ? first : d.in(2, other)},
          .immediate = as_immediate(conversion)});
  return true;
}

}  // namespace wg::sim
