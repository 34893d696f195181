#include "sim/exec/worker.h"

#include <algorithm>
#include <new>
#include <thread>
#include <utility>

#include "sim/exec/float_modes.h"
#include "sim/native/native_code.h"

namespace wg::sim {

Worker::Worker(Grid& shared)
    : grid(shared),
      sums(grid.program, grid.config),
      access_caches(grid.program.spare_caches->take(grid.program.accesses.size())) {
  sums.before_plain_use = [this](const Allocation& allocation) { deferred_sums.rule_out(allocation); };
}

Worker::~Worker() { grid.program.spare_caches->keep(std::move(access_caches)); }

void Worker::run(const std::function<void()>& checkpoint) {
  const DefaultFloatModes modes;
  alignas(64) std::array<std::byte, Warp::scratch_bytes> own_scratch;
  scratch = own_scratch.data();
  checkpoint_ = &checkpoint;
  claimed_ = claimed_end_ = 0;
  set_advancing(true);
  try {
    while (running_ > 0 || start_cluster()) {
      if (advance_all()) {
        set_advancing(true);
      } else if (grid.faulted) {
        break;
      } else {
        wait_for_others();
      }
    }
    deferred_sums.apply();
    report_blocks();
    if (!grid.counted) {
      if (turns_to_review_ != turns_between_reviews_) review_code(clusters_[0]->first_block().first_warp());
      settle();
    }
    // Others may go on for long.
    if (grid.interims_wanted > 0) share_sums();
  } catch (const std::bad_alloc&) {
    record(0, {FaultKind::unsupported, "the host has too little memory to simulate this launch"});
  }
  set_advancing(false);
  scratch = nullptr;
}

void Worker::begin_repeat(bool has_other_inputs) {
  unroller.begin_repeat(has_other_inputs, std::exchange(blocks_finished, 0));
  blocks_reported_ = interims_answered_ = interims_answered_in_part_ = 0;
  interim.reset();
  for (const auto& cluster : std::span(clusters_).first(has_other_inputs ? clusters_.size() : 0)) {
    for (const auto& block : cluster->blocks()) block->run_prologue();
  }
}

size_t Worker::bytes() const {
  size_t sum = sizeof *this + access_caches.bytes() + unroller.bytes() + deferred_sums.bytes() +
               sums.segments().size() * sizeof(SegmentSums) + sums.accesses().size() * sizeof(AccessSums);
  for (const auto& cluster : clusters_) sum += cluster->size() * cluster->first_block().bytes();
  return sum;
}

bool Worker::start_cluster() {
  answer_interim(interims_answered_);
  if (blocks_finished - blocks_reported_ >= blocks_per_report_) report_blocks();
  if (claimed_ == claimed_end_) {
    claimed_ = grid.next_block.fetch_add(grid.blocks_per_claim);
    claimed_end_ = claimed_ + grid.blocks_per_claim;
  }
  if (claimed_ >= grid.end_block) return false;
  if (running_ == clusters_.size()) clusters_.push_back(std::make_unique<Cluster>(*this));
  Cluster& cluster = *clusters_[running_++];
  const uint64_t position = cluster.size() == 1 ? claimed_ : claimed_ / cluster.size();
  if (!grid.counted) sums.begin_block();
  cluster.start(grid.sampling ? grid.sampling->block_at(position) : position);
  claimed_ += cluster.size();
  return true;
}

void Worker::report_blocks() {
  if (blocks_reported_ == blocks_finished) return;
  grid.blocks_done += blocks_finished - std::exchange(blocks_reported_, blocks_finished);
  if (grid.blocks_per_claim == 1) return pass_checkpoint();
  // Small blocks are reported many at a time, and those that take long one by one.
  const auto now = std::chrono::steady_clock::now();
  const bool is_slow = now - std::exchange(last_report_, now) > std::chrono::milliseconds(5);
  blocks_per_report_ = is_slow ? 1 : std::min<uint64_t>(2 * blocks_per_report_, grid.blocks_per_claim);
  pass_checkpoint();
}

void Worker::answer_interim(uint64_t& answered) {
  const uint64_t wanted = grid.interims_wanted.load(std::memory_order_relaxed);
  if (std::exchange(answered, wanted) != wanted) share_sums();
}

void Worker::review_code(const Warp& example) {
  constexpr uint32_t most_turns = 4096;
  turns_to_review_ = turns_between_reviews_ = std::min(2 * turns_between_reviews_, most_turns);
  if (grid.program.native_code) grid.program.native_code->review(sums, reviewed_, example, grid.config.jit);
}

void Worker::settle() {
  access_caches.settle(sums);
  unroller.settle(sums);
  sums.caches().settle();
}

void Worker::share_sums() {
  settle();
  const std::lock_guard lock(grid.callbacks);
  interim
      .emplace(
          InterimSums{LaunchSums(grid.program, grid.config), blocks_finished, running_ * grid.config.cluster.size()})
      .sums.merge(sums);
}

// True if the cluster has finished, false if it stalled.
bool Worker::advance(Cluster& cluster) {
  for (;;) {
    const Block::State state = cluster.run();
    if (state == Block::State::finished) return true;
    if (blocks_finished == 0) answer_interim(interims_answered_in_part_);
    pass_checkpoint();
    if (state == Block::State::stalled || grid.faulted) return false;
  }
}

bool Worker::advance_all() {
  const size_t before = running_;
  for (size_t i = 0; i < running_;) {
    Cluster& cluster = *clusters_[i];
    try {
      if (!advance(cluster)) {
        ++i;
        continue;
      }
    } catch (Fault& raised) {
      record(cluster.number * cluster.size(), std::move(raised));
      running_ = 0;
      return false;
    }
    cluster.end();
    if (!grid.counted) sums.end_block();
    blocks_finished += cluster.size();
    if (grid.config.cooperative) grid.has_finished_block = true;
    std::swap(clusters_[i], clusters_[--running_]);
  }
  return running_ < before;
}

// When no worker advances, the blocks must be waiting for later ones, which a GPU would hold at the same time.
void Worker::wait_for_others() {
  set_advancing(false);
  if (grid.workers_advancing == 0) {
    const size_t before = running_,
                 wanted = std::min<size_t>(2 * running_, grid.config.resident_blocks / grid.config.cluster.size());
    while (running_ < wanted && start_cluster()) continue;
    if (running_ > before) return set_advancing(true);
  }
  std::this_thread::yield();
}

void Worker::set_advancing(bool advancing) {
  if (std::exchange(advancing_, advancing) != advancing) grid.workers_advancing += advancing ? 1 : -1;
}

void Worker::record(uint64_t block_number, Fault raised) {
  fault = {block_number, std::move(raised)};
  for (uint64_t end = grid.end_block; block_number < end && !grid.sampling;) {
    if (grid.end_block.compare_exchange_weak(end, block_number)) break;
  }
  grid.faulted = true;
}

const Texture* Worker::find_texture(uint64_t handle) {
  std::shared_ptr<const Texture>& texture = textures[handle];
  if (!texture && grid.config.textures) texture = grid.config.textures->find(handle);
  return texture.get();
}

}  // namespace wg::sim
