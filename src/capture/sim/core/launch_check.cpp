#include "capture/sim/core/launch_check.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "gpu/launch_limits.h"

namespace wg::capture {
namespace {

using gpu::LaunchLimit;

struct Violation : gpu::ExceededLimit {
  cudaError_t error;
};

record::Shape shape_of(dim3 size) { return {size.x, size.y, size.z}; }

std::optional<Violation> shape_violation(const LaunchRequest& request) {
  const auto exceeded = gpu::exceeded_shape_limit(shape_of(request.grid), shape_of(request.block));
  if (!exceeded) return std::nullopt;
  return {{*exceeded, cudaErrorInvalidConfiguration}};
}

std::optional<Violation> resource_violation(const LaunchRequest& request, const Function& function,
                                            const gpu::Gpu& gpu) {
  const uint64_t threads = gpu::volume_of(shape_of(request.block));
  const uint64_t dynamic = request.dynamic_shared_bytes;
  const uint64_t shared = std::max(dynamic, dynamic + function.resources.shared_bytes);
  const sim::Kernel& kernel = function.kernel;
  if (kernel.max_threads != 0 && threads > kernel.max_threads) {
    return {{{LaunchLimit::launch_bounds, threads, kernel.max_threads}, cudaErrorInvalidValue}};
  }
  if (const record::Shape& required = kernel.required_block; required[0] != 0 && required != shape_of(request.block)) {
    return {{{LaunchLimit::launch_bounds, threads, gpu::volume_of(required)}, cudaErrorInvalidValue}};
  }
  if (shared > gpu.max_shared_memory_per_block_optin) {
    return {{{LaunchLimit::shared_memory, shared, gpu.max_shared_memory_per_block_optin}, cudaErrorInvalidValue}};
  }
  if (dynamic > function.max_dynamic_shared_bytes) {
    return {{{LaunchLimit::dynamic_shared_memory, dynamic, function.max_dynamic_shared_bytes}, cudaErrorInvalidValue}};
  }
  const uint64_t resident = gpu.multiprocessor_count * resident_blocks_of(gpu, function.block_of(threads, dynamic));
  // A guess at the registers must not stop a launch.
  if (resident == 0 && function.resources_are_exact && threads > max_threads_of(function, gpu)) {
    const uint64_t allocated = gpu::registers_for_block(threads, function.resources.registers);
    return {{{LaunchLimit::registers, allocated, gpu::max_registers_per_block}, cudaErrorLaunchOutOfResources}};
  }
  if (request.cooperative && gpu::volume_of(shape_of(request.grid)) > resident) {
    return {{{LaunchLimit::cooperative_blocks, gpu::volume_of(shape_of(request.grid)), resident},
             cudaErrorCooperativeLaunchTooLarge}};
  }
  return std::nullopt;
}

std::optional<Violation> cluster_violation(const LaunchRequest& request, const Function& function,
                                           const gpu::Gpu& gpu) {
  const Violation wrong_shape{{LaunchLimit::cluster_shape}, cudaErrorInvalidClusterSize};
  const std::optional<record::Shape> cluster = cluster_of(request, function);
  if (!cluster) return function.kernel.cluster.is_explicit ? std::optional(wrong_shape) : std::nullopt;
  const uint64_t blocks =
      std::ranges::max(*cluster) > UINT16_MAX ? std::ranges::max(*cluster) : gpu::volume_of(*cluster);
  if (const uint32_t most = largest_cluster_of(function, gpu); blocks == 0 || blocks > most)
    return {{{LaunchLimit::cluster_blocks, blocks, most}, cudaErrorInvalidClusterSize}};
  if (gpu::volume_of(function.required_cluster) != 0 && *cluster != function.required_cluster) return wrong_shape;
  for (size_t axis = 0; axis < cluster->size() && !function.kernel.cluster.grid_counts_clusters; ++axis) {
    if (shape_of(request.grid)[axis] % (*cluster)[axis] != 0) return wrong_shape;
  }
  return std::nullopt;
}

std::optional<Violation> violation_of(const LaunchRequest& request, const Function& function, const gpu::Gpu& gpu) {
  auto violation = shape_violation(request);
  if (!violation) violation = resource_violation(request, function, gpu);
  return violation ? violation : cluster_violation(request, function, gpu);
}

void note_rejection(Session& session, std::string_view call, const LaunchRequest& request, std::string_view kernel,
                    const Violation& violation) {
  session.note(evidence::LaunchRejected{kernel, call, violation.error, shape_of(request.grid), shape_of(request.block),
                                        request.dynamic_shared_bytes, violation.limit, violation.asked,
                                        violation.allowed});
}

void count_rejection(Session& session) {
  session.writer.count(record::Tally::launches_attempted);
  session.writer.count(record::Tally::launches_rejected);
}

std::vector<std::byte> packed_arguments(const sim::Kernel& kernel, void** extra) {
  enum Key : uintptr_t { end, buffer_pointer, buffer_size };
  const std::byte* buffer = nullptr;
  size_t size = 0;
  for (; address_of(extra[0]) != end; extra += 2) {
    require(address_of(extra[0]) <= buffer_size && extra[1] != nullptr);
    if (address_of(extra[0]) == buffer_pointer) buffer = static_cast<const std::byte*>(extra[1]);
    if (address_of(extra[0]) == buffer_size) size = *static_cast<const size_t*>(extra[1]);
  }
  require(kernel.parameter_bytes == 0 || (buffer != nullptr && size >= kernel.parameter_bytes));
  return {buffer, buffer + kernel.parameter_bytes};
}

std::vector<std::byte> parameters_of(const sim::Kernel& kernel, const LaunchRequest& request) {
  if (request.extra != nullptr && request.arguments == nullptr) return packed_arguments(kernel, request.extra);
  std::vector<std::byte> parameters(kernel.parameter_bytes);
  void** argument = request.arguments;
  for (const sim::Parameter& parameter : kernel.parameters) {
    require(argument != nullptr && *argument != nullptr);
    std::memcpy(parameters.data() + parameter.offset, *argument++, parameter.size);
  }
  return parameters;
}

KernelCommand command_of(const LaunchRequest& request, const std::shared_ptr<const Function>& function,
                         const gpu::Gpu& gpu, std::vector<std::byte> parameters) {
  const uint32_t resident = resident_blocks_of(
      gpu, function->block_of(gpu::volume_of(shape_of(request.block)), request.dynamic_shared_bytes));
  const std::optional<record::Shape> cluster = cluster_of(request, *function);
  record::Shape grid = shape_of(request.grid);
  for (size_t axis = 0; axis < grid.size() && cluster && function->kernel.cluster.grid_counts_clusters; ++axis)
    grid[axis] *= (*cluster)[axis];
  return {function,
          request.function,
          grid,
          shape_of(request.block),
          static_cast<uint32_t>(request.dynamic_shared_bytes),
          std::max(1U, resident),
          request.cooperative,
          std::move(parameters),
          cluster};
}

KernelCommand command_for(Call& call, const LaunchRequest& request, cudaStream_t stream) {
  const std::shared_ptr<const Function> function = call.context().modules.function(request.function);
  auto violation = violation_of(request, *function, call.gpu());
  const bool is_own_stream = &call.context_of(stream) == &call.context();
  if (!violation && !is_own_stream) violation = {{}, cudaErrorInvalidResourceHandle};
  if (!violation) return command_of(request, function, call.gpu(), parameters_of(function->kernel, request));
  note_rejection(call.session, call.name, request, function->kernel.name, *violation);
  throw ApiError{violation->error};
}

}  // namespace

KernelCommand checked_launch(Call& call, const LaunchRequest& request, cudaStream_t stream) {
  try {
    return command_for(call, request, stream);
  } catch (const ApiError&) {
    count_rejection(call.session);
    throw;
  }
}

std::optional<KernelCommand> checked_child(DeviceState& device, const KernelCommand& parent, sim::ChildLaunch child) {
  const auto dim3_of = [](const record::Shape& shape) { return dim3(shape[0], shape[1], shape[2]); };
  const LaunchRequest request{nullptr, dim3_of(child.grid), dim3_of(child.block), nullptr, child.dynamic_shared_bytes};
  const std::shared_ptr<const Function> function(parent.function, &parent.function->sibling(*child.kernel));
  const auto violation = violation_of(request, *function, device.gpu);
  if (!violation) return command_of(request, function, device.gpu, std::move(child.parameters));
  note_rejection(device.session, "cudaLaunchDevice", request, function->kernel.name, *violation);
  count_rejection(device.session);
  return std::nullopt;
}

std::optional<record::Shape> cluster_of(const LaunchRequest& request, const Function& function) {
  if (request.cluster || gpu::volume_of(function.required_cluster) == 0) return request.cluster;
  return function.required_cluster;
}

uint32_t largest_cluster_of(const Function& function, const gpu::Gpu& gpu) {
  if (gpu.architecture() < gpu::hopper) return 1;
  const uint32_t most = function.allows_large_clusters ? gpu::max_cluster_size : gpu::portable_cluster_size;
  return function.kernel.cluster.most_blocks == 0 ? most : std::min(most, function.kernel.cluster.most_blocks);
}

uint32_t max_threads_of(const Function& function, const gpu::Gpu& gpu) {
  uint32_t threads = gpu::max_threads_per_block;
  while (threads > 0 && resident_blocks_of(gpu, {threads, function.resources.registers}) == 0)
    threads -= gpu::warp_size;
  return function.kernel.max_threads == 0 ? threads : std::min(threads, function.kernel.max_threads);
}

uint32_t resident_blocks_of(const gpu::Gpu& gpu, const gpu::BlockResources& block) {
  const auto occupancy = gpu::theoretical_occupancy(gpu, block);
  return occupancy ? occupancy->blocks : 0;
}

}  // namespace wg::capture
