#include "sim/native/arithmetic_unit.h"

#include <algorithm>
#include <new>

#include "sim/native/moves.h"

namespace wg::sim::native {

using Lifetime = RegisterPlan::Lifetime;

ArithmeticUnit::ArithmeticUnit(const UnitContext& context, Assembler& assembler, Point first)
    : context_(context),
      input_(*context.program.jit_input),
      x_(assembler),
      first_(first),
      end_(first.op),
      builder_(assembler) {
  for (; !has_store_ && try_take(end_); ++end_) {
    for (const Value value : input_.code[end_].results) last_writes_[value] = end_;
  }
}

bool ArithmeticUnit::try_take(uint32_t index) {
  const ir::Instruction& instruction = input_.code[index];
  if (instruction.is_transfer())
    return instruction.form.has(Flag::placed) && try_take_move(instruction, context_.plan.layouts[index]);
  return can_lower(instruction);
}

bool ArithmeticUnit::try_take_move(const ir::Instruction& access, LaneLayout layout) {
  const bool is_shared = mode_of(access).space == ptx::Space::shared, stores = access.is(Opcode::st);
  // Loads are made when they are needed, in any order.
  if (!can_move(access, layout) || (context_.program.accesses[access.counter].ordered && !is_shared)) return false;
  // Lanes would see each other's accesses in another order than a warp makes them.
  if (stores && (!layouts_.empty() || (first_.version == Version::masked && !can_mask(access)))) return false;
  if (layouts_.try_emplace(input_.plan.slots[access.sources.back()], layout).first->second != layout) return false;
  turns_ += is_shared ? 0 : 1;
  has_store_ = stores;
  return true;
}

void ArithmeticUnit::emit(const Xbyak::Label& unusual) {
  for (const auto& [placement, layout] : layouts_) {
    x_.cmp(x_.byte[x_.registers + placement + offsetof(Placement, layout)], static_cast<uint8_t>(layout));
    x_.jne(unusual);
  }
  if (turns_ > 0) x_.add(x_.qword[x_.in_warp(&x_.example.counters.turn())], turns_);
  for (uint32_t index = first_.op; index < end_; ++index) lower(index);
  // Chunks may store to the same bytes.
  builder_.code.emit(chunks, !has_store_);
  if (builder_.code.scratch_bytes() > Warp::scratch_bytes) throw std::bad_alloc();
  emit_predicates();
}

void ArithmeticUnit::lower(uint32_t index) {
  const ir::Instruction& instruction = input_.code[index];
  if (instruction.is(Opcode::st)) {
    lower_store(builder_, instruction, input_.plan.slots[instruction.sources.back()],
                read_sources(instruction, instruction.sources.size() - 1),
                first_.version == Version::masked ? std::optional(active_lanes()) : std::nullopt);
    return;
  }
  const bool loads = instruction.is(Opcode::ld);
  const Slot placement = loads ? input_.plan.slots[instruction.sources.back()] : 0;
  const std::vector<Chunk> results =
      loads ? lower_load(builder_, instruction, placement, layouts_.at(placement))
            : lower_arithmetic(builder_, instruction, read_sources(instruction, instruction.sources.size()));
  for (size_t i = 0; i < results.size(); ++i) chunks_[instruction.results[i]] = results[i];
  for (const Value value : instruction.results) {
    const bool outlives = input_.plan.lifetimes[value] == Lifetime::lasting || context_.last_reads[value] >= end_;
    if (outlives && last_writes_[value] == index) write(value);
  }
}

std::vector<Chunk*> ArithmeticUnit::read_sources(const ir::Instruction& instruction, size_t count) {
  std::vector<Chunk*> sources;
  for (const Value value : std::span(instruction.sources).first(count)) sources.push_back(&read(value));
  return sources;
}

Chunk& ArithmeticUnit::read(Value value) {
  const auto [entry, is_new] = chunks_.try_emplace(value);
  if (!is_new) return entry->second;
  const ir::ValueInfo& info = input_.values[value];
  if (info.constant) return entry->second = builder_.constant_of(info, context_.program.dynamic_shared_offset);
  if (info.width == Width::predicate)
    return entry->second = {builder_.signs_of_mask({x_.registers, input_.plan.slots[value]})};
  return entry->second = row_of(value);
}

Location ArithmeticUnit::location_of(Value value, uint32_t half) const {
  const uint32_t step = static_cast<uint32_t>(input_.values[value].width) / chunks;
  const Slot slot = input_.plan.slots[value] + half * vector_bytes;
  return {.base = x_.registers, .offset = slot, .step = step, .region = slot};
}

// What its slot holds when the unit starts.
Chunk ArithmeticUnit::row_of(Value value) {
  const auto [entry, is_new] = rows_.try_emplace(input_.plan.slots[value]);
  if (is_new) entry->second = {builder_.code.leaf(location_of(value, 0)), builder_.code.leaf(location_of(value, 1))};
  return entry->second;
}

void ArithmeticUnit::write(Value value) {
  Chunk& chunk = chunks_.at(value);
  const Width width = input_.values[value].width;
  if (width == Width::predicate) {
    builder_.code.keep_signs(chunk.low);
    predicates_.push_back(value);
    return;
  }
  const Chunk before = row_of(value);
  if (width == Width::narrow) {
    const NodeId words = builder_.exact(chunk);
    builder_.code.store(location_of(value, 0),
                        keeps_inactive(value) ? builder_.select(active_lanes(), words, before.low) : words);
    return;
  }
  const Chunk after = keeps_inactive(value) ? builder_.select_wide(active_lanes(), chunk, before) : chunk;
  builder_.code.store(location_of(value, 0), after.low);
  builder_.code.store(location_of(value, 1), after.high);
}

bool ArithmeticUnit::keeps_inactive(Value value) const {
  return first_.version == Version::masked && input_.plan.lifetimes[value] == Lifetime::lasting;
}

NodeId ArithmeticUnit::active_lanes() {
  if (!active_) active_ = builder_.signs_of_mask({x_.warp, Assembler::distance(&x_.example, &x_.example.active)});
  return *active_;
}

void ArithmeticUnit::emit_predicates() {
  for (size_t i = 0; i < predicates_.size(); ++i) {
    const Xbyak::Address predicate = x_.dword[x_.registers + input_.plan.slots[predicates_[i]]];
    const Xbyak::Reg32 signs = builder_.code.fetch_signs(i);
    if (keeps_inactive(predicates_[i])) {
      x_.xor_(signs, predicate);
      x_.and_(signs, x_.active());
      x_.xor_(signs, predicate);
    }
    x_.mov(predicate, signs);
  }
}

}  // namespace wg::sim::native
