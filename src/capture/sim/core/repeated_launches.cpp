#include "capture/sim/core/repeated_launches.h"

#include <algorithm>

#include "capture/sim/core/launch_keys.h"
#include "capture/sim/core/modules.h"

namespace wg::capture {
namespace {

constexpr size_t most_repeated_bytes = 32 << 20;
constexpr uint64_t most_instructions_of_brief = 2048;

}  // namespace

const std::string& RepeatedLaunches::key_of(const KernelCommand& command, bool needs_metrics) {
  key_.assign(1, static_cast<char>(needs_metrics));
  append_shape(key_, command);
  command.function->deciding->append_to(key_, command.parameters);
  return key_;
}

bool RepeatedLaunches::is_brief(const KernelCommand& command, bool needs_metrics) {
  if (!command.function->deciding) return false;
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(key_of(command, needs_metrics));
  if (found == entries_.end() || !found->second.launch) return false;
  const sim::RepeatedLaunch& earlier = *found->second.launch;
  return earlier.counted().instructions_executed <= most_instructions_of_brief &&
         std::ranges::all_of(earlier.counted().memory, &sim::Allocation::is_private, &sim::AllocationUse::allocation) &&
         earlier.still_holds();
}

RepeatedLaunches::Result RepeatedLaunches::launch(const KernelCommand& command, bool needs_metrics,
                                                  const sim::LaunchConfig& config) {
  const sim::Kernel& kernel = command.function->kernel;
  if (!command.function->deciding) return std::make_shared<const sim::LaunchResult>(sim::launch(kernel, config));
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(key_of(command, needs_metrics));
  std::unique_ptr<sim::RepeatedLaunch> earlier = found == entries_.end() ? nullptr : std::move(found->second.launch);
  lock.unlock();
  Result result;
  if (earlier && earlier->still_holds()) {
    result = earlier->run(config);
    if (result.get() != &earlier->counted()) return result;
  } else {
    result = std::make_shared<const sim::LaunchResult>(sim::launch(kernel, config));
    earlier = sim::RepeatedLaunch::after(kernel, config, result);
  }
  if (earlier) keep(command, needs_metrics, std::move(earlier));
  return result;
}

void RepeatedLaunches::keep(const KernelCommand& command, bool needs_metrics,
                            std::unique_ptr<sim::RepeatedLaunch> launch) {
  const size_t bytes = launch->bytes();
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[key_of(command, needs_metrics)];
  if (!entry.function) entry.function = command.function;
  entry.launch = std::move(launch);
  bytes_ += bytes - std::exchange(entry.bytes, bytes);
  if (bytes_ > most_repeated_bytes) make_room();
}

// Workers are quicker to make again than counts.
void RepeatedLaunches::make_room() {
  bytes_ = 0;
  for (auto& [key, entry] : entries_) {
    if (entry.launch) entry.launch->release_workers();
    bytes_ += entry.bytes = entry.launch ? entry.launch->bytes() : sizeof entry + key.size();
  }
  if (bytes_ <= most_repeated_bytes / 2) return;
  entries_.clear();
  bytes_ = 0;
}

void RepeatedLaunches::clear() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
  bytes_ = 0;
}

}  // namespace wg::capture
