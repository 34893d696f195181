#include "sim/ops/load_store.h"

#include "sim/exec/windows.h"
#include "sim/exec/worker.h"
#include "sim/ops/asynchronous.h"
#include "sim/ops/control.h"
#include "sim/ops/families.h"
#include "sim/ops/lanewise.h"
#include "sim/ops/mbarriers.h"
#include "sim/ops/memory_modifiers.h"

namespace wg::sim {
namespace {

template <class T, size_t count>
struct Transfer {
  using Word = WordOf<T>;
  using Rows = std::array<Word*, count>;

  static Rows rows_of(const Op& op, const Warp& warp) {
    Rows rows;
    for (size_t i = 0; i < count; ++i) rows[i] = warp.row<Word>(op.slot[i]);
    return rows;
  }

  static void load(const Op& op, const Warp& warp, const Targets& targets) {
    if (targets.stride == 0U) return broadcast(op, warp, targets.pointers[0]);
    const Rows rows = rows_of(op, warp);
    if (count == 1 && targets.stride == sizeof(Word) && sizeof(T) == sizeof(Word))
      return static_cast<void>(std::memcpy(rows[0], targets.pointers[0], sizeof(PerLane<Word>)));
    for (const uint32_t lane : Lanes(warp.active)) {
      std::array<T, count> elements;
      targets.read<sizeof elements>(lane, &elements);
      for (size_t i = 0; i < count; ++i) rows[i][lane] = static_cast<Word>(+elements[i]);
    }
  }

  static void broadcast(const Op& op, const Warp& warp, const std::byte* from) {
    for (size_t i = 0; i < count; ++i) {
      T element;
      std::memcpy(&element, from + i * sizeof(T), sizeof(T));
      fill_lanes(op, warp, op.slot[i], +element);
    }
  }

