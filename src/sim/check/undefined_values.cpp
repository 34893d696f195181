#include "sim/check/undefined_values.h"

#include <algorithm>

namespace wg::sim {
namespace {

constexpr uint64_t work_of_undefined_result = 600;

// How an instruction's results depend on the bits of its sources.
enum class Dependence : uint8_t {
  whole,    // Each on all.
  carries,  // Each on those below it, unless a factor is 0.
  mixes,    // Each on a few, whose values it changes.
  shifts,   // As `moves` if it is by whole bytes, and otherwise a multiplication or a division.
  moves,    // As when a struct is taken apart and put together, or a bit field is set.
};

Dependence dependence_of(const Form& form) {
  using enum Opcode;
  switch (form.opcode) {
    case mov:
    case cvta:
    case selp:
    case prmt:
    case bit_and:
    case bit_or:
    case bfe:
    case bfi:
    case szext: return Dependence::moves;
    case shl:
    case shr:
    case shf: return Dependence::shifts;
    case bit_xor:
    case bit_not:
    case lop3:
    case brev: return Dependence::mixes;
    case add:
    case sub:
    case mul:
    case mad:
    case mul24:
    case mad24:
    case dp2a:
    case dp4a: return Dependence::carries;
    case cvt:
      return form.type.is_float() || form.source_type.is_float() || form.has(Flag::sat) ? Dependence::whole
                                                                                        : Dependence::moves;
    // The decoder's own steps around an access, such as widening what it loads.
    default: return form.info().purity == ptx::Purity::effects ? Dependence::moves : Dependence::whole;
  }
}

uint64_t low_bits(uint32_t count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }
uint64_t bits_of(Width width) { return low_bits(width == Width::predicate ? 1 : width == Width::narrow ? 32 : 64); }

bool is_whole_bytes(uint64_t bits) { return (bits & 0x0101010101010101) * 0xff == bits; }

}  // namespace

void UndefinedValues::set(Slot slot, uint32_t lane, const UndefinedBits& value) {
  if (slot / step >= rows_.size()) rows_.resize(slot / step + 1);
  std::unique_ptr<Row>& row = rows_[slot / step];
  if (!row) {
    budget_->spend(sizeof(Row) / 2);
    row = std::make_unique<Row>();
  }
  row->lanes |= lane_bit(lane);
  row->of[lane] = value;
}

void UndefinedValues::define_all(Mask lanes) {
  for (const std::unique_ptr<Row>& row : rows_) {
    if (row) row->lanes &= ~lanes;
  }
}

void UndefinedValues::follow(const Operation& operation) {
  const ir::Instruction& instruction = operation.instruction();
  const Mask active = operation.warp().active;
  const auto define_results = [&] {
    for (const Value result : instruction.results) {
      const Slot slot = operation.slot_of(result);
      if (lanes_of(slot) != 0) rows_[slot / step]->lanes &= ~active;
    }
  };
  Mask lanes = 0;
  for (const Value source : instruction.sources) lanes |= lanes_of(operation.slot_of(source)) & active;
  const bool is_arithmetic = instruction.is_pure() || instruction.form.info().family == ptx::Family::integer;
  if (lanes == 0 || !(is_arithmetic || instruction.is(Opcode::shfl))) return define_results();

  budget_->spend(work_of_undefined_result);
  Results results(instruction.results.size());
  const bool is_part =
      instruction.is(Opcode::compute) || instruction.is(Opcode::pack) || instruction.is(Opcode::unpack);
  const Form& form = is_part ? operation.threads().instruction->form : instruction.form;
  if (instruction.is(Opcode::shfl)) {
    follow_shuffle(operation, lanes, results);
  } else if (operation.can_evaluate() && dependence_of(form) != Dependence::whole) {
    follow_bits(operation, form, lanes, results);
  } else {
    follow_whole(operation, form, lanes, results);
  }
  define_results();
  for (size_t i = 0; i < instruction.results.size(); ++i) {
    for (const uint32_t lane : Lanes(active)) {
      if (results[i][lane].bits != 0) set(operation.slot_of(instruction.results[i]), lane, results[i][lane]);
    }
  }
}

void UndefinedValues::follow_shuffle(const Operation& operation, Mask lanes, Results& results) const {
  const Slot values = operation.slot_of(operation.instruction().sources[0]);
  const Operation::Row from = operation.read(operation.instruction().sources[1]);
  for (const uint32_t lane : Lanes(operation.warp().active)) {
    if (has_lane(lanes & lanes_of(values), from[lane])) results[0][lane] = at(values, from[lane]);
  }
}

void UndefinedValues::follow_whole(const Operation& operation, const Form& form, Mask lanes, Results& results) const {
  const ir::Instruction& instruction = operation.instruction();
  // The bits of a register above its type mean nothing.
  const bool converts = form.opcode == Opcode::cvt || form.info().family == ptx::Family::comparison;
  const uint64_t meant = low_bits(std::max<uint8_t>(form.source_type.bits, converts ? 0 : form.type.bits));
  const bool keeps_halves_apart = form.type.packed && form.source_type.packed && form.opcode != Opcode::setp;
  for (const Value source : instruction.sources) {
    const Slot slot = operation.slot_of(source);
    for (const uint32_t lane : Lanes(lanes_of(slot) & lanes)) {
      const auto& [bits, read] = at(slot, lane);
      if ((bits & meant) == 0) continue;
      const uint64_t halves = ((bits & 0xffff) != 0 ? 0xffff : 0) | ((bits & 0xffff0000) != 0 ? 0xffff0000 : 0);
      for (size_t i = 0; i < instruction.results.size(); ++i) {
        UndefinedBits& result = results[i][lane];
        if (result.bits == 0) result.source = read;
        result.source.is_computed = true;
        result.bits |= keeps_halves_apart ? halves : bits_of(operation.info_of(instruction.results[i]).width);
      }
    }
  }
}

// Runs the instruction with its undefined bits flipped, of each source and then of all, and sees what changes.
void UndefinedValues::follow_bits(const Operation& operation, const Form& form, Mask lanes, Results& results) const {
  const std::vector<Value>& sources = operation.instruction().sources;
  const size_t result_count = operation.instruction().results.size();
  std::array<Operation::Row, most_operands> given, flipped, usual, changed;
  std::vector<Value> undefined;
  for (size_t i = 0; i < sources.size(); ++i) {
    given[i] = operation.read(sources[i]);
    if ((lanes_of(operation.slot_of(sources[i])) & lanes) != 0) undefined.push_back(sources[i]);
  }
  operation.evaluate(given, usual);

  const auto flip = [&](std::span<const Value> chosen) {
    PerLane<const UnwrittenRead*> reads{};
    for (size_t i = 0; i < sources.size(); ++i) {
      flipped[i] = given[i];
      const Slot slot = operation.slot_of(sources[i]);
      for (const uint32_t lane : Lanes(std::ranges::count(chosen, sources[i]) > 0 ? lanes_of(slot) & lanes : 0)) {
        flipped[i][lane] ^= at(slot, lane).bits;
        reads[lane] = &at(slot, lane).source;
      }
    }
    operation.evaluate(flipped, changed);
    for (size_t i = 0; i < result_count; ++i) {
      for (const uint32_t lane : Lanes(lanes)) {
        UndefinedBits& result = results[i][lane];
        const uint64_t bits = changed[i][lane] ^ usual[i][lane];
        if ((bits & ~result.bits) != 0 && (result.bits == 0 || reads[lane]->is_computed)) result.source = *reads[lane];
        result.bits |= bits;
      }
    }
  };
  for (const Value& one : undefined) flip({&one, 1});
  if (undefined.size() > 1) flip(undefined);

  // The compiler widens and shifts in one multiplication.
  const bool scales = form.opcode == Opcode::mul && operation.info_of(sources.back()).constant.has_value();
  const Dependence dependence = dependence_of(form);
  for (size_t i = 0; i < result_count && dependence != Dependence::moves; ++i) {
    for (const uint32_t lane : Lanes(lanes)) {
      auto& [bits, read] = results[i][lane];
      if ((dependence == Dependence::shifts || scales) && is_whole_bytes(bits)) continue;
      read.is_computed = true;
      if (dependence == Dependence::carries)
        bits = (bits | -bits) & bits_of(operation.info_of(operation.instruction().results[i]).width);
    }
  }
}

}  // namespace wg::sim
