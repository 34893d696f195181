// A dry run executes some or all of a launch's blocks only to be observed. It runs on the calling thread, writes to a
// private copy of memory, and prints and counts nothing. So it repeats exactly, and may stop anywhere.
#pragma once

#include <functional>

#include "sim/observer.h"

namespace wg::sim {

// What a dry run may use. Work is counted, not timed, in units of about a nanosecond.
class DryRunBudget {
 public:
  struct Limits {
    uint64_t work = UINT64_MAX;
    uint64_t work_for_more_blocks = UINT64_MAX;  // Past it, no block begins once a few have finished.
    uint64_t bytes = UINT64_MAX;
  };

  // Thrown through the executor and its observers, to end the run.
  struct Stop {};

  // `should_stop` is asked every few milliseconds of work, and may be empty.
  explicit DryRunBudget(Limits limits, std::function<bool()> should_stop = {})
      : limits_(limits), should_stop_(std::move(should_stop)) {}

  void spend(uint64_t work) {
    if ((spent_ += work) >= next_checkpoint_) checkpoint();
  }
  // For shadow memory. Touching it takes time too.
  void hold(uint64_t bytes) {
    if ((held_ += bytes) > limits_.bytes) throw Stop{};
    spend(bytes / 2);
  }
  void release(uint64_t bytes) { held_ -= bytes; }

  const Limits& limits() const { return limits_; }
  uint64_t spent() const { return spent_; }
  bool allows_more_blocks() const { return spent_ < limits_.work_for_more_blocks && held_ < limits_.bytes / 2; }

 private:
  void checkpoint();

  Limits limits_;
  std::function<bool()> should_stop_;
  uint64_t spent_ = 0;
  uint64_t next_checkpoint_ = 0;
  uint64_t held_ = 0;
};

struct DryRunResult {
  uint64_t blocks_begun = 0;
  uint64_t blocks_finished = 0;
};

// Consecutive blocks, which run as if no others did. Clusters run whole, and their blocks are counted one cluster after
// another.
struct GridPart {
  uint64_t begin = 0;
  uint64_t end = 0;
};

struct BlockSignature;

struct DryRunParts {
  std::function<GridPart()> next;       // Gives an empty one when there are no more.
  BlockSignature* signature = nullptr;  // If set, shared accesses are added to it, and not told to the observer.
};

// A fault, or a kernel that cannot be decoded, only ends it: the launch itself will tell.
DryRunResult dry_run(const Kernel& kernel, const LaunchConfig& config, Observer& observer, DryRunBudget& budget,
                     const DryRunParts& parts = {});

}  // namespace wg::sim
