#include "sim/unrolled/slopes.h"

#include <algorithm>

namespace wg::sim::unrolled {
namespace {

using ptx::Flag;
using ptx::Opcode;

constexpr Wide unlimited = Wide{1} << 100;

Wide number_of(uint64_t bits, ptx::Type type) {
  if (type.bits == 64) return type.is_signed() ? Wide{static_cast<int64_t>(bits)} : Wide{bits};
  return type.is_signed() ? Wide{static_cast<int32_t>(bits)} : Wide{static_cast<uint32_t>(bits)};
}

class SlopeRules {
 public:
  SlopeRules(const ptx::Form& form, std::span<const Operand> sources, Mask lanes, BlockDomain& domain)
      : form_(form), type_(form.source_type), in_(sources), lanes_(lanes), domain_(domain) {}

  std::optional<Slope> apply() {
    if (form_.opcode == Opcode::setp) return compared();
    if (form_.opcode == Opcode::mul || form_.opcode == Opcode::mad) return multiplied();
    if (form_.flags != ptx::Flags{}) return std::nullopt;
    switch (form_.opcode) {
      case Opcode::mov: return in_[0].slope;
      case Opcode::add: return combined(in_[0].slope, 1, in_[1].slope);
      case Opcode::sub: return combined(in_[0].slope, -1, in_[1].slope);
      case Opcode::neg:
      case Opcode::bit_not: return combined({}, -1, in_[0].slope);
      case Opcode::cvt:
        if (form_.type.bits > type_.bits) keep_from_wrapping(in_[0], type_, lanes_, domain_);
        return in_[0].slope;
      case Opcode::shl:
      case Opcode::shr: return shifted();
      case Opcode::div:
      case Opcode::rem: return divided(in_[0], one_number(in_[1]).value_or(0), form_.opcode == Opcode::rem);
      case Opcode::bit_and:
      case Opcode::bit_or:
      case Opcode::bit_xor: return is_flat(in_[1].slope) ? masked(in_[0], in_[1]) : masked(in_[1], in_[0]);
      case Opcode::min:
      case Opcode::max: return extreme();
      case Opcode::selp: return chosen([&](uint32_t lane) { return in_[2].recorded[lane] != 0; });
      default: return std::nullopt;
    }
  }

 private:
  Wide number(const Operand& operand, uint32_t lane) const { return number_of(operand.recorded[lane], type_); }

  // If it is the same in every lane and block.
  std::optional<Wide> one_number(const Operand& operand) const {
    if (!is_flat(operand.slope) || lanes_like_first(operand.recorded.data(), lanes_) != lanes_) return std::nullopt;
    return number(operand, first_lane(lanes_));
  }

  std::optional<Slope> multiplied() {
    const bool widens = form_.flags == ptx::Flags{Flag::wide};
    if (!widens && form_.flags != ptx::Flags{Flag::lo}) return std::nullopt;
    const Slope addend = form_.opcode == Opcode::mad ? in_[2].slope : Slope{};
    if (is_flat(in_[0].slope) && is_flat(in_[1].slope)) return addend;
    const size_t varying = is_flat(in_[0].slope) ? 1 : 0;
    const std::optional<Wide> factor = one_number(in_[1 - varying]);
    if (!factor) return std::nullopt;
    if (widens) keep_from_wrapping(in_[varying], type_, lanes_, domain_);
    return combined(addend, static_cast<int64_t>(*factor), in_[varying].slope);
  }

  std::optional<Slope> shifted() {
    const std::optional<Wide> count = one_number(in_[1]);
    if (!count || *count < 0 || *count >= type_.bits - 1) return std::nullopt;
    const int64_t factor = int64_t{1} << static_cast<int>(*count);
    return form_.opcode == Opcode::shl ? combined({}, factor, in_[0].slope) : divided(in_[0], factor, false);
  }

  std::optional<Slope> divided(const Operand& dividend, Wide divisor, bool gives_remainder) {
    if (divisor <= 0 || divisor > UINT32_MAX) return std::nullopt;
    Wide least = unlimited, least_remainder = unlimited, most_remainder = 0;
    for (const uint32_t lane : Lanes(lanes_)) {
      const Wide value = number(dividend, lane);
      least = std::min(least, value);
      least_remainder = std::min(least_remainder, value % divisor);
      most_remainder = std::max(most_remainder, value % divisor);
    }
    if (least < 0) return std::nullopt;
    const auto narrow = static_cast<int64_t>(divisor);
    const std::optional<Slope> quotient =
        domain_.quotient(dividend.slope, narrow, static_cast<int64_t>(least_remainder));
    if (!quotient) return std::nullopt;
    const Slope remainder = combined(dividend.slope, -narrow, *quotient);
    keep_from_wrapping(dividend, type_, lanes_, domain_);
    domain_.limit(dividend.slope, -least, unlimited);
    domain_.limit(remainder, -least_remainder, divisor - 1 - most_remainder);
    return gives_remainder ? remainder : *quotient;
  }

