#include "sim/exec/warp.h"

#include <algorithm>
#include <utility>

#include "sim/exec/block.h"

namespace wg::sim {

void Warp::set_constants(std::span<const Constant> constants) const {
  for (const Constant& constant : constants) {
    if (constant.bytes == sizeof(PerLane<uint64_t>)) {
      std::fill_n(row<uint64_t>(constant.slot), warp_size, constant.bits);
    } else {
      std::fill_n(row<uint32_t>(constant.slot), constant.bytes / sizeof(uint32_t), constant.bits);
    }
  }
}

void Warp::park(const Path& path) {
  for (Path& other : paths_) {
    if (other.op != path.op || other.depth != path.depth || other.wait != path.wait) continue;
    other.lanes |= path.lanes;
    other.partners |= path.partners;
    return;
  }
  paths_.push_back(path);
}

void Warp::send(Mask lanes, const Op* target, int depth_change) { park({target, lanes, depth_ + depth_change}); }

const Op* Warp::park_and_choose(const Op* target) {
  // The end of a plain `if`.
  if (paths_.size() == 1 && paths_[0].op == target && paths_[0].partners == 0) {
    active |= paths_[0].lanes;
    lanes_run_ |= active;
    partners = 0;
    jump_state_.rejoin = never();
    paths_.clear();
    return target;
  }
  send(active, target);
  return choose();
}

const Op* Warp::diverge(const Op* branch, Mask taken) {
  const Mask first = branch->taken < branch->next ? taken : active & ~taken;
  const Op* later = branch + std::max(branch->taken, branch->next);
  send(active & ~first, later);
  jump_state_.rejoin = std::min(jump_state_.rejoin, later);
  active = first;
  return jump(branch, std::min(branch->taken, branch->next));
}

const Op* Warp::exit() {
  alive &= ~active;
  if (alive != 0) return choose();
  block->retire(*this);
  return nullptr;
}

const Op* Warp::run_furthest_behind() {
  Path* best = nullptr;
  for (Path& path : paths_) {
    if (path.wait != Wait::none) continue;
    if (!best || path.depth > best->depth || (path.depth == best->depth && path.op < best->op)) best = &path;
  }
  if (!best) return nullptr;

  const Path chosen = std::exchange(*best, paths_.back());
  paths_.pop_back();
  active = chosen.lanes;
  partners = chosen.partners & ~active;
  depth_ = chosen.depth;
  lanes_run_ |= active;
  jump_state_.rejoin = never();
  for (const Path& path : paths_) {
    if (path.wait == Wait::none && path.depth == depth_) jump_state_.rejoin = std::min(jump_state_.rejoin, path.op);
  }
  return chosen.op;
}

const Op* Warp::choose() {
  if (const Op* op = run_furthest_behind()) return op;
  // The last resort lets a mask name lanes that wait at a barrier instead: undefined, but GPUs tend to let it pass.
  const bool woken = finish_warp_syncs(lanes_in_complete_syncs()) || wake(Wait::yielded, all_lanes) ||
                     finish_warp_syncs(lanes_waiting(Wait::at_warp_sync));
  return woken ? run_furthest_behind() : arrive_together();
}

Mask Warp::lanes_waiting(Wait wait) const {
  Mask lanes = 0;
  for (const Path& path : paths_) lanes |= path.wait == wait ? path.lanes : 0;
  return lanes;
}

bool Warp::wake(Wait wait, Mask lanes) {
  PerLane<Path> woken;
  size_t count = 0;
  for (Path& path : paths_) {
    if (path.wait != wait || (path.lanes & lanes) == 0) continue;
    woken[count++] = {.op = path.op, .lanes = path.lanes & lanes, .depth = path.depth};
    path.lanes &= ~lanes;
  }
  std::erase_if(paths_, [](const Path& path) { return path.lanes == 0; });
  for (size_t i = 0; i < count; ++i) {
    if (wait == Wait::at_warp_sync) woken[i].partners = lanes;
    park(woken[i]);
  }
  return count > 0;
}

const Op* Warp::repeat_after_poll(const Op* target) {
  // Seeing the same values twice is almost surely waiting; polls that differ may be honest work.
  if (jump_state_.poll_hash != 0)
    jump_state_.loop_budget -= max_loop_budget / (jump_state_.poll_hash == last_poll_hash_ ? 2 : 256);
  last_poll_hash_ = std::exchange(jump_state_.poll_hash, 0);
  if (jump_state_.loop_budget > 0) return go_to(target);

  send(active, target);
  wake(Wait::yielded, all_lanes);
  finish_warp_syncs(lanes_in_complete_syncs());
  if (const Mask starved = lanes_waiting(Wait::none) & ~lanes_run_) {
    for (Path& path : paths_) {
      if (path.wait == Wait::none && (path.lanes & starved) == 0) path.wait = Wait::yielded;
    }
  }
  jump_state_.loop_budget = max_loop_budget;
  lanes_run_ = 0;
  resume = run_furthest_behind();
  block->yield(*this, std::exchange(polls_, 0) != poll_block);
  return nullptr;
}

const Op* Warp::repeat_after_others(const Op* target) {
  resume = go_to(target);
  return block->lets_others_run(*this) ? nullptr : resume;
}

const Op* Warp::wait_at_warp_sync(const Op* after, const uint32_t* members, const PerLane<uint64_t>& offered) {
  for (const uint32_t lane : Lanes(active)) {
    members_[lane] = members[lane];
    offered_[lane] = offered[lane];
  }
  park({after, active, depth_, Wait::at_warp_sync});
  finish_warp_syncs(lanes_in_complete_syncs());
  return choose();
}

// The lanes whose partners all wait with the same mask.
Mask Warp::lanes_in_complete_syncs() const {
  Mask complete = 0;
  for (Mask left = lanes_waiting(Wait::at_warp_sync); left != 0;) {
    const Mask members = members_[first_lane(left)];
    Mask present = 0;
    for (const uint32_t lane : Lanes(left)) present |= members_[lane] == members ? lane_bit(lane) : 0;
    if ((members & alive & ~present) == 0) complete |= present;
    left &= ~present;
  }
  return complete;
}

bool Warp::finish_warp_syncs(Mask lanes) {
  for (const uint32_t lane : Lanes(lanes)) delivered[lane] = offered_[lane];
  return lanes != 0 && wake(Wait::at_warp_sync, lanes);
}

const Op* Warp::wait_at_barrier(const Op* after, BarrierUse use) {
  park({after, active, depth_, Wait::at_barrier, use});
  return choose();
}

// Every lane is at a barrier. Unless it is the same one, the warp never runs again and its block reports that.
const Op* Warp::arrive_together() {
  const BarrierUse use = paths_[0].barrier;
  if (std::ranges::any_of(paths_, [&](const Path& path) { return path.barrier.id != use.id; })) return nullptr;
  wake(Wait::at_barrier, all_lanes);
  resume = run_furthest_behind();
  block->arrive(*this, use);
  return nullptr;
}

}  // namespace wg::sim
