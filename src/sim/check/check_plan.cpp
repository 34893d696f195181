#include "sim/check/check_plan.h"

#include <algorithm>
#include <bit>

namespace wg::sim {
namespace {

// Every kernel gets a look, even when the account is empty.
constexpr uint64_t least_work_for_new_kernel = 2'000'000;
constexpr uint64_t least_work_worth_a_run = 100'000;
constexpr uint64_t work_of_any_run = 20'000;
// A launch takes about 2 ns for each instruction, shared among the host's cores, where a dry run has one core.
constexpr uint64_t instructions_to_earn_one = 32;
constexpr uint64_t work_earned_by_any_launch = 500;
// The simulator itself takes several times this in any process.
constexpr uint64_t least_shadow_bytes = 4 << 20;
// A cooperative launch has all its threads in memory at once.
constexpr uint64_t bytes_of_thread = 512;

}  // namespace

CheckPlan::History& CheckPlan::history_of(const Kernel& kernel, const LaunchConfig& config) {
  const std::tuple<const Kernel*, const std::string&, const Shape&> key(&kernel, kernel.name, config.block);
  const auto known = histories_.find(key);
  return known != histories_.end() ? known->second : histories_[key];
}

std::optional<DryRunBudget::Limits> CheckPlan::limits_for(const Kernel& kernel, const LaunchConfig& config,
                                                          uint64_t program_bytes) {
  History& history = history_of(kernel, config);
  if (config.cooperative) program_bytes += volume_of(config.grid) * volume_of(config.block) * bytes_of_thread;
  const uint64_t blocks = volume_of(config.grid), bytes = std::max(least_shadow_bytes, program_bytes / 8);
  // Rounded, so that launches which overlap seldom change each other's share.
  const uint64_t balance =
      std::bit_floor(static_cast<uint64_t>(std::max<int64_t>(balance_, 0)) / 1'000'000) * 1'000'000;
  if (++history.launches == 1) {
    history.most_blocks = blocks;
    const uint64_t work = std::max(balance / 2, least_work_for_new_kernel);
    return DryRunBudget::Limits{work, work / 8, bytes};
  }
  // Later launches often take other paths, with other arguments or a larger grid.
  if (!std::has_single_bit(history.launches) && blocks < 2 * history.most_blocks) return std::nullopt;
  const uint64_t work = history.has_finished_block ? balance / 16 : balance / 2;
  if (work < std::max(least_work_worth_a_run, history.work_too_little * 3 / 2)) return std::nullopt;
  history.most_blocks = std::max(history.most_blocks, blocks);
  return DryRunBudget::Limits{work, balance / 128, bytes};
}

void CheckPlan::note_dry_run(const Kernel& kernel, const LaunchConfig& config, DryRunResult result, uint64_t work) {
  History& history = history_of(kernel, config);
  history.has_finished_block |= result.blocks_finished > 0;
  history.work_too_little = history.has_finished_block ? 0 : work;
  balance_ -= static_cast<int64_t>(work + work_of_any_run);
}

DryRunKind CheckPlan::quickest_kind(const Kernel& kernel, const LaunchConfig& config) {
  constexpr uint64_t blocks_worth_examples = 8;
  const uint64_t blocks = volume_of(config.grid);
  if (blocks == config.cluster.size()) return DryRunKind::whole;
  const DryRunKind kind = history_of(kernel, config).quickest;
  return blocks < blocks_worth_examples || config.cluster.size() > 1 ? std::min(kind, DryRunKind::in_parts) : kind;
}

void CheckPlan::note_failure(const Kernel& kernel, const LaunchConfig& config, DryRunKind kind) {
  history_of(kernel, config).quickest = kind == DryRunKind::without_shared ? DryRunKind::in_parts : DryRunKind::whole;
}

void CheckPlan::note_launch(const LaunchResult& result) {
  // How long blocks wait for each other depends on the host.
  const uint64_t instructions = result.may_wait ? 0 : result.instructions_executed;
  balance_ += static_cast<int64_t>(instructions / instructions_to_earn_one + work_earned_by_any_launch);
}

}  // namespace wg::sim
