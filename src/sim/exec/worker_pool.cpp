#include "sim/exec/worker_pool.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "platform/loaded_code.h"
#include "platform/self.h"
#include "sim/count/scaling.h"

namespace wg::sim {
namespace {

void put_in_order(std::vector<ChildLaunch>& children) {
  std::ranges::stable_sort(children, {},
                           [](const ChildLaunch& child) { return std::pair(child.is_tail, child.parent_block); });
}

}  // namespace

uint64_t host_threads_for(const LaunchConfig& config) {
  const uint64_t clusters = volume_of(config.cluster.count_in(config.grid));
  return clusters <= 1 ? 1
                       : std::min<uint64_t>(config.threads != 0 ? config.threads : platform::usable_cores(), clusters);
}

// A short launch is over before a thread could start.
bool is_worth_threads(const LaunchConfig& config, uint64_t blocks) {
  return blocks * volume_of(config.block) >= 1 << 14 || config.threads != 0;
}

WorkerPool::WorkerPool(Grid& grid) : grid_(grid) { workers_.emplace_back(grid); }

void WorkerPool::start_clock() {
  if (!needs_checkpoints()) return;
  start_ = Clock::now();
  next_progress_ = start_ + grid_.config.progress_interval;
}

std::optional<LaunchResult> WorkerPool::repeat(bool has_other_inputs) {
  start_clock();
  grid_.blocks_done.store(0, std::memory_order_relaxed);
  grid_.interims_wanted.store(0, std::memory_order_relaxed);
  for (Worker& worker : workers_) worker.begin_repeat(has_other_inputs);
  run_until(blocks_);
  return grid_.faulted ? std::optional(gather()) : std::nullopt;
}

LaunchResult WorkerPool::run() {
  start_clock();
  const LaunchConfig& config = grid_.config;
  if (!config.instruction_budget || blocks_ == 0) {
    run_until(blocks_);
    return gather();
  }
  Sampling& sampling = grid_.sampling.emplace(config, grid_.program.polls);
  const uint64_t size = config.cluster.size();
  while (!grid_.faulted) {
    uint64_t instructions = instructions_so_far();
    if (config.share_used)
      instructions = std::max(instructions, static_cast<uint64_t>(config.share_used() * *config.instruction_budget));
    const uint64_t end = size * sampling.end_of_round(grid_.blocks_done / size, instructions);
    if (end == grid_.blocks_done) break;
    run_until(end);
  }
  return gather(grid_.faulted ? std::nullopt : std::optional(size * survey(sampling)));
}

uint64_t WorkerPool::instructions_so_far() const {
  uint64_t instructions = 0;
  for (const Worker& worker : workers_) instructions += worker.sums.warp_instructions();
  return instructions;
}

// Returns Sampling::worth_of() all that has then run.
double WorkerPool::survey(Sampling& sampling) {
  const uint64_t size = grid_.config.cluster.size(), sampled = instructions_so_far();
  const uint64_t count = sampling.begin_survey(grid_.blocks_done / size);
  // A block without the rest of its wave says nothing about the caches.
  threads_ = 1;
  workers_.front().sums.caches().stop_sampling();
  const std::function<double()>& share_used = grid_.config.share_used;
  std::vector<uint64_t> surveyed;
  while (surveyed.size() < count && !grid_.faulted && !(share_used && share_used() >= 1)) {
    const uint64_t before = instructions_so_far();
    run_until(grid_.blocks_done + size);
    surveyed.push_back(instructions_so_far() - before);
  }
  return sampling.worth_of(sampled, surveyed);
}

void WorkerPool::run_until(uint64_t end) {
  const uint64_t blocks = end - grid_.blocks_done;
  grid_.next_block = grid_.blocks_done.load();
  grid_.end_block = end;
  const uint32_t size = grid_.config.cluster.size();
  grid_.blocks_per_claim = size * (grid_.program.polls ? 1 : blocks_per_claim(blocks / size, threads_));
  grid_.has_memory_to_itself = true;
  note_company();
  workers_.front().spared_exchanges = 0;
  if (is_worth_threads(grid_.config, blocks) && !may_be_quicker_alone()) start_helpers();
  workers_.front().run(needs_checkpoints() ? std::function<void()>([this] { checkpoint(); }) : nullptr);
  for (std::future<void>& helper : std::exchange(helpers_, {})) {
    while (helper.wait_for(grid_.config.progress_interval) != std::future_status::ready) {
      report_progress();
      if (is_stalled()) start_awaited_children();
    }
    helper.get();
  }
}

void WorkerPool::note_company() {
  if (grid_.has_memory_to_itself && !(grid_.config.is_alone && grid_.config.is_alone()))
    grid_.has_memory_to_itself = false;
}

// A thread that is alone needs no atomic exchanges, and those may cost more than all else.
bool WorkerPool::may_be_quicker_alone() const {
  const Program& program = grid_.program;
  return grid_.has_memory_to_itself && grid_.config.threads == 0 && program.has_global_atomics &&
         program.deferred_word_bytes == 0 && !program.polls;
}

bool WorkerPool::is_quicker_alone(Clock::duration elapsed) const {
  constexpr std::chrono::nanoseconds exchange{15};
  return may_be_quicker_alone() && exchange * workers_.front().spared_exchanges > elapsed * (threads_ - 1);
}

void WorkerPool::start_helpers() {
  if (platform::are_new_threads_held()) return;
  while (helpers_.size() + 1 < threads_ && grid_.next_block < grid_.end_block) {
    if (helpers_.empty()) grid_.has_memory_to_itself = false;
    if (workers_.size() == helpers_.size() + 1) workers_.emplace_back(grid_);
    try {
      Worker& worker = *std::next(workers_.begin(), std::ssize(helpers_) + 1);
      helpers_.push_back(std::async(std::launch::async, [&worker] { worker.run([] {}); }));
    } catch (const std::system_error&) {
      threads_ = helpers_.size() + 1;  // The process may not have more threads; those that it has will do.
    }
  }
}

void WorkerPool::checkpoint() {
  const Clock::time_point now = Clock::now();
  const std::chrono::microseconds trial(may_be_quicker_alone() ? 1000 : 200);
  if (now - start_ > trial && !is_quicker_alone(now - start_)) start_helpers();
  if (now >= next_progress_) report_progress();
  constexpr uint32_t checkpoints_of_a_wait = 32;
  stalled_checkpoints_ = is_stalled() ? stalled_checkpoints_ + 1 : 0;
  if (stalled_checkpoints_ >= checkpoints_of_a_wait) start_awaited_children();
  note_company();
}

void WorkerPool::report_progress() {
  const LaunchConfig& config = grid_.config;
  next_progress_ = Clock::now() + config.progress_interval;
  if (!config.progress) return;
  const std::lock_guard lock(grid_.callbacks);
  give_interim();
  if (config.progress({grid_.blocks_done, grid_.end_block, grid_.program.polls})) ++grid_.interims_wanted;
  if (!config.is_cancelled || !config.is_cancelled()) return;
  grid_.end_block = 0;
  grid_.faulted = true;
}

void WorkerPool::start_awaited_children() {
  std::unique_lock lock(grid_.callbacks);
  std::vector<ChildLaunch>& children = grid_.children;
  if (!grid_.config.start_children || std::ranges::all_of(children, &ChildLaunch::is_tail)) return;
  put_in_order(children);
  const auto tails = std::ranges::find(children, true, &ChildLaunch::is_tail);
  std::vector<ChildLaunch> awaited(std::move_iterator(children.begin()), std::move_iterator(tails));
  children.erase(children.begin(), tails);
  lock.unlock();
  stalled_checkpoints_ = 0;
  grid_.config.start_children(std::move(awaited));
}

// Unfinished blocks count only where there is nothing else.
void WorkerPool::give_interim() {
  bool is_fresh = false;
  uint64_t finished = 0, begun = 0;
  for (Worker& worker : workers_) {
    if (!worker.interim) continue;
    is_fresh |= std::exchange(worker.interim->is_fresh, false);
    finished += worker.interim->blocks_finished;
    begun += worker.interim->blocks_begun;
  }
  if (!is_fresh || finished + begun == 0 || !grid_.config.interim) return;
  if (grid_.counted) {
    LaunchResult result = *grid_.counted;
    result.blocks_finished = finished;
    return grid_.config.interim(result);
  }
  LaunchSums sum(grid_.program, grid_.config);
  for (const Worker& worker : workers_) {
    if (worker.interim && (finished == 0 || worker.interim->blocks_finished > 0)) sum.merge(worker.interim->sums);
  }
  LaunchResult result{.blocks_finished = finished};
  sum.report(result);
  scale_to_grid(result, finished > 0 ? finished : begun, grid_.config);
  grid_.config.interim(result);
}

// Folds every worker into the first. Of several faults, that of the earliest block stands.
LaunchResult WorkerPool::gather(std::optional<double> blocks_worth) {
  Worker& all = workers_.front();
  for (Worker& worker : workers_) {
    if (&worker == &all) continue;
    all.sums.merge(worker.sums);
    if (worker.fault && (!all.fault || worker.fault->block_number < all.fault->block_number)) all.fault = worker.fault;
    for (const auto& [site, first] : worker.out_of_bounds) {
      BlockFault& earliest = all.out_of_bounds.try_emplace(site, first).first->second;
      if (first.block_number < earliest.block_number) earliest = first;
    }
    all.latest_clock_read = std::max(all.latest_clock_read, worker.latest_clock_read);
    all.latest_wake = std::max(all.latest_wake, worker.latest_wake);
    all.is_unrepeatable |= worker.is_unrepeatable;
    all.textures.merge(worker.textures);
  }

  LaunchResult result{.blocks_finished = grid_.blocks_done, .is_unrepeatable = all.is_unrepeatable};
  all.sums.report(result);
  result.instructions_executed = result.totals[Counter::warp_instructions];
  if (all.fault) result.fault = all.fault->fault;
  for (const auto& [site, first] : all.out_of_bounds) result.out_of_bounds.push_back(first.fault);
  for (const auto& [handle, texture] : all.textures) result.textures.push_back(handle);
  result.children = std::move(grid_.children);
  put_in_order(result.children);
  // A thread that sleeps while it waits for another block does so for as long as the host makes it wait.
  const uint64_t cycles = std::max(all.latest_clock_read, result.order_dependent ? 0 : all.latest_wake);
  result.observed_ns = static_cast<uint64_t>(cycles / grid_.config.clock_ghz);
  result.is_cancelled = grid_.faulted && !result.fault;
  if (!grid_.faulted && result.blocks_finished < blocks_)
    scale_to_grid(result, blocks_worth.value_or(result.blocks_finished), grid_.config);
  return result;
}

}  // namespace wg::sim
