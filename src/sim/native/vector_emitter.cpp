#include "sim/native/vector_emitter.h"

#include <algorithm>
#include <span>

namespace wg::sim::native {

VectorCode::Emitter::Emitter(VectorCode& code, uint32_t chunk, uint32_t first_register, uint32_t registers)
    : code_(code),
      x_(code.assembler_),
      chunk_(chunk),
      usable_(lowest_bits(registers) << first_register),
      states_(code.nodes_.size()) {
  for (size_t id = 0; id < states_.size(); ++id) {
    const Node& node = code.nodes_[id];
    states_[id] = {.reads_left = node.readers, .is_in_leaf = node.source_count == 0};
  }
}

void VectorCode::Emitter::emit(NodeId id) {
  const Node& node = code_.nodes_[id];
  const std::span sources(node.sources.data(), node.source_count);
  if (sources.empty()) {
    return node.location == nowhere ? interrupt(code_.interruptions_[node.immediate])
                                    : x_.prefetcht0(address_of(location_of(id)));
  }
  pinned_ = 0;
  for (const NodeId source : sources) {
    if (states_[source].held_in) pinned_ |= 1U << *states_[source].held_in;
  }
  std::array<Xbyak::Ymm, 3> held;
  const bool last_in_memory =
      !node.needs_registers && can_stay_in_memory(sources.back()) && std::ranges::count(sources, sources.back()) == 1;
  for (size_t i = 0; i < sources.size() - (last_in_memory ? 1 : 0); ++i) held[i] = to_register(sources[i]);
  const bool takes_over = states_[sources[0]].reads_left == 1 && states_[sources[0]].held_in;
  const Xbyak::Ymm to = node.has_effect || takes_over ? held[0] : Xbyak::Ymm(static_cast<int>(free_register()));
  if (node.location != nowhere || last_in_memory) {
    const Xbyak::Address last = last_in_memory ? address_of(sources.back()) : address_of(location_of(id));
    node.emit(x_, {to, held[0], held[1], last, node.immediate, chunk_});
  } else {
    node.emit(x_, {to, held[0], held[1], held[sources.size() - 1], node.immediate, chunk_});
  }
  for (const NodeId source : sources) finish_read(source);
  if (!node.has_effect) hold(id, to.getIdx());
}

void VectorCode::Emitter::detach(NodeId leaf) {
  if (states_[leaf].reads_left == 0 || !states_[leaf].is_in_leaf) return;
  pinned_ = 0;
  to_register(leaf);
  states_[leaf].is_in_leaf = false;
}

void VectorCode::Emitter::interrupt(const std::function<void()>& emit_other_code) {
  for (const uint32_t index : Lanes(usable_ & ~vacant_)) evict(index);
  emit_other_code();
  code_.pointers_ = {};
  code_.has_scratch_ = false;
}

bool VectorCode::Emitter::can_stay_in_memory(NodeId id) const {
  const State& state = states_[id];
  if (state.held_in) return false;
  return !state.is_in_leaf ||
         (code_.nodes_[id].emit == nullptr && (state.reads_left == 1 || !location_of(id).may_change));
}

void VectorCode::Emitter::finish_read(NodeId id) {
  State& state = states_[id];
  if (--state.reads_left > 0) return;
  if (state.held_in) vacant_ |= 1U << *state.held_in;
  if (state.cell != 0) code_.spare_cells_.push_back(state.cell);
}

void VectorCode::Emitter::hold(NodeId id, uint32_t index) {
  holders_[index] = id;
  vacant_ &= ~(1U << index);
  states_[id].held_in = index;
}

Xbyak::Ymm VectorCode::Emitter::to_register(NodeId id) {
  State& state = states_[id];
  if (state.held_in) {
    pinned_ |= 1U << *state.held_in;
    return Xbyak::Ymm(*state.held_in);
  }
  const Xbyak::Ymm to(static_cast<int>(free_register()));
  const Xbyak::Address from = address_of(id);
  const Emit load = state.is_in_leaf ? code_.nodes_[id].emit : nullptr;
  load ? load(x_, {to, to, to, from, 0, chunk_}) : x_.vmovups(to, from);
  state.is_in_leaf = state.is_in_leaf && !location_of(id).may_change;
  hold(id, to.getIdx());
  return to;
}

uint32_t VectorCode::Emitter::free_register() {
  if (vacant_ == 0) {
    std::pair<NodeId, uint32_t> needed_last;
    for (const uint32_t index : Lanes(usable_ & ~pinned_)) {
      const Node& node = code_.nodes_[holders_[index]];
      const NodeId reader = code_.readers_[node.first_reader + node.readers - states_[holders_[index]].reads_left];
      needed_last = std::max(needed_last, {reader, index});
    }
    evict(needed_last.second);
  }
  pinned_ |= lane_bit(first_lane(vacant_));
  return first_lane(vacant_);
}

void VectorCode::Emitter::evict(uint32_t index) {
  State& state = states_[holders_[index]];
  vacant_ |= 1U << index;
  state.held_in.reset();
  if (state.is_in_leaf || state.cell != 0) return;
  state.cell = code_.new_cell();
  x_.vmovups(address_of(holders_[index]), Xbyak::Ymm(static_cast<int>(index)));
}

Xbyak::Address VectorCode::Emitter::address_of(NodeId id) {
  if (states_[id].cell == 0) return address_of(location_of(id));
  code_.load_scratch();
  return x_.ptr[x_.scratch + states_[id].cell];
}

Xbyak::Address VectorCode::Emitter::address_of(const Location& location) {
  const int64_t offset = location.offset + int64_t{chunk_} * location.step;
  if (!location.base) return x_.ptr[x_.rip + reinterpret_cast<const void*>(offset)];
  if (!location.pointer) return x_.ptr[*location.base + offset];
  const uint32_t pointer = location.pointer->offset + chunk_ * location.pointer->step;
  return x_.ptr[code_.load_pointer(*location.base, pointer) + offset];
}

}  // namespace wg::sim::native
