#include "capture/sim/reuse/launch_cache.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "capture/sim/reuse/program_pause.h"

namespace wg::capture {
namespace {

constexpr size_t most_keys = 1 << 14;
constexpr size_t most_recordings_of_a_key = 1024;
constexpr size_t untried_recordings = 8;
// A loop has usually settled by then.
constexpr uint64_t misses_to_settle = 4;
// At first. A launch that never repeats earns less and less.
constexpr uint64_t executions_to_earn_one = 16;
constexpr uint64_t bytes_hashed_per_ns = 16;
// Recording a kernel that streams through memory takes longer than executing it, so a large one must wait for its
// trial.
constexpr uint64_t executions_to_earn_trial = 8;
constexpr int64_t cost_of_cheap_trial = 8 << 20;

// A written chunk is hashed twice, and copied into new pages.
int64_t cost_of_recording(std::span<const sim::AllocationUse> uses) {
  uint64_t bytes = 0;
  for (const sim::AllocationUse& use : uses) {
    const uint64_t touched = std::min(use.allocation.size, use.chunks.size() * sim::chunk_bytes);
    bytes += use.bytes_written > 0 ? 6 * touched : touched;
  }
  return static_cast<int64_t>(bytes);
}

bool any_allocation(std::span<const sim::AllocationUse> uses, auto test) {
  return std::ranges::any_of(uses, test, &sim::AllocationUse::allocation);
}

// A loop that starts over needs the earliest recordings, and one that settles the latest. Those between are evicted, so
// that a launch which never repeats keeps few.
void evict_recordings(std::list<Recording>& recordings) {
  const size_t replayed = std::ranges::count(recordings, true, &Recording::has_been_replayed);
  if (recordings.size() > 2 * replayed + untried_recordings) {
    auto untried = recordings.begin();
    for (int kept = 0; untried->has_been_replayed || kept++ < 2;) ++untried;
    recordings.erase(untried);
  }
  if (recordings.size() > most_recordings_of_a_key) recordings.pop_back();
}

}  // namespace

LaunchCache::Visit::Visit(LaunchCache& cache, std::string key, size_t shape_bytes)
    : cache_(cache), turn_(cache.turns_), lease_(cache.memory_), view_(cache.memory_, cache.digests_) {
  if (!turn_.is_alone()) return;
  cache_.digests_.sweep();
  if (!key.empty()) entry_ = cache_.entry_for(std::move(key), shape_bytes);
}

std::optional<Outcome> LaunchCache::Visit::replay(bool needs_metrics) {
  if (entry_ == nullptr || !cache_.records_ || entry_->executions == 0) return std::nullopt;
  Entry& entry = *entry_;
  // One that settles late is tried again whenever its misses have doubled, whatever its allowance.
  const uint64_t misses = entry.misses_in_a_row;
  entry.is_due_for_trial |= misses < misses_to_settle || std::has_single_bit(misses);
  const int64_t cost = cost_of_recording(entry.memory);
  // One that is being fed new data is not settling.
  const bool is_on_trial = entry.is_due_for_trial && cost <= entry.trial_allowance + cost_of_cheap_trial &&
                           (misses >= misses_to_settle || sample_of_input() == entry.input_sample);
  if (is_on_trial) {
    entry.is_due_for_trial = false;
    entry.trial_allowance = std::max<int64_t>(entry.trial_allowance - cost, 0);
    entry.last_trial = entry.executions;
  }
  const bool is_free = entry.executions - entry.last_trial < misses_to_settle;
  if (!is_free && entry.allowance < 0) return std::nullopt;
  const bool will_record = is_on_trial || entry.allowance >= cost;
  if (any_allocation(entry.memory, is_host_visible) && (will_record || !entry.recordings.empty())) {
    constexpr uint64_t longest_wait_ns = 2'000'000;
    pause_ = pause_program(std::chrono::nanoseconds(std::min(longest_wait_ns, entry.cost / bytes_hashed_per_ns / 4)));
  }
  for (auto recording = entry.recordings.begin(); recording != entry.recordings.end(); ++recording) {
    const Outcome& outcome = recording->outcome;
    const bool has_textures = std::ranges::all_of(
        outcome.textures, [&](uint64_t handle) { return cache_.textures_.find(handle) != nullptr; });
    if ((needs_metrics && !outcome.metrics) || !has_textures || !recording->replay(view_, pause_.owns_lock())) continue;
    recording->has_been_replayed = true;
    entry.misses_in_a_row = 0;
    entry.recordings.splice(entry.recordings.begin(), entry.recordings, recording);
    entry.allowance = std::clamp<int64_t>(entry.allowance + entry.cost, 0, INT64_MAX / 2);
    pause_ = {};
    return outcome;
  }
  if (!is_free) entry.allowance -= static_cast<int64_t>(view_.bytes_hashed);
  if (will_record) prepare_to_record();
  if (is_prepared_ && !is_on_trial) entry.allowance -= cost;
  if (!is_prepared_) pause_ = {};
  return std::nullopt;
}

std::optional<sim::Allocation> LaunchCache::Visit::still_allocated(const sim::AllocationUse& use) const {
  std::optional<sim::Allocation> now = cache_.memory_.find(use.allocation.address);
  if (now && (now->address != use.allocation.address || now->size != use.allocation.size)) now.reset();
  return now;
}

// Of what the last execution only read: a chunk of each allocation, as it is now.
Digest LaunchCache::Visit::sample_of_input() {
  if (cost_of_recording(entry_->memory) <= cost_of_cheap_trial) return 0;
  Digest sample = 0;
  for (const sim::AllocationUse& use : entry_->memory) {
    const auto allocation = use.bytes_written > 0 || use.chunks.empty() ? std::nullopt : still_allocated(use);
    if (allocation && !is_host_visible(*allocation) && !allocation->may_be_aliased())
      sample += view_.current(*allocation, view_.digests_of(*allocation), use.chunks.front().index);
  }
  return sample;
}

// The launch most likely writes where it did last time.
void LaunchCache::Visit::prepare_to_record() {
  if (any_allocation(entry_->memory, &sim::Allocation::may_be_aliased)) return;
  if (any_allocation(entry_->memory, is_host_visible) && !pause_.owns_lock()) return;
  is_prepared_ = true;
  for (const sim::AllocationUse& use : entry_->memory) {
    const auto allocation = use.bytes_written == 0 ? std::nullopt : still_allocated(use);
    if (!allocation) continue;
    const std::span<Digest> digests = view_.digests_of(*allocation);
    for (const sim::ChunkUse& chunk : use.chunks) {
      if (chunk.is_written) view_.current(*allocation, digests, chunk.index);
    }
  }
}

std::shared_ptr<const sim::CacheRates> LaunchCache::Visit::cache_rates() const {
  return entry_ == nullptr ? nullptr : entry_->cache_rates;
}

void LaunchCache::Visit::begin_execution() {
  if (entry_ != nullptr) began_ = std::chrono::steady_clock::now();
  turn_.begin_execution();
}

bool LaunchCache::Visit::has_paused_too_long() const {
  return pause_.owns_lock() &&
         std::chrono::steady_clock::now() - began_ > 4 * entry_->real_time + std::chrono::milliseconds(250);
}

void LaunchCache::Visit::let_others_run() {
  // It may be new, and finish will not see it.
  if (entry_ != nullptr) cache_.account_for(*entry_);
  entry_ = nullptr;
  pause_ = {};
  turn_.share();
}

void LaunchCache::Visit::finish(Execution execution) {
  turn_.end_execution();
  if (entry_ == nullptr) return cache_.digests_.forget_written(execution.memory);
  Entry& entry = *entry_;
  entry.cost = execution.cost;
  entry.real_time = std::chrono::steady_clock::now() - began_;
  entry.allowance += static_cast<int64_t>(execution.cost / (executions_to_earn_one + entry.misses_in_a_row++ / 2));
  entry.trial_allowance +=
      static_cast<int64_t>(entry.real_time.count() * bytes_hashed_per_ns / executions_to_earn_trial);
  record(execution);
  pause_ = {};
  ++entry.executions;
  entry.memory.assign(execution.memory.begin(), execution.memory.end());
  entry.input_sample = sample_of_input();
  entry.cache_rates = execution.cache_rates;
  cache_.account_for(entry);
}

void LaunchCache::Visit::record(Execution& execution) try {
  Entry& entry = *entry_;
  const bool is_first = entry.executions == 0;
  const int64_t cost = cost_of_recording(execution.memory);
  // Nothing is saved of a launch that may never come again, so it must have left memory as its repeat would.
  const bool is_wanted = is_first
                             ? cost / 2 <= entry.allowance &&
                                   std::ranges::none_of(execution.memory, &sim::AllocationUse::reads_what_it_writes)
                             : is_prepared_;
  if (!cache_.records_ || !is_wanted || !execution.outcome || turn_.has_transfer_written(execution.memory) ||
      any_allocation(execution.memory, &sim::Allocation::may_be_aliased) ||
      (any_allocation(execution.memory, is_host_visible) && !pause_.owns_lock())) {
    return cache_.digests_.forget_written(execution.memory);
  }
  // Room is made first, so that the cap holds at every moment.
  uint64_t written = 0;
  for (const sim::AllocationUse& use : execution.memory) {
    written += std::min(use.allocation.size,
                        std::ranges::count(use.chunks, true, &sim::ChunkUse::is_written) * sim::chunk_bytes);
  }
  const uint64_t most_saved = is_first ? 0 : std::min(written, most_bytes - most_bytes / 8);
  cache_.make_room(most_saved);
  std::optional<Recording> recording = Recording::make(view_, execution.memory, most_saved);
  if (!recording) return;
  recording->outcome = std::move(*execution.outcome);
  entry.recordings.push_front(std::move(*recording));
  evict_recordings(entry.recordings);
} catch (const std::bad_alloc&) {
  cache_.digests_.forget_written(execution.memory);
}

// Null for most launches of a kernel whose arguments have long been new each time, such as the number of a step.
// Keeping those would take longer than running a small one.
LaunchCache::Entry* LaunchCache::entry_for(std::string key, size_t shape_bytes) {
  constexpr uint64_t new_keys_for_one_kept = 16;
  if (new_keys_in_a_row_.size() > most_keys) new_keys_in_a_row_.clear();
  uint64_t& new_keys = new_keys_in_a_row_[std::hash<std::string_view>()({key.data(), shape_bytes})];
  if (const auto known = by_key_.find(key); known != by_key_.end()) {
    new_keys = 0;
    entries_.splice(entries_.begin(), entries_, known->second);
  } else {
    if (++new_keys > most_keys && new_keys % new_keys_for_one_kept != 0) return nullptr;
    entries_.push_front({std::move(key)});
    by_key_.emplace(entries_.front().key, entries_.begin());
  }
  return &entries_.front();
}

void LaunchCache::account_for(Entry& entry) {
  bytes_ -= std::exchange(entry.bytes, 2 * sizeof entry + entry.key.size());
  for (const sim::AllocationUse& use : entry.memory)
    entry.bytes += sizeof use + use.chunks.size() * sizeof(sim::ChunkUse);
  for (const Recording& recording : entry.recordings) entry.bytes += recording.bytes();
  bytes_ += entry.bytes;
  make_room(0);
}

// The entry in use is the first, and loses only recordings.
void LaunchCache::make_room(uint64_t bytes) {
  while (entries_.size() > 1 && (bytes_ + bytes > most_bytes || entries_.size() > most_keys)) {
    bytes_ -= entries_.back().bytes;
    by_key_.erase(entries_.back().key);
    entries_.pop_back();
  }
  for (Entry& entry = entries_.front(); bytes_ + bytes > most_bytes && !entry.recordings.empty();
       entry.recordings.pop_back()) {
    entry.bytes -= entry.recordings.back().bytes();
    bytes_ -= entry.recordings.back().bytes();
  }
}

}  // namespace wg::capture
