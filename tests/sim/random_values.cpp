#include "sim/random_values.h"

#include <bit>
#include <cmath>
#include <regex>

#include "base/format.h"

namespace wg::sim {

uint64_t telling_value(std::mt19937_64& random, uint32_t width) {
  constexpr double floats[] = {0,     0.5,      1,        1.5,     2.5,     0x1p31,   0x1p32,
                               65520, 0x1p-126, 0x1p-140, 0x1p127, 0x1p-24, INFINITY, NAN};
  constexpr uint16_t halves[] = {0, 0x8000, 1, 0x3c00, 0xbc01, 0x7bff, 0x7c00, 0xfc00, 0x7e00, 0x0400, 0x7f7f, 0x3f81};
  const double special = floats[random() % std::size(floats)] * (random() % 2 ? 1 : -1);
  const double ordinary = static_cast<int32_t>(random()) * 0x1p-20;
  const auto encode = [&](double value) -> uint64_t {
    return width == 64 ? std::bit_cast<uint64_t>(value) : std::bit_cast<uint32_t>(static_cast<float>(value));
  };
  switch (random() % 7) {
    case 0: return random() % 70;
    case 1: return (uint64_t{1} << random() % 64) - random() % 3;
    case 2: return -(random() % 5);
    case 3: return encode(special);
    case 4: return encode(ordinary);
    case 5: return halves[random() % std::size(halves)] | halves[random() % std::size(halves)] << 16;
    default: return random();
  }
}

std::string spelling_of(const ptx::Form& form) {
  std::string text(form.info().name);
  for (int flag = 0; flag < static_cast<int>(ptx::Flag::other); ++flag) {
    if (form.has(static_cast<ptx::Flag>(flag))) text += format(".{}", name_of(static_cast<ptx::Flag>(flag)));
  }
  const auto add_type = [&](ptx::Type type) {
    for (const char* name : {"pred", "b16", "b32", "b64", "u8", "u16", "u32", "u64", "s8", "s16", "s32", "s64", "f16",
                             "f16x2", "bf16", "bf16x2", "f32", "f64"}) {
      if (ptx::type_named(name) == type) text += format(".{}", name);
    }
  };
  add_type(form.type);
  if (form.opcode == ptx::Opcode::cvt || form.opcode == ptx::Opcode::dp4a) add_type(form.source_type);
  return text;
}

Widths widths_of(const std::string& name) {
  if (name.ends_with(".pred")) return {1, std::vector<uint32_t>(name == "not.pred" || name == "mov.pred" ? 1 : 2, 1)};
  const std::string opcode = format("|{}|", name.substr(0, name.find('.')));
  const auto is = [&](const char* opcodes) { return format("|{}|", opcodes).find(opcode) != std::string::npos; };
  std::vector<uint32_t> widths;
  static const std::regex type(R"(\.(?:bf|[bsuf])(\d+)(x2)?)");
  for (std::sregex_iterator found(name.begin(), name.end(), type), end; found != end; ++found) {
    widths.push_back((*found)[2].matched ? 32 : std::max(std::stoi((*found)[1]), 16));
  }
  const uint32_t first = widths.front(), last = widths.back();
  if (is("cvt")) return {first, std::vector(name.find("x2.f32") != std::string::npos ? 2 : 1, last)};
  if (is("setp")) return {1, {last, last}};
  if (is("selp")) return {last, {last, last, 1}};
  if (is("shl|shr")) return {last, {last, 32}};
  if (name.starts_with("mul.wide")) return {2 * last, {last, last}};
  if (name.starts_with("mad.wide")) return {2 * last, {last, last, 2 * last}};
  const size_t count = is("bfi")                                           ? 4
                       : is("mad|fma|bfe|prmt|shf|dp4a")                   ? 3
                       : is("mov|abs|neg|not|popc|rcp|sqrt|rsqrt|ex2|lg2") ? 1
                                                                           : 2;
  return {last, std::vector(count, last)};
}

}  // namespace wg::sim
