#include "sim/exec/dry_grid.h"

#include <algorithm>
#include <new>

#include "sim/decode/compile.h"
#include "sim/exec/float_modes.h"
#include "sim/fast/fast_paths.h"

namespace wg::sim {
namespace {

constexpr uint64_t work_of_instruction = 6;
constexpr uint64_t work_of_warp = 50;
constexpr uint64_t work_between_checkpoints = 5'000'000;
// The first, its neighbour and the last.
constexpr uint64_t fewest_finished = 3;
// Blocks may be waiting for the host or for another kernel, neither of which sees a dry run.
constexpr uint64_t most_idle_rounds = 256;
constexpr uint64_t most_rounds = 1 << 15;

// The grid's ends have its special cases, and neighbours along each axis share their edges.
std::vector<uint64_t> telling_blocks(const Shape& shape) {
  const uint64_t count = volume_of(shape), row = shape[0], plane = row * shape[1];
  const uint64_t middle = shape[2] / 2 * plane + shape[1] / 2 * row + shape[0] / 2;
  std::vector<uint64_t> blocks;
  for (const uint64_t block : {uint64_t{0}, uint64_t{1}, count - 1, row, plane, middle, middle + 1, middle + row,
                               middle + plane, count - 2, row - 1}) {
    if (block < count && std::ranges::count(blocks, block) == 0) blocks.push_back(block);
  }
  return blocks;
}

}  // namespace

void DryRunBudget::checkpoint() {
  if (spent_ >= limits_.work || (should_stop_ && should_stop_())) throw Stop{};
  next_checkpoint_ = spent_ + std::min(work_between_checkpoints, limits_.work - spent_);
}

DryGrid::DryGrid(Grid& grid, DryRunBudget& its_budget, const DryRunParts& parts)
    : budget(its_budget),
      memory(grid.memory, budget),
      ops(grid.program.ops),
      signature(parts.signature),
      grid_(grid),
      parts_(parts),
      worker_(grid),
      first_clusters_(telling_blocks(grid.config.cluster.count_in(grid.config.grid))) {
  grid.dry = this;
  grid.ops = ops.data();
  if (signature) leave_shared_unobserved();
}

void DryGrid::leave_shared_unobserved() {
  const JitInput& decoded = *grid_.program.jit_input;
  unobserved_.resize(grid_.program.accesses.size());
  for (size_t index = 0; index < ops.size(); ++index) {
    const ir::Instruction& instruction = decoded.code[index];
    if (!instruction.is_transfer() || instruction.form.space != ptx::Space::shared) continue;
    const Handler fast = find_fast_path(grid_.config.fast_paths, instruction.form);
    if (fast == nullptr) continue;
    const Value addresses = instruction.sources.back();
    unobserved_[ops[index].counter] = {fast, &instruction, decoded.plan.slots[addresses],
                                       decoded.plan.lifetimes[addresses] == RegisterPlan::Lifetime::fixed};
    ops[index].run = run_unobserved;
  }
}

const Op* DryGrid::run_unobserved(const Op* op, Warp& warp) {
  const DryGrid& dry = *warp.block->grid.dry;
  const Unobserved& access = dry.unobserved_[op->counter];
  dry.signature->add(access.instruction, warp.index, warp.active);
  dry.signature->uses_shared = true;
  if (!access.has_fixed_addresses) dry.signature->add_addresses(warp.row<uint32_t>(access.addresses), warp.active);
  return access.run(op, warp);
}

DryRunResult DryGrid::run() {
  const DefaultFloatModes modes;
  try {
    parts_.next ? run_parts() : run_blocks();
  } catch (const DryRunBudget::Stop&) {
    return result_;
  } catch (const Fault&) {
    return result_;
  } catch (const std::bad_alloc&) {
    return result_;
  }
  return result_;
}

// A grid that is cheap enough runs whole, since its last block may be the one that uses the others' results.
bool DryGrid::has_sampled_enough() const {
  if (result_.blocks_finished < fewest_finished || budget.allows_more_blocks()) return false;
  return budget.spent() / result_.blocks_begun > budget.limits().work / 2 / volume_of(grid_.config.grid);
}

std::optional<uint64_t> DryGrid::next_cluster() {
  if (has_sampled_enough()) return std::nullopt;
  // Those that ran ahead of their turn must leave room for the blocks that they wait for.
  const uint32_t size = grid_.config.cluster.size();
  if (waiting_.size() >= grid_.config.resident_blocks / size + first_clusters_.size()) return std::nullopt;
  if (result_.blocks_begun / size < first_clusters_.size()) return first_clusters_[result_.blocks_begun / size];
  while (std::ranges::count(first_clusters_, next_in_order_) != 0) ++next_in_order_;
  return next_in_order_ < volume_of(grid_.config.grid) / size ? std::optional(next_in_order_++) : std::nullopt;
}

void DryGrid::start(uint64_t number) {
  const uint64_t warps = (volume_of(grid_.config.block) + warp_size - 1) / warp_size * grid_.config.cluster.size();
  budget.spend(warps * work_of_warp);
  if (spare_.empty()) {
    // The launch itself needs the registers of one block, or of all if it is cooperative.
    if (!waiting_.empty() && !grid_.config.cooperative) budget.hold(warps * grid_.program.register_bytes);
    spare_.push_back(std::make_unique<Cluster>(worker_));
  }
  std::unique_ptr<Cluster> cluster = std::move(spare_.back());
  spare_.pop_back();
  result_.blocks_begun += cluster->size();
  cluster->start(number);
  advance(std::move(cluster));
}

void DryGrid::run_parts() {
  for (GridPart part = parts_.next(); part.begin < part.end; part = parts_.next()) {
    const uint32_t size = grid_.config.cluster.size();
    for (uint64_t number = part.begin / size; number * size < part.end && waiting_.empty(); ++number) start(number);
    if (!waiting_.empty()) return;
    grid_.observer->on_part_end();
    memory.forget();
  }
}

void DryGrid::run_blocks() {
  for (uint64_t round = 0, idle_rounds = 0; round < most_rounds && idle_rounds < most_idle_rounds; ++round) {
    while (const std::optional<uint64_t> number = next_cluster()) start(*number);
    if (waiting_.empty()) return;
    const uint64_t progress = stores + result_.blocks_finished;
    for (std::unique_ptr<Cluster>& cluster : std::exchange(waiting_, {})) advance(std::move(cluster));
    const bool has_advanced = stores + result_.blocks_finished != progress;
    // With the sample complete, the rest wait for blocks that will not run.
    if (!has_advanced && has_sampled_enough()) return;
    idle_rounds = has_advanced ? 0 : idle_rounds + 1;
  }
}

void DryGrid::advance(std::unique_ptr<Cluster> cluster) {
  Block::State state = Block::State::busy;
  while (state == Block::State::busy) state = cluster->run();
  if (state == Block::State::stalled) return waiting_.push_back(std::move(cluster));
  cluster->end();
  result_.blocks_finished += cluster->size();
  spare_.push_back(std::move(cluster));
}

const Op* run_spend(const Op* op, Warp& warp) {
  if (DryGrid* dry = warp.block->grid.dry) dry->budget.spend(op->immediate * work_of_instruction);
  if (op->mode != 0) for_each_lane(warp.active, [&, site = op->site](uint32_t lane) { warp.last_sites[lane] = site; });
  return run_next(op, warp);
}

}  // namespace wg::sim
