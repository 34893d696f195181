#include <algorithm>
#include <utility>

#include "sim/decode/compile.h"

namespace wg::sim {
namespace {

constexpr uint32_t most_low_bits = 4;

LowBits keep_low(uint32_t count, uint64_t bits) {
  count = std::min(count, most_low_bits);
  return {static_cast<uint8_t>(count), static_cast<uint8_t>(bits & ((1u << count) - 1))};
}

uint32_t low_zeros(LowBits a) { return std::min<uint32_t>(a.count, std::countr_zero(a.bits)); }
LowBits low_sum(LowBits a, LowBits b) { return keep_low(std::min(a.count, b.count), a.bits + b.bits); }
LowBits low_product(LowBits a, LowBits b) {
  return keep_low(std::min(a.count + low_zeros(b), b.count + low_zeros(a)), a.bits * b.bits);
}
LowBits in_common(LowBits a, LowBits b) {
  return keep_low(
      std::min<uint32_t>({a.count, b.count, static_cast<uint32_t>(std::countr_zero<uint8_t>(a.bits ^ b.bits))}),
      a.bits);
}

// Empty while a source has no value yet.
std::optional<LowBits> low_bits_of(const Draft& draft, const Step& step,
                                   const std::vector<std::optional<LowBits>>& known) {
  const std::string_view name = step.name;
  const size_t last_dot = name.rfind('.');
  const std::optional<ptx::Type> type = ptx::type_named(name.substr(last_dot + 1));
  if (!step.pure || !type || type->is_float() || type->bits < 32 || step.sources.empty()) return LowBits{};
  const std::string_view operation = name.substr(0, last_dot);
  const size_t count = operation == "selp" ? 2 : operation == "shl" ? 1 : std::min<size_t>(step.sources.size(), 3);
  std::array<LowBits, 3> sources{};
  for (size_t i = 0; i < count; ++i) {
    if (!known[step.sources[i]]) return std::nullopt;
    sources[i] = known[step.sources[i]].value_or(LowBits{});
  }
  const auto [a, b, c] = sources;
  if (operation == "mov" || operation == "cvt.u32" || operation == "cvt.u64" || operation == "cvt.s64") return a;
  if (operation == "add") return low_sum(a, b);
  if (operation == "sub") return low_sum(a, keep_low(b.count, -b.bits));
  if (operation == "mul.lo" || operation == "mul.wide") return low_product(a, b);
  if (operation == "mad.lo" || operation == "mad.wide") return low_sum(low_product(a, b), c);
  if (operation == "selp") return in_common(a, b);
  if (operation == "or") return keep_low(std::min(a.count, b.count), a.bits | b.bits);
  if (operation == "xor") return keep_low(std::min(a.count, b.count), a.bits ^ b.bits);
  if (operation == "and")
    return keep_low(std::max<uint32_t>({std::min(a.count, b.count), low_zeros(a), low_zeros(b)}), a.bits & b.bits);
  if (operation != "shl") return LowBits{};
  const std::optional<uint64_t> shift = draft.values[step.sources[1]].constant;
  return shift ? low_product(a, keep_low(most_low_bits, *shift < 32 ? 1u << *shift : 0)) : keep_low(low_zeros(a), 0);
}

}  // namespace

std::vector<std::optional<LowBits>> find_low_bits(const Draft& draft, std::span<const Segment> segments) {
  std::vector<std::optional<LowBits>> known(draft.values.size());
  for (Value value = 0; value < known.size(); ++value) {
    const ValueInfo& info = draft.values[value];
    if (info.constant) known[value] = keep_low(most_low_bits, *info.constant);
    if (info.set_by_calls) known[value] = LowBits{};
  }
  constexpr int most_passes = 16;
  for (int pass = 0; pass < most_passes; ++pass) {
    bool changed = false;
    for (const Segment& segment : segments) {
      for (const Step& step : segment.steps) {
        // On the first pass a loop's later values are still to come. After it, only registers that nothing sets are.
        std::optional<LowBits> found = low_bits_of(draft, step, known);
        if (!found && pass > 0) found = LowBits{};
        changed |= !found;
        for (const Value value : found ? step.results : std::vector<Value>()) {
          const LowBits bits = in_common(*found, known[value].value_or(*found));
          changed |= std::exchange(known[value], bits) != bits;
        }
      }
    }
    if (!changed) return known;
  }
  return std::vector<std::optional<LowBits>>(draft.values.size());
}

}  // namespace wg::sim
