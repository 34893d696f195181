// A kernel's attributes and occupancy.
#include <cstring>

#include "capture/sim/api/entries.h"
#include "capture/sim/core/launch_check.h"

namespace wg::capture {
namespace {

Function& function_at(Call& call, const void* address) { return *call.context().modules.function(address); }

// The struct has only grown.
template <size_t struct_bytes>
void get_function_attributes(Call& call, cudaFuncAttributes* attributes, const void* address) {
  const Function& function = function_at(call, address);
  const gpu::Gpu& gpu = call.gpu();
  std::memset(&checked(attributes), 0, struct_bytes);
  attributes->sharedSizeBytes = function.resources.shared_bytes;
  attributes->localSizeBytes = function.resources.local_bytes;
  attributes->numRegs = function.resources.registers;
  attributes->maxThreadsPerBlock = max_threads_of(function, gpu);
  attributes->ptxVersion = function.ptx_architecture;
  attributes->binaryVersion = gpu.architecture();
  attributes->maxDynamicSharedSizeBytes = function.max_dynamic_shared_bytes;
  attributes->preferredShmemCarveout = function.preferred_carveout;
  if (struct_bytes <= offsetof(cudaFuncAttributes, clusterDimMustBeSet)) return;
  attributes->clusterDimMustBeSet = function.kernel.cluster.is_explicit;
  attributes->requiredClusterWidth = function.required_cluster[0];
  attributes->requiredClusterHeight = function.required_cluster[1];
  attributes->requiredClusterDepth = function.required_cluster[2];
  attributes->nonPortableClusterSizeAllowed = function.allows_large_clusters;
}

void set_function_attribute(Call& call, const void* address, cudaFuncAttribute attribute, int value) {
  Function& function = function_at(call, address);
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    const uint64_t most = call.gpu().max_shared_memory_per_block_optin;
    require(value >= 0 && static_cast<uint64_t>(value) + function.resources.shared_bytes <= most);
    function.max_dynamic_shared_bytes = value;
  } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    require(value >= -1 && value <= 100);
    function.preferred_carveout = value;
  } else if (attribute >= cudaFuncAttributeRequiredClusterWidth && attribute <= cudaFuncAttributeRequiredClusterDepth) {
    require(value >= 0);
    require(function.kernel.cluster.required[0] == 0, cudaErrorNotPermitted);
    function.required_cluster[attribute - cudaFuncAttributeRequiredClusterWidth] = value;
  } else if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) {
    function.allows_large_clusters = value != 0;
  } else {
    require(attribute == cudaFuncAttributeClusterSchedulingPolicyPreference);
  }
}

void get_function_attribute(Call& call, int* value, cudaFuncAttribute attribute, const void* address) {
  cudaFuncAttributes all;
  get_function_attributes<sizeof all>(call, &all, address);
  const auto by_number = std::to_array<int64_t>(
      {all.maxThreadsPerBlock, static_cast<int64_t>(all.sharedSizeBytes), 0, static_cast<int64_t>(all.localSizeBytes),
       all.numRegs, all.ptxVersion, all.binaryVersion, 0, all.maxDynamicSharedSizeBytes, all.preferredShmemCarveout,
       all.clusterDimMustBeSet, all.requiredClusterWidth, all.requiredClusterHeight, all.requiredClusterDepth,
       all.nonPortableClusterSizeAllowed});
  checked(value) = static_cast<size_t>(attribute) < by_number.size() ? static_cast<int>(by_number[attribute]) : 0;
}

void set_kernel_attribute(Call& call, cudaFuncAttribute attribute, int value, const void* address) {
  set_function_attribute(call, address, attribute, value);
}

void set_function_hint(Call& call, const void* address, int /*hint*/) { function_at(call, address); }

// PyCUDA sets it for the oldest launch calls, and then makes a newer one.
void set_block_shape(Call& call, const void* address, int /*x*/, int /*y*/, int /*z*/) { function_at(call, address); }

void get_function_name(Call& call, const char** name, const void* address) {
  checked(name) = function_at(call, address).kernel.name.c_str();
}