  static void store(const Op& op, const Warp& warp, const Targets& targets) {
    const Rows rows = rows_of(op, warp);
    if (count == 1 && targets.stride == sizeof(Word) && sizeof(T) == sizeof(Word))
      return static_cast<void>(std::memcpy(targets.pointers[0], rows[0], sizeof(PerLane<Word>)));
    for (const uint32_t lane : Lanes(warp.active)) {
      std::array<T, count> elements;
      for (size_t i = 0; i < count; ++i) elements[i] = static_cast<T>(rows[i][lane]);
      targets.write<sizeof elements>(lane, &elements);
    }
  }
};

template <class T, class Use>
void with_count(TransferMode mode, const Use& use) {
  mode.elements == 1 ? use(Transfer<T, 1>()) : mode.elements == 2 ? use(Transfer<T, 2>()) : use(Transfer<T, 4>());
}

template <class Use>
void with_transfer(TransferMode mode, const Use& use) {
  switch (mode.element_bytes) {
    case 1: return mode.is_signed ? with_count<int8_t>(mode, use) : with_count<uint8_t>(mode, use);
    case 2: return mode.is_signed ? with_count<int16_t>(mode, use) : with_count<uint16_t>(mode, use);
    case 4: return with_count<uint32_t>(mode, use);
    default: return with_count<uint64_t>(mode, use);
  }
}

[[gnu::noinline]] void transfer_by_row(const Op* op, Warp& warp, AccessKind kind) {
  const auto mode = std::bit_cast<TransferMode>(op->mode);
  Request request(mode.space, kind, mode.bytes(), warp.active, op->counter);
  request.set_addresses(warp, op->slot[mode.elements], op->immediate);
  PerLane<LaneBytes> stored;
  if (warp.observer && kind == AccessKind::store && mode.elements == 1) {
    request.stored = {warp.row<std::byte>(op->slot[0]), std::max<uint32_t>(mode.element_bytes, sizeof(uint32_t))};
  } else if (warp.observer && kind == AccessKind::store) {
    Targets copies;
    for (const uint32_t lane : Lanes(warp.active)) copies.pointers[lane] = stored[lane].data();
    move_elements(op, warp, kind, copies);
    request.stored = {stored[0].data(), sizeof(LaneBytes)};
  }
  transfer(op, warp, request);
}

// For what the decoder has checked: a kernel's parameter, or a constant, at a fixed address.
const Op* run_load_fixed(const Op* op, Warp& warp) {
  const auto mode = std::bit_cast<TransferMode>(op->mode);
  const std::byte* parameters = warp.block->grid.config.parameters.data();
  const std::byte* from = mode.space == ptx::Space::param ? parameters + op->immediate : host_pointer(op->immediate);
  if (warp.observer && mode.space == ptx::Space::constant) {
    observe_load(op, warp, warp.active, mode.space, op->immediate, host_pointer(op->immediate), mode.bytes());
  }
  with_transfer(mode, [&](auto elements) { elements.broadcast(*op, warp, from); });
  return run_next(op, warp);
}

// The immediate for run_load_fixed, if the load cannot fault and its result cannot change during the launch.
std::optional<uint64_t> fixed_address(Decoder& d, const Address& address, uint32_t bytes) {
  const std::optional<uint64_t> base = d.kernel.values[address.base].constant;
  if (!base) return std::nullopt;
  const uint64_t at = *base + address.offset;
  if (address.space == ptx::Space::param) {
    const bool inside = Allocation{parameter_window, d.scope.kernel_parameter_bytes}.holds(at, bytes);
    return inside ? std::optional(at - parameter_window) : std::nullopt;
  }
  const auto variable = address.space == ptx::Space::constant ? d.kernel.image.memory().find(at) : std::nullopt;
  if (!variable || variable->kind != MemoryKind::variable || !variable->holds(at, bytes)) return std::nullopt;
  std::vector<Allocation>& read = d.kernel.program.constants_read;
  if (std::ranges::count(read, variable->address, &Allocation::address) == 0) read.push_back(*variable);
  return at;
}

struct TransferSpec {
  ptx::Type type;
  bool is_parameter;
  bool ordered;
  bool uses_l1;
  Address address;
  TransferMode mode;
  bool is_distributed;
  bool in_pairs;  // Eight words are moved as four elements.
};

TransferSpec read_spec(Decoder& d, size_t address_operand) {
  const bool ordered = accept_ordering(d);
  const bool uncached = d.accept("cv");
  const bool uses_l1 = accept_cache_hints(d) && !ordered && !uncached;
  const ptx::Space space = d.space();
  const std::optional<uint32_t> vector = d.accept_one({"v2", "v4", "v8"});
  uint8_t count = vector ? 2 << *vector : 1;
  ptx::Type type = d.type();
  d.require(type != ptx::pred && (type.bits < 128 || count == 1), "its type");
  if (type.bits == 128) type = ptx::b64, count = 2;
  const bool in_pairs = count == 8;
  d.require(!in_pairs || type.bits == 32, "its type");
  if (in_pairs) type = ptx::b64, count = 4;
  const Address address = d.address(address_operand, space);
  if (space == ptx::Space::param) d.cost().pipe = ptx::Pipe::none;
  return {type,
          space == ptx::Space::param,
          ordered || uncached,
          uses_l1,
          address,
          {static_cast<uint8_t>(type.bytes()), count, type.is_signed() && type.bits < 32, address.space},
          d.form.has(Flag::distributed),
          in_pairs};
}

// Fast paths may move a vector's elements one by one, which an ordered access must not.
Form form_of(Opcode opcode, const TransferSpec& spec) {
  const bool whole = spec.ordered && spec.mode.elements > 1 && spec.address.space != ptx::Space::shared;
  return whole || spec.is_distributed ? Form{opcode}.with(Flag::other) : transfer_form(opcode, spec.mode);
}

bool is_grid_fence(const ptx::Instruction& instruction) {
  const Form& form = instruction.form;
  return (form.opcode == Opcode::membar || form.opcode == Opcode::fence) &&
         (form.has(Flag::gl) || form.has(Flag::gpu) || form.has(Flag::sys));
}

// A short loop with __threadfence() makes a plain load a spin wait. The compiler may move its first pass before it.
bool leads_into_fenced_loop(const Decoder& d) {
  constexpr ptrdiff_t longest_wait = 16;
  const std::vector<ptx::Instruction>& code = d.scope.body.instructions;
  const ptrdiff_t load = &d.instruction - code.data();
  for (ptrdiff_t end = load; end < std::min(load + longest_wait, std::ssize(code)); ++end) {
    if (code[end].form.opcode != Opcode::bra || code[end].operands.empty()) continue;
    const ptrdiff_t start = code[end].operands[0].index;
    if (start < end && end - start < longest_wait && std::any_of(&code[start], &code[end], is_grid_fence)) return true;
  }
  return false;
}

void emit_ld(Decoder& d, const TransferSpec& spec, std::vector<Value> results) {
  ir::Instruction instruction{.results = std::move(results), .mode = std::bit_cast<uint16_t>(spec.mode)};
  if (const auto fixed = fixed_address(d, spec.address, spec.type.bytes() * spec.mode.elements)) {
    d.cost().pipe = ptx::Pipe::none;  // Machine instructions take these as operands.
    instruction.form = {Opcode::ld_fixed};
    instruction.run = run_load_fixed;
    instruction.immediate = *fixed;
    return d.emit(std::move(instruction));
  }
  const Value seen = instruction.results[0];
  instruction.form = form_of(Opcode::ld, spec);
  instruction.run = run_load;
  instruction.sources = {spec.address.base};
  instruction.immediate = spec.address.offset;
  const bool is_racy = spec.ordered || leads_into_fenced_loop(d);
  instruction.counter = d.new_access({.counted = !spec.is_parameter && spec.address.space != ptx::Space::constant,
                                      .uses_l1 = spec.uses_l1,
                                      .ordered = spec.ordered,
                                      .racy = is_racy,
                                      .may_wait = is_racy});
  d.emit(std::move(instruction));
  if (spec.ordered) note_poll(d, spec.address.space, seen);
  if (spec.ordered && d.kernel.values[spec.address.base].width == Width::wide) watch_grid_barrier(d, spec.address);
}

void decode_ld(Decoder& d) {
  const TransferSpec spec = read_spec(d, 1);
  if (!spec.in_pairs) return emit_ld(d, spec, d.outs(0, spec.type, spec.mode.elements));
  std::vector<Value> pairs(spec.mode.elements);
  for (Value& pair : pairs) pair = d.kernel.new_value(Width::wide);
  emit_ld(d, spec, pairs);
  const std::vector<Value> words = d.outs(0, ptx::b32, 2 * pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) d.emit(split_words(words[2 * i], words[2 * i + 1], pairs[i]));
}

std::vector<Value> stored_elements(Decoder& d, const TransferSpec& spec) {
  if (!spec.in_pairs) return d.ins(1, spec.type, spec.mode.elements);
  const std::vector<Value> words = d.ins(1, ptx::b32, 2 * size_t{spec.mode.elements});
  std::vector<Value> pairs;
  for (size_t i = 0; i < words.size(); i += 2)
    d.kernel.add(join_words(pairs.emplace_back(d.kernel.new_value(Width::wide)), words[i], words[i + 1]));
  return pairs;
}

void decode_st(Decoder& d) {
  if (d.accept("bulk")) return decode_bulk_fill(d);
  const bool signals = accept_transaction(d);
  const TransferSpec spec = read_spec(d, 0);
  d.require(spec.address.space != ptx::Space::constant, "its state space");
  ir::Instruction instruction{.form = form_of(Opcode::st, spec),
                              .run = run_store,
                              .sources = stored_elements(d, spec),
                              .immediate = spec.address.offset,
                              .mode = std::bit_cast<uint16_t>(spec.mode),
                              .counter = d.new_access({.kind = AccessKind::store,
                                                       .counted = !spec.is_parameter,
                                                       .uses_l1 = spec.uses_l1,
                                                       .ordered = spec.ordered})};
  instruction.sources.push_back(spec.address.base);
  d.emit(std::move(instruction));
  if (signals) complete_transaction(d, d.address(2, spec.address.space), spec.mode.bytes());
}

// A policy is opaque, and we never read one.
void decode_createpolicy(Decoder& d) {
  d.accept_rest();
  d.out(0, ptx::b64);
}

}  // namespace

void decode_load_store(Decoder& d) {
  switch (d.form.opcode) {
    case Opcode::ld:
    case Opcode::ldu: return decode_ld(d);
    case Opcode::st: return decode_st(d);
    case Opcode::createpolicy: return decode_createpolicy(d);
    // These only advise caches, and never fault.
    case Opcode::prefetch:
    case Opcode::prefetchu:
    case Opcode::applypriority:
    case Opcode::discard: return d.accept_rest();
    default: throw Unsupported{};
  }
}

Form transfer_form(Opcode opcode, TransferMode mode) {
  const ptx::Type type{mode.is_signed ? ptx::TypeKind::signed_integer : ptx::TypeKind::untyped,
                       static_cast<uint8_t>(mode.element_bytes * 8)};
  const Form form{
      .opcode = opcode, .type = type, .space = mode.space == ptx::Space::constant ? ptx::Space::global : mode.space};
  return mode.elements == 1 ? form : form.with(mode.elements == 2 ? Flag::v2 : Flag::v4);
}

void transfer(const Op* op, Warp& warp, const Request& request) {
  move_elements(op, warp, request.kind, locate(op, warp, request));
}

void move_elements(const Op* op, const Warp& warp, AccessKind kind, const Targets& targets) {
  with_transfer(std::bit_cast<TransferMode>(op->mode), [&](auto elements) {
    kind == AccessKind::load ? elements.load(*op, warp, targets) : elements.store(*op, warp, targets);
  });
}

const Op* run_load(const Op* op, Warp& warp) {
  transfer_by_row(op, warp, AccessKind::load);
  return run_next(op, warp);
}

const Op* run_store(const Op* op, Warp& warp) {
  transfer_by_row(op, warp, AccessKind::store);
  return run_next(op, warp);
}

}  // namespace wg::sim
