// Decides when a Program gets native code, and for what. A kernel starts on its handlers, whose counts show which
// segments run, with which lanes, and how each access's addresses lie. It is translated, and perhaps again later, once
// the time that better code would have saved has reached the cost of making it.
#pragma once

#include <atomic>
#include <mutex>

#include "sim/count/launch_sums.h"
#include "sim/native/translate.h"
#include "sim/native/usage.h"

namespace wg::sim::native {

// Thread-safe.
class NativeCode {
 public:
  // It changes what the Program's Ops run.
  explicit NativeCode(Program& program);

  // `reported` is what the worker has told of its sums before, and is empty at first.
  void review(const LaunchSums& sums, Usage& reported, const Warp& example, Jit jit);

  // Each Op's own.
  std::span<const Handler> handlers() const { return handlers_; }

  std::atomic<bool> cannot_be_unrolled = false;  // As a launch has found.

 private:
  // Changes the plan to suit the usage, and gives how many runs of a handler that would have saved.
  uint64_t improve(CodePlan& plan, uint64_t fewest_runs) const;
  uint64_t cost_of(const CodePlan& plan) const;

  Program& program_;
  std::mutex mutex_;
  std::vector<Handler> handlers_;
  std::vector<std::pair<uint32_t, uint32_t>> placed_;  // The segment and the Op of each load and store.
  Usage usage_;                                        // Since the last translation.
  CodePlan plan_;
  CodePlan wanted_;
  uint32_t translations_ = 0;
  std::vector<std::unique_ptr<platform::Pages>> pages_;  // Another thread may still be in an old one.
};

}  // namespace wg::sim::native
