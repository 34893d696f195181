// Gives each group of accesses its Op (exec/placement.h). Those Ops are put side by side where their addresses allow,
// so that the arithmetic and the moves between them make long runs for native code.
#include <algorithm>
#include <map>

#include "sim/decode/compile.h"
#include "sim/decode/fold_indices.h"
#include "sim/exec/placement.h"
#include "sim/fast/fast_paths.h"
#include "sim/ops/load_store.h"

namespace wg::sim {
namespace {

using ptx::Space;

static_assert(sizeof(Placement) <= static_cast<size_t>(Width::placement));

class Grouper {
 public:
  Grouper(ir::Function& kernel, const std::vector<ir::Instruction>& hoisted, FastPaths level)
      : kernel_(kernel), level_(level), invariant_(find_invariants(kernel, hoisted)), folder_(kernel, hoisted) {}

  void group_in(std::vector<ir::Instruction>& code) {
    folder_.begin_segment();
    written_until_.clear();
    start_afresh(0);
    for (size_t index = 0; index < code.size(); ++index) {
      ir::Instruction& instruction = code[index];
      const Space space = std::bit_cast<TransferMode>(instruction.mode).space;
      if (can_be_placed(instruction)) {
        // Whether a generic access makes a global request is not known before.
        if (space == Space::generic) start_afresh(index);
        add_member(instruction, index);
        if (space != Space::shared) ++turns_;
        if (space == Space::generic) start_afresh(index + 1);
      } else if (instruction.form.info().purity == ptx::Purity::effects &&
                 !(instruction.is_transfer() && (space == Space::local || space == Space::param))) {
        start_afresh(index + 1);
      }
      folder_.pass(instruction);
      for (const Value value : instruction.results) written_until_[value] = index + 1;
    }
    insert_groups(code);
  }

 private:
  struct Group {
    size_t position;  // Its Op goes before this instruction.
    uint32_t turns;   // That the warp has taken by then.
    Opcode opcode;
    std::vector<Value> bases;
    AccessGroup detail;
    std::vector<ir::Instruction*> members;
  };

  bool can_be_placed(const ir::Instruction& instruction) const {
    const Space space = std::bit_cast<TransferMode>(instruction.mode).space;
    if (instruction.is(Opcode::atom) || instruction.is(Opcode::red))
      return instruction.mode != 0 && (space == Space::global || space == Space::shared || space == Space::generic);
    return instruction.is_transfer() && find_fast_path(level_, instruction.form.with(Flag::placed)) != nullptr;
  }

  static Value& address_of(ir::Instruction& access) {
    return access.is_transfer() ? access.sources.back() : access.sources.front();
  }
  static uint64_t offset_of(const ir::Instruction& access) { return access.is_transfer() ? access.immediate : 0; }

  void start_afresh(size_t position) {
    open_.clear();
    position_ = position;
    turns_at_position_ = turns_;
  }

  Group new_group(ir::Instruction& access) const {
    const auto mode = std::bit_cast<TransferMode>(access.mode);
    const Value address = address_of(access);
    Group group{.opcode = Opcode::place_pointers,
                .bases = {address},
                .detail = {mode.space, kernel_.program.accesses[access.counter].kind, mode.bytes()}};
    if (mode.space == Space::shared) {
      group.opcode = invariant_[address] ? Opcode::place_fixed : Opcode::place_shared;
    } else if (const std::optional<IndexFolder::Index> index = folder_.fold(address)) {
      group.opcode = Opcode::place_indices;
      group.bases = {index->value, index->array};
      group.detail.unit = index->unit;
      group.detail.bias = index->is_signed ? 1U << 31 : 0;
    }
    return group;
  }

  void add_member(ir::Instruction& access, size_t index) {
    constexpr uint64_t reach = 1 << 27;
    Group group = new_group(access);
    const AccessGroup& detail = group.detail;
    const uint64_t offset = offset_of(access);
    const bool is_shared = detail.space == Space::shared;
    // Moving all addresses by whole words changes no bank conflict. A constant base may lead to any variable.
    const uint64_t residue = !is_shared && kernel_.values[group.bases[0]].constant
                                 ? offset
                                 : offset % std::max(detail.bytes, is_shared ? bank_bytes : 1);
    // Loads and stores of up to a word have the same bank conflicts.
    const bool takes_both = is_shared && detail.bytes <= bank_bytes && access.is_transfer();
    std::vector<uint64_t> key{static_cast<uint64_t>(detail.space),
                              static_cast<uint64_t>(takes_both ? Opcode::ld : access.form.opcode),
                              detail.bytes,
                              detail.unit,
                              detail.bias,
                              residue,
                              access.is_transfer() ? (offset + reach) / (2 * reach) : index};
    size_t ready = 0;
    for (const Value base : group.bases) {
      ready = std::max(ready, written_until_[base]);
      key.insert(key.end(), {base, written_until_[base]});
    }
    const auto [entry, is_new] = open_.try_emplace(std::move(key), groups_.size());
    if (is_new) {
      if (ready > position_) position_ = index, turns_at_position_ = turns_;
      group.position = position_;
      group.turns = turns_at_position_;
      groups_.push_back(std::move(group));
    }
    Group& own = groups_[entry->second];
    if (access.is(Opcode::st)) own.detail.kind = AccessKind::store;
    own.members.push_back(&access);
    own.detail.members.push_back({access.counter, 0, turns_ - own.turns});
  }

