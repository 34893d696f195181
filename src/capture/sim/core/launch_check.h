// Checks a launch against the limits of the GPU and of the kernel, as the driver does.
#pragma once

#include "capture/sim/core/call.h"

namespace wg::capture {

struct LaunchRequest {
  const void* function;
  dim3 grid;
  dim3 block;
  void** arguments;
  size_t dynamic_shared_bytes;
  bool cooperative = false;
  void** extra = nullptr;  // The driver API may give the arguments here, already packed.
  std::optional<record::Shape> cluster;
};

// A launch that is refused is counted, leaves evidence, and throws ApiError.
KernelCommand checked_launch(Call& call, const LaunchRequest& request, cudaStream_t stream = nullptr);

// The same for one that a kernel has made, from any thread. Nothing if it is refused.
std::optional<KernelCommand> checked_child(DeviceState& device, const KernelCommand& parent, sim::ChildLaunch child);

// That of the request, or else the kernel's own. Nothing if it runs without clusters.
std::optional<record::Shape> cluster_of(const LaunchRequest& request, const Function& function);
uint32_t largest_cluster_of(const Function& function, const gpu::Gpu& gpu);

// The largest block that the kernel's registers and launch bounds allow.
uint32_t max_threads_of(const Function& function, const gpu::Gpu& gpu);

// How many such blocks one multiprocessor holds.
uint32_t resident_blocks_of(const gpu::Gpu& gpu, const gpu::BlockResources& block);

}  // namespace wg::capture
