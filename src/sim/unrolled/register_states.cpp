#include "sim/unrolled/register_states.h"

#include <algorithm>
#include <cstring>

#include "sim/ops/lanewise.h"

namespace wg::sim::unrolled {
namespace {

template <class T>
T one_of_two(T if_set, T otherwise, bool condition) {
  return condition ? if_set : otherwise;
}

ir::Instruction merging(Width width) {
  if (width == Width::wide) return {{Opcode::selp, ptx::b64}, formula<one_of_two<uint64_t>>.run};
  if (width == Width::narrow) return {{Opcode::selp, ptx::b32}, formula<one_of_two<uint32_t>>.run};
  return {{Opcode::compute}, plain_formula<one_of_two<bool>>.run};
}

}  // namespace

std::span<const RegisterStates::Piece> RegisterStates::pieces_of(const Warp& warp, Value value) const {
  if (input_.plan.lifetimes[value] == RegisterPlan::Lifetime::fixed) return {};
  const auto found = pieces_.find(key_of(warp, value));
  return found == pieces_.end() ? std::span<const Piece>() : found->second;
}

std::optional<Slope> RegisterStates::slope_of(const Warp& warp, Value value) const {
  Mask covered = 0;
  std::optional<Slope> slope = Slope{};
  for (const Piece& piece : pieces_of(warp, value)) {
    if ((piece.lanes & warp.active) == 0) continue;
    if (covered != 0 && piece.slope != slope) return std::nullopt;
    slope = piece.slope;
    covered |= piece.lanes & warp.active;
  }
  return covered == 0 || covered == warp.active ? slope : std::nullopt;
}

bool RegisterStates::is_same_in_all_blocks(const Warp& warp, Value value) const {
  return std::ranges::none_of(pieces_of(warp, value), [&](const Piece& piece) { return piece.lanes & warp.active; });
}

PerLane<uint64_t> RegisterStates::recorded(const Warp& warp, Value value) const {
  const Slot slot = input_.plan.slots[value];
  const Width width = input_.values[value].width;
  PerLane<uint64_t> row;
  for (uint32_t lane = 0; lane < warp_size; ++lane)
    row[lane] = by_row(width, [&]<class T>(T) -> uint64_t { return read_lane<T>(warp, slot, lane); });
  return row;
}

Value RegisterStates::row_with(Width width, const void* contents) {
  std::vector<uint32_t> words(static_cast<size_t>(width) / sizeof(uint32_t));
  std::memcpy(words.data(), contents, static_cast<size_t>(width));
  const auto [entry, is_new] = recording_.rows.try_emplace(std::move(words));
  if (is_new) entry->second = recording_.function.new_value(width);
  return entry->second;
}

Value RegisterStates::constant_of(const Warp& warp, Value value) {
  const Width width = input_.values[value].width;
  const PerLane<uint64_t> row = recorded(warp, value);
  if (lanes_like_first(row.data(), warp.active) != warp.active)
    return row_with(width, warp.row<std::byte>(input_.plan.slots[value]));
  const uint64_t bits = row[first_lane(warp.active)];
  return recording_.function.constant(width, width == Width::predicate ? -bits : bits);
}

Value RegisterStates::read(const Warp& warp, Value value) {
  const std::span<const Piece> pieces = pieces_of(warp, value);
  Mask covered = 0;
  for (const Piece& piece : pieces) {
    if ((warp.active & ~piece.lanes) == 0) return piece.value;
    covered |= piece.lanes;
  }
  const Width width = input_.values[value].width;
  std::optional<Value> merged;
  if ((warp.active & ~covered) != 0) merged = constant_of(warp, value);
  for (const Piece& piece : pieces) {
    if ((piece.lanes & warp.active) == 0) continue;
    if (!merged) {
      merged = piece.value;
      continue;
    }
    Step& step = recording_.steps.emplace_back(Step{merging(width), warp.active});
    step.instruction.sources = {piece.value, *merged, row_with(Width::predicate, &piece.lanes)};
    step.instruction.results = {*(merged = recording_.function.new_value(width))};
  }
  return *merged;
}

void RegisterStates::write_same_in_all_blocks(const Warp& warp, Value value) {
  const auto found = pieces_.find(key_of(warp, value));
  if (found == pieces_.end()) return;
  for (Piece& piece : found->second) piece.lanes &= ~warp.active;
  std::erase_if(found->second, [](const Piece& piece) { return piece.lanes == 0; });
}

Value RegisterStates::write(const Warp& warp, Value value, std::optional<Slope> slope) {
  write_same_in_all_blocks(warp, value);
  const Value own = recording_.function.new_value(input_.values[value].width);
  pieces_[key_of(warp, value)].push_back({warp.active, own, slope});
  return own;
}

}  // namespace wg::sim::unrolled
