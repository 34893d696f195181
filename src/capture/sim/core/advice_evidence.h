// Gathers what advice needs to know of a launch beyond its counts.
#pragma once

#include <memory>
#include <mutex>

#include "capture/sim/core/commands.h"
#include "sim/probe/probe.h"

namespace wg::capture {

struct LaunchEvidence {
  std::shared_ptr<const sim::AccessEvidence> accesses;  // Null before the launch has ended.
  std::vector<sim::Metric> totals;
};

// Thread-safe.
class AdviceEvidence {
 public:
  // After a launch that ran to its end.
  LaunchEvidence gather(const KernelCommand& command, const sim::LaunchConfig& config, const sim::LaunchResult& result);

 private:
  struct Probed {
    uint64_t instructions = 0;
    std::shared_ptr<const sim::AccessEvidence> evidence = std::make_shared<sim::AccessEvidence>();
  };

  std::shared_ptr<const sim::AccessEvidence> accesses_of(const KernelCommand& command, const sim::LaunchConfig& config,
                                                         const sim::LaunchResult& result);
  uint64_t bytes_from_last_launch(const sim::LaunchConfig& config, const sim::LaunchResult& result);

  std::mutex mutex_;                                              // Guards the rest.
  std::map<std::pair<uintptr_t, record::Shape>, Probed> probed_;  // By function and block.
  uint64_t last_launch_ = 0;
  std::vector<sim::AllocationUse> last_written_;
};

}  // namespace wg::capture