  ir::Instruction finish(Group& group) {
    AccessGroup& detail = group.detail;
    std::vector<AccessPlan>& accesses = kernel_.program.accesses;
    const auto counter = static_cast<uint32_t>(accesses.size());
    accesses.push_back({.site = UINT32_MAX, .counted = false});
    const Value placement = kernel_.new_value(Width::placement);

    int64_t lowest = INT64_MAX;
    for (const ir::Instruction* member : group.members)
      lowest = std::min(lowest, static_cast<int64_t>(offset_of(*member)));
    detail.offset = lowest - uint64_t{detail.bias} * detail.unit;
    for (size_t i = 0; i < group.members.size(); ++i) {
      ir::Instruction& member = *group.members[i];
      detail.members[i].offset = offset_of(member) - lowest;
      detail.span = std::max(detail.span, detail.members[i].offset + detail.bytes);
      if (member.is_transfer()) member.immediate = detail.members[i].offset;
      member.form = member.form.with(Flag::placed);
      address_of(member) = placement;
      if (detail.space == Space::shared || detail.space == Space::generic)
        kernel_.program.group_members.push_back({counter, member.counter});
    }
    ir::Instruction place{.form = {group.opcode},
                          .run = find_fast_path(level_, {group.opcode}),
                          .sources = group.bases,
                          .immediate = as_immediate(kernel_.keep(std::move(detail))),
                          .counter = counter,
                          .site = group.members[0]->site};
    if (group.opcode == Opcode::place_fixed) {
      // As a constant, it has a slot of its own and starts from zeros.
      kernel_.values[placement].constant = 0;
      place.sources.insert(place.sources.begin(), placement);
    } else {
      place.results = {placement};
    }
    return place;
  }

  void insert_groups(std::vector<ir::Instruction>& code) {
    std::vector<ir::Instruction> all;
    auto group = groups_.begin();
    for (size_t index = 0; index < code.size(); ++index) {
      for (; group != groups_.end() && group->position == index; ++group) all.push_back(finish(*group));
      all.push_back(std::move(code[index]));
    }
    code = std::move(all);
    groups_.clear();
  }

  ir::Function& kernel_;
  FastPaths level_;
  std::vector<bool> invariant_;
  IndexFolder folder_;

  std::vector<Group> groups_;                     // In the order of their positions.
  std::map<std::vector<uint64_t>, size_t> open_;  // Those that more accesses may join, by all that they share.
  std::map<Value, size_t> written_until_;
  size_t position_ = 0;  // Of the latest group.
  uint32_t turns_ = 0;
  uint32_t turns_at_position_ = 0;
};

bool is_global_atomic(const AccessPlan& access) {
  return access.kind != AccessKind::load && access.kind != AccessKind::store && !access.only_shared;
}

// 0 unless every atomic that may reach global memory is an addition that can be deferred, and of one size.
uint32_t find_deferred_word_bytes(const Program& program) {
  uint32_t sizes = 0;
  for (const AccessPlan& access : program.accesses) {
    // A store may release the sums to another kernel, or to the host.
    if (access.kind == AccessKind::store && access.ordered) return 0;
    if (!is_global_atomic(access)) continue;
    if (access.summed_bytes == 0) return 0;
    sizes |= access.summed_bytes;
  }
  return std::has_single_bit(sizes) && !program.polls ? sizes : 0;
}

}  // namespace

void group_accesses(ir::Function& kernel, const std::vector<ir::Instruction>& hoisted, FastPaths level) {
  Grouper grouper(kernel, hoisted, level);
  for (ir::Segment& segment : kernel.segments) grouper.group_in(segment.code);
  kernel.program.deferred_word_bytes = find_deferred_word_bytes(kernel.program);
  kernel.program.has_global_atomics = std::ranges::any_of(kernel.program.accesses, is_global_atomic);
}

}  // namespace wg::sim
