#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <thread>

#include "capture/gpu/launch_call.h"

namespace wg::collector {

// Watches for what makes it unsafe to run a kernel alone or twice: it may wait for a peer or the host, or write to
// memory that replay does not put back.
class Hazards {
 public:
  // At the exit of a call that succeeded.
  void observe(const KnownCall& call, const void* params);

  // "nccl", "peer", "ipc", "mapped-host" or "host-signal"; empty if there is none.
  std::string_view of(const LaunchCall& call, std::span<const std::string> kernels, const DriverApi& driver) const;

  // Memory shared with a graphics API cannot be saved.
  bool uses_graphics() const { return uses_graphics_; }

  // A checkpoint puts pinned memory back too, which would undo what another thread, such as a data loader, has written.
  bool others_may_write_saved_memory() const;

 private:
  bool points_to_host(std::string_view argument) const;

  std::atomic<bool> uses_graphics_ = false;
  mutable std::mutex mutex_;
  std::string_view process_wide_;
  std::map<uint64_t, uint64_t> pinned_ends_;
  bool uses_managed_ = false;
  std::optional<std::thread::id> first_thread_;
  bool has_many_threads_ = false;
};

}  // namespace wg::collector