void get_parameter_info(Call& call, const void* address, size_t index, size_t* offset, size_t* size) {
  const auto& parameters = function_at(call, address).kernel.parameters;
  require(index < parameters.size());
  checked(offset) = parameters[index].offset;
  if (size != nullptr) *size = parameters[index].size;
}

void get_active_blocks(Call& call, int* blocks, const void* address, int threads, size_t dynamic_shared_bytes) {
  const Function& function = function_at(call, address);
  require(threads > 0);
  const gpu::BlockResources block = function.block_of(threads, dynamic_shared_bytes);
  const bool is_allowed = dynamic_shared_bytes <= function.max_dynamic_shared_bytes;
  checked(blocks) = is_allowed ? resident_blocks_of(call.gpu(), block) : 0;
}

void get_available_shared(Call& call, size_t* bytes, const void* address, int blocks, int threads) {
  const Function& function = function_at(call, address);
  const auto fits = [&](size_t dynamic) {
    return resident_blocks_of(call.gpu(), function.block_of(threads, dynamic)) >= static_cast<unsigned>(blocks);
  };
  require(blocks > 0 && threads > 0 && fits(0));
  size_t most = 0;
  for (size_t step = 1 << 20; step > 0; step /= 2) {
    if (most + step <= function.max_dynamic_shared_bytes && fits(most + step)) most += step;
  }
  checked(bytes) = most;
}

// The largest block among those that keep the most threads resident.
void suggest_block(Call& call, int* least_grid, int* best_block, const void* address, size_t (*shared_for)(int threads),
                   size_t dynamic_shared_bytes, int limit) {
  const int most = static_cast<int>(max_threads_of(function_at(call, address), call.gpu()));
  const int step = gpu::warp_size;
  checked(least_grid) = checked(best_block) = 0;
  int best_resident = 0;
  for (int threads = limit > 0 ? std::min(limit, most) : most; threads > 0; threads = (threads - 1) / step * step) {
    int blocks = 0;
    get_active_blocks(call, &blocks, address, threads,
                      shared_for == nullptr ? dynamic_shared_bytes : shared_for(threads));
    if (blocks * threads <= best_resident) continue;
    best_resident = blocks * threads;
    *best_block = threads;
    *least_grid = blocks * static_cast<int>(call.gpu().multiprocessor_count);
  }
}

}  // namespace

void add_function_entries(EntryTable& table) {
  table.add<get_function_attributes<56>, "cudaFuncGetAttributes">({.before = 12000});
  table.add<get_function_attributes<144>, "cudaFuncGetAttributes">({.since = 12000});
  table.add<set_function_attribute, "cudaFuncSetAttribute", "cudaKernelSetAttributeForDevice", "cuFuncSetAttribute">();
  table.add<set_function_hint, "cudaFuncSetCacheConfig", "cudaFuncSetSharedMemConfig", "cuFuncSetCacheConfig",
            "cuFuncSetSharedMemConfig", "cuFuncSetSharedSize", "cuKernelSetCacheConfig">();
  table.add<set_block_shape, "cuFuncSetBlockShape">();
  table.add<get_function_name, "cudaFuncGetName", "cuFuncGetName", "cuKernelGetName">();
  table.add<get_parameter_info, "cudaFuncGetParamInfo", "cuFuncGetParamInfo", "cuKernelGetParamInfo">();
  table.add<get_active_blocks, "cudaOccupancyMaxActiveBlocksPerMultiprocessor",
            "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", "cuOccupancyMaxActiveBlocksPerMultiprocessor",
            "cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags">();
  table.add<get_available_shared, "cudaOccupancyAvailableDynamicSMemPerBlock",
            "cuOccupancyAvailableDynamicSMemPerBlock">();
  table.add<get_function_attribute, "cuFuncGetAttribute", "cuKernelGetAttribute">();
  table.add<set_kernel_attribute, "cuKernelSetAttribute">();
  table.add<suggest_block, "cuOccupancyMaxPotentialBlockSize", "cuOccupancyMaxPotentialBlockSizeWithFlags">();
}

}  // namespace wg::capture
