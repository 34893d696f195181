#include "sim/native/native_code.h"

#include <atomic>
#include <numeric>
#include <utility>

#include "sim/native/moves.h"

namespace wg::sim::native {
namespace {

// In runs of a handler, each of which takes about 4 ns longer than native code.
constexpr uint64_t cost_of_any_translation = 10'000, cost_of_op = 400;
constexpr uint64_t cost_of_handled_move = 4, cost_of_missed_unit = 16;
constexpr uint32_t most_translations = 24;

}  // namespace

NativeCode::NativeCode(Program& program) : program_(program) {
  for (const Op& op : program.ops) handlers_.push_back(op.run);
  const JitInput& input = *program.jit_input;
  for (uint32_t segment = 0; segment < program.segments; ++segment) {
    for (uint32_t op = input.segment_starts[segment]; op < input.segment_starts[segment + 1]; ++op) {
      if (input.code[op].is_transfer() && input.code[op].form.has(Flag::placed)) placed_.emplace_back(segment, op);
    }
  }
  usage_.segments.resize(program.segments);
  usage_.handled_moves.resize(placed_.size());
  plan_.segments.resize(program.segments);
  plan_.layouts.resize(program.ops.size(), LaneLayout::scattered);
}

void NativeCode::review(const LaunchSums& sums, Usage& reported, const Warp& example, Jit jit) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || translations_ >= most_translations) return;
  reported.segments.resize(usage_.segments.size());
  reported.handled_moves.resize(placed_.size());
  const auto add = [](uint64_t& total, uint64_t& before, uint64_t now) { total += now - std::exchange(before, now); };
  for (size_t i = 0; i < usage_.segments.size(); ++i) {
    add(usage_.segments[i].executions, reported.segments[i].executions, sums.segments()[i].executions);
    add(usage_.segments[i].idle_lanes, reported.segments[i].idle_lanes, sums.segments()[i].idle_lanes);
  }
  for (size_t i = 0; i < placed_.size(); ++i) {
    const auto& moves = sums.accesses()[program_.ops[placed_[i].second].counter].handled_moves;
    for (size_t layout = 0; layout < placed_layouts; ++layout)
      add(usage_.handled_moves[i][layout], reported.handled_moves[i][layout], moves[layout]);
  }

  wanted_ = plan_;
  const uint64_t saving = improve(wanted_, jit == Jit::at_once ? 1 : 4);
  // A kernel that keeps changing its ways must show more and more for it.
  if (saving == 0 || (jit != Jit::at_once && saving < cost_of(wanted_) << translations_ / 2)) return;
  std::optional<Translation> translation = translate(program_, handlers_, wanted_, example);
  translations_ = translation ? translations_ + 1 : most_translations;
  if (!translation) return;
  plan_ = wanted_;
  std::ranges::fill(usage_.segments, Usage::Segment{});
  std::ranges::fill(usage_.handled_moves, std::array<uint64_t, placed_layouts>{});
  pages_.push_back(std::move(translation->pages));
  // Between any two Ops all state is in the warp, so other threads may run a mix of the old and the new.
  for (size_t op = 0; op < handlers_.size(); ++op) std::atomic_ref(program_.ops[op].run).store(translation->runs[op]);
}

uint64_t NativeCode::improve(CodePlan& plan, uint64_t fewest_runs) const {
  constexpr uint64_t usual_idle_lanes = 12;  // Of a warp that has any.
  const std::vector<uint32_t>& starts = program_.jit_input->segment_starts;
  uint64_t saving = 0;
  for (size_t segment = 0; segment < plan.segments.size(); ++segment) {
    const auto [executions, idle_lanes] = usage_.segments[segment];
    if (executions < fewest_runs) continue;
    const uint64_t ops = starts[segment + 1] - starts[segment],
                   partial = std::min(executions, (idle_lanes + usual_idle_lanes - 1) / usual_idle_lanes);
    CodePlan::Versions& versions = plan.segments[segment];
    if (partial < executions && !std::exchange(versions.whole, true))
      saving += (executions - partial) * ops / (versions.masked ? 4 : 1);
    if (partial > 0 && !std::exchange(versions.masked, true)) saving += partial * ops;
  }
  for (size_t i = 0; i < placed_.size(); ++i) {
    const auto [segment, op] = placed_[i];
    std::array<uint64_t, placed_layouts> moves = usage_.handled_moves[i];
    const uint64_t handled = std::reduce(moves.begin(), moves.end()),
                   all = std::max(usage_.segments[segment].executions, handled);
    if (handled < fewest_runs) continue;
    LaneLayout& planned = plan.layouts[op];
    const uint64_t as_planned = moves[static_cast<size_t>(planned)] += all - handled;
    const auto* most = std::ranges::max_element(moves);
    const auto commonest = static_cast<LaneLayout>(most - moves.begin());
    const LaneLayout wanted =
        *most >= all - all / 4 && can_move(program_.jit_input->code[op], commonest) ? commonest : LaneLayout::scattered;
    if (wanted == planned) continue;
    saving += (all - as_planned) * (planned == LaneLayout::scattered ? cost_of_handled_move : cost_of_missed_unit);
    planned = wanted;
  }
  return saving;
}

uint64_t NativeCode::cost_of(const CodePlan& plan) const {
  const std::vector<uint32_t>& starts = program_.jit_input->segment_starts;
  uint64_t cost = cost_of_any_translation;
  for (size_t segment = 0; segment < plan.segments.size(); ++segment) {
    cost += cost_of_op * (starts[segment + 1] - starts[segment]) *
            (plan.segments[segment].whole + plan.segments[segment].masked);
  }
  return cost;
}

}  // namespace wg::sim::native
