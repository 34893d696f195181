#include "capture/gpu/counters/hazards.h"

#include <algorithm>
#include <cstring>

namespace wg::collector {
namespace {

bool is_collective(const std::string& kernel) {
  return kernel.find("nccl") != std::string::npos || kernel.find("nvshmem") != std::string::npos;
}

}  // namespace

void Hazards::observe(const KnownCall& call, const void* params) {
  const std::lock_guard lock(mutex_);
  if (!first_thread_) first_thread_ = std::this_thread::get_id();
  has_many_threads_ |= first_thread_ != std::this_thread::get_id();
  const auto pin = [&](const void* start, size_t bytes) {
    pinned_ends_[reinterpret_cast<uint64_t>(start)] = reinterpret_cast<uint64_t>(start) + bytes;
  };
  // Each pair of functions starts with the same parameters.
  switch (call.hook) {
    case Hook::enable_peer: process_wide_ = "peer"; break;
    case Hook::share_between_processes: process_wide_ = "ipc"; break;
    case Hook::map_host_memory: process_wide_ = "mapped-host"; break;
    case Hook::wait_for_host: process_wide_ = "host-signal"; break;
    case Hook::graphics_interop: uses_graphics_ = true; break;
    case Hook::allocate_managed: uses_managed_ = true; break;
    case Hook::allocate_host: {
      const auto& allocation = *static_cast<const cuMemAllocHost_v2_params*>(params);
      pin(*allocation.pp, allocation.bytesize);
      break;
    }
    case Hook::register_host: {
      const auto& registration = *static_cast<const cuMemHostRegister_v2_params*>(params);
      pin(registration.p, registration.bytesize);
      break;
    }
    case Hook::free_host:
      pinned_ends_.erase(reinterpret_cast<uint64_t>(static_cast<const cuMemFreeHost_params*>(params)->p));
      break;
    default: break;
  }
}

std::string_view Hazards::of(const LaunchCall& call, std::span<const std::string> kernels,
                             const DriverApi& driver) const {
  if (std::ranges::any_of(kernels, is_collective)) return "nccl";
  if (call.hook == Hook::launch_multi_device) return "peer";
  const std::lock_guard lock(mutex_);
  if (!process_wide_.empty() || pinned_ends_.empty()) return process_wide_;
  // All pinned memory is mapped, though most of it only serves copies. A kernel that is handed some does use it.
  const auto arguments = call.argument_bytes(driver);
  return std::ranges::any_of(arguments, [&](auto argument) { return points_to_host(argument); }) ? "mapped-host" : "";
}

bool Hazards::others_may_write_saved_memory() const {
  const std::lock_guard lock(mutex_);
  return (uses_managed_ || !pinned_ends_.empty()) && (has_many_threads_ || first_thread_ != std::this_thread::get_id());
}

bool Hazards::points_to_host(std::string_view argument) const {
  for (uint64_t word = 0; argument.size() >= sizeof word; argument.remove_prefix(sizeof word)) {
    std::memcpy(&word, argument.data(), sizeof word);
    const auto after = pinned_ends_.upper_bound(word);
    if (after != pinned_ends_.begin() && word < std::prev(after)->second) return true;
  }
  return false;
}

}  // namespace wg::collector