  std::optional<Slope> masked(const Operand& value, const Operand& mask) {
    if (!is_flat(mask.slope)) return std::nullopt;
    const uint64_t width = UINT64_MAX >> (64 - type_.bits);
    uint64_t weights = 0, ones = 0, zeros = 0;
    for (const int64_t weight : value.slope) weights |= weight;
    for (const uint32_t lane : Lanes(lanes_)) ones |= mask.recorded[lane], zeros |= ~mask.recorded[lane];
    // The bits below the lowest of any weight never change.
    const uint64_t changing = (weights | -weights) & width;
    const bool is_and = form_.opcode == Opcode::bit_and;
    if ((ones & changing) == 0) return is_and ? Slope{} : value.slope;
    if (is_and && (zeros & changing) == 0) return value.slope;
    if (!is_and || !one_number(mask)) return std::nullopt;
    if (std::has_single_bit(ones + 1)) return divided(value, Wide{ones} + 1, true);
    const uint64_t cleared = zeros & width;
    const auto rest = std::has_single_bit(cleared + 1) ? divided(value, Wide{cleared} + 1, true) : std::nullopt;
    return rest ? std::optional(combined(value.slope, -1, *rest)) : std::nullopt;
  }

  // Keeps each lane's first source on its side of the second. With `below` or `above`, equal counts as that side.
  enum class Equal : uint8_t { apart, below, above };
  void keep_order(Equal equal) {
    for (const Operand& operand : in_.first(2)) keep_from_wrapping(operand, type_, lanes_, domain_);
    Wide lowest = -unlimited, highest = unlimited;
    for (const uint32_t lane : Lanes(lanes_)) {
      const Wide gap = number(in_[1], lane) - number(in_[0], lane);
      if (gap > 0 || (gap == 0 && equal != Equal::above))
        highest = std::min(highest, gap == 0 || equal == Equal::below ? gap : gap - 1);
      if (gap < 0 || (gap == 0 && equal != Equal::below))
        lowest = std::max(lowest, gap == 0 || equal == Equal::above ? gap : gap + 1);
    }
    domain_.limit(combined(in_[0].slope, -1, in_[1].slope), lowest, highest);
  }

  std::optional<Slope> compared() {
    const auto is = [&](Flag relation) { return form_.flags == ptx::Flags{relation}; };
    const bool tests_equality = is(Flag::eq) || is(Flag::ne), parts_above = is(Flag::le) || is(Flag::gt);
    if (in_.size() != 2 || !(tests_equality || parts_above || is(Flag::lt) || is(Flag::ge))) return std::nullopt;
    keep_order(tests_equality ? Equal::apart : parts_above ? Equal::below : Equal::above);
    return Slope{};
  }

  std::optional<Slope> chosen(auto takes_first) const {
    Mask first = 0;
    for (const uint32_t lane : Lanes(lanes_)) first |= takes_first(lane) ? lane_bit(lane) : 0;
    if (first != 0 && first != lanes_ && in_[0].slope != in_[1].slope) return std::nullopt;
    return in_[first == 0 ? 1 : 0].slope;
  }

  std::optional<Slope> extreme() {
    const std::optional<Slope> slope = chosen(
        [&](uint32_t lane) { return (number(in_[0], lane) < number(in_[1], lane)) == (form_.opcode == Opcode::min); });
    if (slope) keep_order(Equal::above);
    return slope;
  }

  const ptx::Form& form_;
  const ptx::Type type_;
  const std::span<const Operand> in_;
  const Mask lanes_;
  BlockDomain& domain_;
};

}  // namespace

void keep_from_wrapping(const Operand& operand, ptx::Type type, Mask lanes, BlockDomain& domain) {
  if (is_flat(operand.slope)) return;
  const Wide lowest = type.is_signed() ? -(Wide{1} << (type.bits - 1)) : 0,
             highest = lowest + (Wide{1} << type.bits) - 1;
  Wide least = highest, most = lowest;
  for (const uint32_t lane : Lanes(lanes)) {
    least = std::min(least, number_of(operand.recorded[lane], type));
    most = std::max(most, number_of(operand.recorded[lane], type));
  }
  domain.limit(operand.slope, lowest - least, highest - most);
}

std::optional<Slope> slope_of_result(const ptx::Form& form, std::span<const Operand> sources, Mask lanes,
                                     BlockDomain& domain) {
  const auto is_word = [](ptx::Type type) {
    return !type.is_float() && !type.packed && (type.bits == 32 || type.bits == 64);
  };
  if (!is_word(form.type) || !is_word(form.source_type)) return std::nullopt;
  std::optional<Slope> slope = SlopeRules(form, sources, lanes, domain).apply();
  if (slope && form.type.bits == 32 && !form.has(Flag::wide)) {
    for (int64_t& weight : *slope) weight = static_cast<int32_t>(weight);
  }
  return slope && domain.is_moderate(*slope) ? slope : std::nullopt;
}

}  // namespace wg::sim::unrolled
