// mov, and conversions between address spaces.
#include "sim/exec/windows.h"
#include "sim/ops/families.h"
#include "sim/ops/lanewise.h"
#include "sim/ops/special_registers.h"

namespace wg::sim {
namespace {

// The mode is the width of a part in bits.
template <class Whole, uint32_t count>
void pack_parts(const Op& op, const Warp& warp) {
  const uint32_t mask = lowest_bits(op.mode);
  PerLane<Whole> wholes;
  for (uint32_t lane = 0; lane < warp_size; ++lane) {
    Whole whole = 0;
    for (uint32_t i = 0; i < count; ++i)
      whole |= Whole{read_lane<uint32_t>(warp, op.slot[i + 1], lane) & mask} << i * op.mode;
    wholes[lane] = whole;
  }
  write_lanes(op, warp, op.slot[0], wholes);
}

template <class Whole, uint32_t count>
void unpack_parts(const Op& op, const Warp& warp) {
  const uint32_t mask = lowest_bits(op.mode);
  std::array<PerLane<uint32_t>, count> parts;
  for (uint32_t lane = 0; lane < warp_size; ++lane) {
    for (uint32_t i = 0; i < count; ++i)
      parts[i][lane] = read_lane<Whole>(warp, op.slot[count], lane) >> i * op.mode & mask;
  }
  for (uint32_t i = 0; i < count; ++i) write_lanes(op, warp, op.slot[i], parts[i]);
}

void copy_elements(Decoder& d, ptx::Type type, size_t count) {
  const std::vector<Value> sources = d.ins(1, type, count), results = d.outs(0, type, count);
  std::vector<Value> held;  // The two vectors may have registers in common.
  for (const Value source : sources) emit_copy(d, held.emplace_back(d.kernel.new_value(width_of(type))), source);
  for (size_t i = 0; i < count; ++i) emit_copy(d, results[i], held[i]);
}

void decode_packing(Decoder& d, ptx::Type type, bool packs) {
  const uint16_t count = d.operand(packs ? 1 : 0).elements.size();
  d.require((count == 2 || count == 4) && type.bits >= count * 8);
  const ptx::Type part{ptx::TypeKind::untyped, static_cast<uint8_t>(type.bits / count)};
  ir::Instruction instruction{.form = {packs ? Opcode::pack : Opcode::unpack}, .mode = part.bits};
  if (packs) {
    instruction.run = by_width(d, type, [&]<class T>(T) {
      return count == 2 ? handlers_of<pack_parts<T, 2>> : handlers_of<pack_parts<T, 4>>;
    });
    instruction.sources = d.ins(1, part, count);
    instruction.results = {d.out(0, type)};
  } else {
    instruction.run = by_width(d, type, [&]<class T>(T) {
      return count == 2 ? handlers_of<unpack_parts<T, 2>> : handlers_of<unpack_parts<T, 4>>;
    });
    instruction.sources = {d.in(1, type)};
    instruction.results = d.outs(0, part, count);
  }
  d.emit(std::move(instruction));
}

void decode_mov(Decoder& d) {
  using Kind = ptx::Operand::Kind;
  const std::optional<uint32_t> vector = d.accept_one({"v2", "v4"});
  const ptx::Type type = d.type();
  if (vector) return copy_elements(d, type, 2 << *vector);
  if (type.bits == 128) return copy_elements(d, ptx::b64, 2);
  const ptx::Operand &to = d.operand(0), &from = d.operand(1);
  if (to.elements.size() > 1 || from.elements.size() > 1) return decode_packing(d, type, from.kind == Kind::list);

  if (is_index_register(from.name)) d.cost().latency = ptx::Latency::index_register;
  const Value result = d.outs(0, type, 1)[0];
  const bool direct = from.kind == Kind::symbol && to.kind == Kind::reg && result == d.scope.registers[to.index];
  const std::optional<Value> special = direct ? read_special_register(d.kernel, from.name, result) : std::nullopt;
  if (special != result) emit_copy(d, result, special ? d.to_width(*special, width_of(type)) : d.ins(1, type, 1)[0]);
}

// Global and constant addresses, and those of kernel parameters, are generic already.
uint64_t window_of(ptx::Space space) {
  return space == ptx::Space::shared ? shared_window : space == ptx::Space::local ? local_window : 0;
}

void decode_cvta(Decoder& d) {
  const bool to_space = d.accept("to");
  const ptx::Space space = d.space();
  const ptx::Type type = d.type();
  d.require(type.bits == 64, "32-bit addresses");
  const Value moved = d.whole_address({space, d.in(1, type), to_space ? -window_of(space) : window_of(space)});
  emit_copy(d, d.out(0, type), moved);
}

bool is_in_space(Mode mode, uint64_t address) {
  const auto asked = static_cast<ptx::Space>(mode.bits);
  if (asked == ptx::Space::global) return !in_window(address, shared_window) && !in_window(address, local_window);
  return in_window(address, asked == ptx::Space::param ? parameter_window : window_of(asked));
}

Value own_rank(Decoder& d) { return *read_special_register(d.kernel, "%cluster_ctarank"); }

bool is_in_own_shared(uint64_t address, uint32_t rank) {
  return in_window(address, shared_window) && rank_of(address, rank) == rank;
}

template <class Word>
Word mapped_to(Word address, uint32_t rank) {
  return (address & ~Word{UINT32_MAX}) | address_in_block(rank, address);
}

uint32_t rank_at(uint32_t address, uint32_t rank) { return rank_of(address, rank); }

void decode_mapa(Decoder& d) {
  d.space();
  compute(d, by_width(d, d.type(), []<class Word>(Word) { return formula<mapped_to<Word>>; }));
}

void decode_getctarank(Decoder& d) {
  d.space();
  d.type();
  d.emit({.run = formula<rank_at>.run, .results = {d.out(0, ptx::b32)}, .sources = {d.in(1, ptx::b32), own_rank(d)}});
}

void decode_isspacep(Decoder& d) {
  const ptx::Space space = d.space();
  if (space == ptx::Space::shared && !d.form.has(Flag::distributed)) {
    return d.emit({.run = formula<is_in_own_shared>.run,
                   .results = {d.out(0, ptx::pred)},
                   .sources = {d.in(1, ptx::b64), own_rank(d)}});
  }
  d.require(space != ptx::Space::constant && space != ptx::Space::generic, "its state space");
  compute(d, formula<is_in_space>, static_cast<uint16_t>(space));
}

}  // namespace

ir::Instruction join_words(Value whole, Value low, Value high) {
  return {.form = {Opcode::pack},
          .run = handlers_of<pack_parts<uint64_t, 2>>,
          .results = {whole},
          .sources = {low, high},
          .mode = 32};
}

ir::Instruction split_words(Value low, Value high, Value whole) {
  return {.form = {Opcode::unpack},
          .run = handlers_of<unpack_parts<uint64_t, 2>>,
          .results = {low, high},
          .sources = {whole},
          .mode = 32};
}

void decode_move(Decoder& d) {
  switch (d.form.opcode) {
    case Opcode::mov: return decode_mov(d);
    case Opcode::cvta: return decode_cvta(d);
    case Opcode::isspacep: return decode_isspacep(d);
    case Opcode::mapa: return decode_mapa(d);
    case Opcode::getctarank: return decode_getctarank(d);
    default: throw Unsupported{};
  }
}

}  // namespace wg::sim
