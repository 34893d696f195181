// Earlier launches by their code and arguments, with recordings of what they did.
//
// Hashing and saving take time, and most launches never repeat. So each kind of launch earns an allowance of bytes: a
// little by being executed, and all that an execution costs by being spared one. This decides only how often a launch
// is reused, never its result.
#pragma once

#include <chrono>
#include <list>
#include <unordered_map>

#include "capture/sim/core/runtime_mutex.h"
#include "capture/sim/reuse/recording.h"
#include "capture/sim/reuse/turns.h"
#include "sim/texture/texture.h"

namespace wg::capture {

class LaunchCache {
  struct Entry {
    std::string key;
    uint64_t executions = 0;
    uint64_t misses_in_a_row = 0;
    int64_t allowance = 0;
    bool is_due_for_trial = false;  // Which records it whatever its allowance.
    int64_t trial_allowance = 0;
    uint64_t last_trial = 0;  // How many executions there had been.
    uint64_t cost = 0;        // Of the last execution.
    std::chrono::nanoseconds real_time{};
    std::vector<sim::AllocationUse> memory;  // That it touched.
    Digest input_sample = 0;                 // Only if recording that would be costly.
    std::shared_ptr<const sim::CacheRates> cache_rates;
    std::list<Recording> recordings;  // The latest used first.
    uint64_t bytes = 0;
  };

 public:
  static constexpr uint64_t most_bytes = uint64_t{1} << 30;

  // The result of an execution.
  struct Execution {
    std::span<const sim::AllocationUse> memory;
    uint64_t cost;                   // In bytes that could be hashed in that time.
    std::optional<Outcome> outcome;  // None if it cannot be repeated.
    std::shared_ptr<const sim::CacheRates> cache_rates;
  };

  // One launch, from when it takes its turn. It is either replayed, or begun, executed and finished.
  class Visit {
   public:
    // An empty key is never reused. Its first `shape_bytes` are of all but the arguments.
    Visit(LaunchCache& cache, std::string key, size_t shape_bytes);

    // Gives memory the effects of an earlier launch, if one had the same inputs. Otherwise prepares to record this one.
    std::optional<Outcome> replay(bool needs_metrics);

    // Those of the last execution with this key.
    std::shared_ptr<const sim::CacheRates> cache_rates() const;

    void begin_execution();

    bool is_alone() const { return turn_.is_alone(); }
    bool pauses_program() const { return pause_.owns_lock(); }
    // Whether the program has been kept waiting for far longer than this launch took last time.
    bool has_paused_too_long() const;

    // For a launch that may be waiting for the program or for other work. It is not recorded if it lets them run.
    bool holds_others_up() const { return pause_.owns_lock() || turn_.holds_others_up(); }
    void let_others_run();

    void finish(Execution execution);

   private:
    std::optional<sim::Allocation> still_allocated(const sim::AllocationUse& use) const;
    Digest sample_of_input();
    void prepare_to_record();
    void record(Execution& execution);

    LaunchCache& cache_;
    Turns::Launch turn_;
    const sim::DeviceMemory::Lease lease_;
    MemoryView view_;
    Entry* entry_ = nullptr;  // Only while the launch is alone.
    std::unique_lock<RuntimeMutex> pause_;
    bool is_prepared_ = false;
    std::chrono::steady_clock::time_point began_;
  };

  LaunchCache(sim::DeviceMemory& memory, const sim::TextureTable& textures, Turns& turns, Digests& digests,
              bool records)
      : memory_(memory), textures_(textures), turns_(turns), digests_(digests), records_(records) {}

 private:
  Entry* entry_for(std::string key, size_t shape_bytes);
  void account_for(Entry& entry);
  void make_room(uint64_t bytes);

  sim::DeviceMemory& memory_;
  const sim::TextureTable& textures_;
  Turns& turns_;
  Digests& digests_;
  const bool records_;
  std::list<Entry> entries_;  // The latest used first.
  std::unordered_map<std::string_view, std::list<Entry>::iterator> by_key_;
  std::unordered_map<size_t, uint64_t> new_keys_in_a_row_;  // By the hash of their shape.
  uint64_t bytes_ = 0;
};

}  // namespace wg::capture
