#include "sim/check/signals.h"

#include "sim/exec/block.h"
#include "sim/exec/grid.h"
#include "sim/exec/operation.h"
#include "sim/exec/windows.h"

namespace wg::sim {
namespace {

using ptx::Flag;

constexpr uint64_t bytes_of_release = 512;
constexpr uint64_t work_of_release = 100;

// Calls `use` with a key for each address, and the lanes that give it.
void for_each_address(const Access& access, auto use) {
  const uint64_t window = access.space == ptx::Space::shared ? shared_window : 0;
  for (Mask left = access.threads.lanes; left != 0;) {
    const uint64_t address = access.address(first_lane(left));
    Mask lanes = 0;
    for (; left != 0 && access.address(first_lane(left)) == address; left &= left - 1) lanes |= left & -left;
    use(window + address, lanes);
  }
}

// Shared memory keeps a thread's accesses in order, and much code relies on that for its flags and locks.
bool releases_without_fence(const Access& access) {
  const ptx::Form& form = access.threads.instruction->form;
  return access.space == ptx::Space::shared && count_lanes(access.threads.lanes) == 1 &&
         (access.kind == AccessKind::store || form.has(Flag::exch));
}

}  // namespace

void Signals::start() {
  budget_.release(bytes_of_release * in_block_.size());
  if (!in_block_.empty()) in_block_.clear();
  fenced_for_block_ = fenced_for_grid_ = {};
  fenced_warps_ = 0;
  mbarriers_.clear();
  commits_.clear();
}

void Signals::fence(const Threads& threads) {
  if (threads.instruction->form.has(Flag::acquire)) return;
  const VectorClock clock = order_.clock_of(threads.warp, threads.lanes);
  const bool are_alike = fenced_for_block_.is_same_as(fenced_for_grid_);
  fenced_for_block_.join(clock);
  fenced_warps_ |= lane_bit(threads.warp);
  if (is_block_scoped(*threads.instruction)) return;
  if (are_alike) fenced_for_grid_ = fenced_for_block_;
  if (!are_alike) fenced_for_grid_.join(clock);
}

void Signals::release_at(Releases& releases, uint64_t key, const VectorClock& clock) {
  if (clock.is_empty()) return;
  budget_.spend(work_of_release);
  VectorClock& released = releases[key];
  if (released.is_empty()) budget_.hold(bytes_of_release);
  released.join(clock);
}

// Its counter would pass on a block's next arrival to those that have yet to leave, and hide the races in between.
bool Signals::arrive_at_grid_barrier(const Access& access) {
  const Grid& grid = access.operation->warp().block->grid;
  const uint64_t address = access.address(first_lane(access.threads.lanes));
  if (!grid.config.cooperative || access.space != ptx::Space::global || address - grid.workspace >= line_bytes)
    return false;
  grid_.at_barrier.join(order_.clock_of(access.threads.warp, access.threads.lanes));
  if (++grid_.barrier_arrivals % volume_of(grid.config.grid) == 0)
    release_at(grid_.releases, address, grid_.at_barrier);
  return true;
}

void Signals::release(const Access& access, Signals& home) {
  if (arrive_at_grid_barrier(access)) return;
  const PtxSite& site = *access.threads.instruction;
  const bool is_release =
      site.form.has(Flag::release) || site.form.has(Flag::acq_rel) || releases_without_fence(access);
  if (!is_release && fenced_for_block_.is_empty()) return;
  const bool reaches_grid = access.space == ptx::Space::global && !is_block_scoped(site);
  for_each_address(access, [&](uint64_t key, Mask lanes) {
    if (reaches_grid) release_at(grid_.releases, key, fenced_for_grid_);
    if (!reaches_grid || !fenced_for_block_.is_same_as(fenced_for_grid_))
      release_at(home.in_block_, key, fenced_for_block_);
    if (is_release)
      release_at(reaches_grid ? grid_.releases : home.in_block_, key, order_.clock_of(access.threads.warp, lanes));
  });
}

// PTX wants a fence after the read too. NVIDIA's own samples leave it out, so it is taken as given.
void Signals::acquire(const Access& access, const Signals& home) {
  for (const Releases* releases : {&std::as_const(grid_.releases), &home.in_block_}) {
    if (releases->empty()) continue;
    for_each_address(access, [&](uint64_t key, Mask lanes) {
      const auto released = releases->find(key);
      if (released != releases->end()) order_.acquire(access.threads.warp, lanes, released->second);
    });
  }
}

std::optional<Signals::Initialisation> Signals::use_mbarrier(const Threads& threads, MbarrierAction action,
                                                             Signals& home, uint32_t address, bool completed) {
  using enum MbarrierAction;
  MbarrierState& barrier = home.mbarriers_[address];
  const auto [site, block, warp, lanes] = threads;
  if (action == init) {
    barrier = {Initialisation{threads, {order_.block(), now_, agent_of(warp)}}};
    return std::nullopt;
  }
  std::optional<Initialisation> missed;
  if (const auto& done = barrier.initialisation;
      done && (order_.before_warp(done->stamp, warp) & done->thread.lanes) == 0) {
    for (const uint32_t lane : Lanes(lanes)) {
      if ((order_.before_lane(done->stamp, agent_of(warp), lane) & done->thread.lanes) == 0) missed = done;
    }
  }
  if (action >= test_state) {
    if (completed) order_.acquire(warp, lanes, barrier.completed);
    return missed;
  }
  if (action == track_copies) {
    barrier.arrivals.join(order_.clock_of_copies(agent_of(warp, Engine::async_copy), lanes, now_));
  } else if (action == complete_tx && site->form.opcode == ptx::Opcode::cp) {
    barrier.arrivals.join(order_.clock_of_copies(agent_of(warp, Engine::bulk_to_shared), lanes, now_));
  } else if (action != expect_tx) {
    barrier.arrivals.join(order_.clock_of(warp, lanes));
  }
  if (completed) barrier.completed = barrier.arrivals;
  return missed;
}

void Signals::commit_copies(const Threads& threads, Engine engine) {
  // A loop may await its copies through an mbarrier. No wait leaves this many pending.
  constexpr size_t most_commits = 1024;
  std::deque<Commit>& commits = commits_[{threads.warp, engine}];
  if (commits.size() == most_commits) commits.pop_front();
  commits.push_back({threads.lanes, now_});
}

void Signals::wait_for_copies(const Threads& threads, Engine engine, uint32_t groups_left_pending) {
  std::deque<Commit>& commits = commits_[{threads.warp, engine}];
  PerLane<uint32_t> newer{};
  Mask left = threads.lanes;
  for (auto commit = commits.rbegin(); commit != commits.rend(); ++commit) {
    Mask done = 0;
    for (const uint32_t lane : Lanes(commit->lanes & left))
      done |= newer[lane]++ == groups_left_pending ? lane_bit(lane) : 0;
    order_.await_copies(agent_of(threads.warp, engine), done, commit->time);
    left &= ~done;
    commit->lanes &= left | ~threads.lanes;
  }
  std::erase_if(commits, [](const Commit& commit) { return commit.lanes == 0; });
}

}  // namespace wg::sim
