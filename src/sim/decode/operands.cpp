// The part of Decoder that turns operands into Values.
#include "sim/decode/decoder.h"
#include "sim/exec/windows.h"
#include "sim/ops/lanewise.h"
#include "sim/ops/special_registers.h"

namespace wg::sim {
namespace {

using OperandKind = ptx::Operand::Kind;

template <class To, class From>
To resize(From value) {
  return static_cast<To>(value);
}

template <class T>
T add_offset(T base, T offset) {
  return base + offset;
}

std::pair<Step, std::string_view> conversion(Value to, Value from, Width to_width, bool is_signed) {
  Step step{.run = lanewise<resize<uint32_t, uint64_t>>, .results = {to}, .sources = {from}, .pure = true};
  if (to_width == Width::narrow) return {step, "cvt.u32.u64"};
  step.run = is_signed ? lanewise<resize<int64_t, int32_t>> : lanewise<resize<uint64_t, uint32_t>>;
  return {step, is_signed ? "cvt.s64.s32" : "cvt.u64.u32"};
}

}  // namespace

Value Decoder::to_width(Value value, Width width) {
  const ValueInfo info = draft.values[value];
  if (info.width == width) return value;
  require(info.width != Width::predicate && width != Width::predicate, "an operand of the wrong type");
  if (info.constant) return draft.constant(width, *info.constant, info.in_dynamic_shared);
  const Value converted = draft.new_value(width);
  auto [step, name] = conversion(converted, value, width, false);
  draft.add(std::move(step), name);
  return converted;
}

Value Decoder::in(const ptx::Operand& operand, ptx::Type type) {
  const Width width = width_of(type);
  if (operand.kind == OperandKind::literal) {
    if (type == ptx::pred) return draft.constant(width, (operand.literal.bits != 0) != operand.negated ? all_lanes : 0);
    require(!type.is_half() || operand.literal.kind == ptx::Literal::Kind::integer, "a half-precision constant");
    return draft.constant(width, operand.literal.as(type));
  }
  if (operand.kind == OperandKind::symbol) {
    if (const auto special = read_special_register(draft, operand.name)) return to_width(*special, width);
  }
  if (operand.kind == OperandKind::symbol || operand.kind == OperandKind::variable) {
    require(type != ptx::pred, "an operand of the wrong type");
    return address_of(locate(operand), width);
  }
  require(operand.kind == OperandKind::reg, "an operand of the wrong kind");
  const Value value = to_width(scope.registers[operand.index], width);
  if (!operand.negated) return whole_address({ptx::Space::generic, value, operand.offset});
  require(type == ptx::pred, "an operand of the wrong type");
  return temporary(run_invert_predicate, width, {value});
}

Value Decoder::out(const ptx::Operand& operand, ptx::Type type) {
  const Width width = width_of(type);
  if (operand.kind == OperandKind::sink) return draft.new_value(width);
  require(operand.kind == OperandKind::reg, "a result that is not a register");
  const Value value = scope.registers[operand.index];
  const Width register_width = draft.values[value].width;
  if (register_width == width) return value;
  require(register_width == Width::wide && width == Width::narrow, "a result of the wrong type");
  const Value narrow = draft.new_value(width);
  conversions_.push_back(conversion(value, narrow, Width::wide, type.is_signed()));
  return narrow;
}

std::vector<Value> Decoder::elements(size_t index, ptx::Type type, size_t count, bool results) {
  const ptx::Operand& whole = operand(index);
  const bool is_list = whole.kind == OperandKind::list;
  std::vector<Value> values;
  for (const ptx::Operand& element : is_list ? std::span(whole.elements) : std::span(&whole, 1)) {
    if (element.kind == OperandKind::reg && scope.body.registers[element.index].bits == 128 && type.bits == 64) {
      values.insert(values.end(), {scope.registers[element.index], scope.registers[element.index] + 1});
    } else if (element.kind == OperandKind::sink && !results) {
      values.push_back(draft.constant(width_of(type), 0));
    } else {
      values.push_back(results ? out(element, type) : in(element, type));
    }
  }
  require(values.size() == count, "a vector of the wrong length");
  return values;
}

std::vector<Value> Decoder::ins(size_t index, ptx::Type type, size_t count) {
  return elements(index, type, count, false);
}

std::vector<Value> Decoder::outs(size_t index, ptx::Type type, size_t count) {
  return elements(index, type, count, true);
}

std::vector<Value> Decoder::out_pair(size_t index, ptx::Type first_type) {
  const ptx::Operand& pair = operand(index);
  if (pair.kind != OperandKind::pair) return {out(pair, first_type), draft.new_value(Width::predicate)};
  return {out(pair.elements[0], first_type), out(pair.elements[1], ptx::pred)};
}

Decoder::Location Decoder::locate_shared(const ptx::Variable& variable, uint64_t offset) {
  if (variable.size > 0) return {ptx::Space::shared, draft.shared_offset(variable) + offset};

  draft.dynamic_shared_alignment = std::max(draft.dynamic_shared_alignment, variable.alignment);
  return {.space = ptx::Space::shared, .offset = offset, .in_dynamic_shared = true};
}

Decoder::Location Decoder::locate(const ptx::Operand& operand) {
  if (operand.kind == OperandKind::variable) {
    const ptx::Variable& variable = scope.body.variables[operand.index];
    const uint64_t offset = scope.offsets[operand.index] + operand.offset;
    if (variable.space == ptx::Space::shared) return locate_shared(variable, operand.offset);
    if (scope.is_kernel && operand.index < scope.parameter_count) return {ptx::Space::param, parameter_window + offset};
    require(variable.space == ptx::Space::local || variable.space == ptx::Space::param,
            "a global variable that is declared inside a function");
    return {.space = ptx::Space::local, .offset = offset, .in_frame = !scope.is_kernel};
  }
  const Image::Entity* entity = draft.image.find(operand.name, scope.unit);
  require(entity != nullptr, format("{}, which is not defined", operand.name));
  if (entity->variable && entity->variable->space == ptx::Space::shared) {
    return locate_shared(*entity->variable, operand.offset);
  }
  require(entity->address != 0, "a local variable that is declared outside a function");
  return {ptx::Space::global, entity->address + operand.offset};
}

Value Decoder::address_of(const Location& location, Width width) {
  if (!location.in_frame) return draft.constant(width, location.offset, location.in_dynamic_shared);
  return whole_address({location.space, to_width(scope.frame, width), location.offset});
}

Value Decoder::whole_address(const Address& address) {
  if (address.offset == 0) return address.base;
  const Width width = draft.values[address.base].width;
  require(width != Width::predicate, "an operand of the wrong type");
  const bool wide = width == Width::wide;
  return temporary(wide ? lanewise<add_offset<uint64_t>> : lanewise<add_offset<uint32_t>>, width,
                   {address.base, draft.constant(width, address.offset)}, wide ? "add.s64" : "add.s32");
}

Address Decoder::address(size_t index, ptx::Space space) {
  using ptx::Space;
  const ptx::Operand& bracket = operand(index);
  require(bracket.kind == OperandKind::address && bracket.elements.size() == 1, "an operand that is not an address");
  const ptx::Operand& base = bracket.elements[0];
  const bool narrow = space == Space::shared || space == Space::local;
  if (base.kind != OperandKind::variable && base.kind != OperandKind::symbol) {
    return {space, in(base, narrow ? ptx::b32 : ptx::b64), bracket.offset};
  }
  const Location location = locate(base);
  if (space == Space::constant && location.space == Space::global) {
    return {space, address_of(location, Width::wide), bracket.offset};
  }
  if (location.in_frame) return {Space::local, scope.frame, location.offset + bracket.offset};
  const bool wide = location.space == Space::global || location.space == Space::param;
  const Value start = draft.constant(wide ? Width::wide : Width::narrow, 0, location.in_dynamic_shared);
  return {location.space, start, location.offset + bracket.offset};
}

Routine::Span Decoder::parameter(const ptx::Operand& operand) const {
  require(operand.kind == OperandKind::variable && (!scope.is_kernel || operand.index >= scope.parameter_count) &&
              scope.body.variables[operand.index].space == ptx::Space::param,
          "an argument that is not a .param variable");
  return {scope.offsets[operand.index], static_cast<uint32_t>(scope.body.variables[operand.index].size)};
}

}  // namespace wg::sim
