// The launches that later ones may repeat without being counted (sim/repeated_launch.h), within a limit of memory.
#pragma once

#include <mutex>
#include <unordered_map>

#include "capture/sim/core/commands.h"
#include "sim/repeated_launch.h"

namespace wg::capture {

// Thread-safe.
class RepeatedLaunches {
 public:
  using Result = std::shared_ptr<const sim::LaunchResult>;

  // Whether it repeats one that takes a few microseconds, and touches no memory that the host can see.
  bool is_brief(const KernelCommand& command, bool needs_metrics);

  // As sim::launch. The caller has a lease on the memory.
  Result launch(const KernelCommand& command, bool needs_metrics, const sim::LaunchConfig& config);

  // Each keeps its module loaded.
  void clear();

 private:
  struct Entry {
    std::shared_ptr<const Function> function;
    std::unique_ptr<sim::RepeatedLaunch> launch;  // Null while it runs.
    size_t bytes = 0;
  };

  // With the lock held.
  const std::string& key_of(const KernelCommand& command, bool needs_metrics);
  void keep(const KernelCommand& command, bool needs_metrics, std::unique_ptr<sim::RepeatedLaunch> launch);
  void make_room();

  std::mutex mutex_;  // Guards the rest.
  std::string key_;
  std::unordered_map<std::string, Entry> entries_;
  size_t bytes_ = 0;
};

}  // namespace wg::capture
