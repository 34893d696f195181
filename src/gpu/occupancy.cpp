#include "gpu/occupancy.h"

#include <cuda_occupancy.h>

#include <algorithm>

namespace wg::gpu {
namespace {

// The calculator works in int. Any amount past this fits no GPU, so clamping changes no answer.
constexpr uint64_t too_much = 1 << 24;

cudaOccDeviceProp properties_of(const Gpu& gpu) {
  cudaOccDeviceProp properties;
  properties.computeMajor = gpu.compute_capability_major;
  properties.computeMinor = gpu.compute_capability_minor;
  properties.maxThreadsPerBlock = max_threads_per_block;
  properties.maxThreadsPerMultiprocessor = gpu.max_warps_per_multiprocessor * warp_size;
  properties.regsPerBlock = max_registers_per_block;
  properties.regsPerMultiprocessor = gpu.max_registers_per_multiprocessor;
  properties.warpSize = warp_size;
  properties.sharedMemPerBlock = default_shared_memory_per_block;
  properties.sharedMemPerMultiprocessor = gpu.max_shared_memory_per_multiprocessor;
  properties.numSms = 1;
  properties.sharedMemPerBlockOptin = std::max(gpu.max_shared_memory_per_block_optin, properties.sharedMemPerBlock);
  properties.reservedSharedMemPerBlock = gpu.reserved_shared_memory_per_block;
  return properties;
}

std::optional<uint32_t> if_limited(int blocks) {
  if (blocks == INT_MAX) return std::nullopt;
  return blocks;
}

}  // namespace

std::optional<Occupancy> theoretical_occupancy(const Gpu& gpu, const BlockResources& block) {
  const cudaOccDeviceProp properties = properties_of(gpu);
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = max_threads_per_block;
  kernel.numRegs = std::min(block.registers_per_thread, 1024U);
  kernel.sharedSizeBytes = std::min(block.static_shared_bytes, too_much);
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = std::min(block.dynamic_shared_bytes, too_much);
  kernel.numBlockBarriers = 1;
  const uint32_t threads = std::min(block.threads, 2 * max_threads_per_block);
  const cudaOccDeviceState state;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &kernel, &state, threads,
                                              kernel.maxDynamicSharedSizeBytes) != CUDA_OCC_SUCCESS) {
    return std::nullopt;
  }
  const auto limit_blocks = static_cast<uint32_t>(
      gpu.max_blocks_per_multiprocessor == 0 ? result.blockLimitBlocks : gpu.max_blocks_per_multiprocessor);
  const uint32_t blocks = std::min<uint32_t>(
      limit_blocks, std::min({result.blockLimitRegs, result.blockLimitSharedMem, result.blockLimitWarps}));
  const uint32_t warps = blocks * ((threads + warp_size - 1) / warp_size);
  return Occupancy{
      .blocks = blocks,
      .warps = warps,
      .percent = 100.0 * warps / gpu.max_warps_per_multiprocessor,
      .limit_registers = if_limited(result.blockLimitRegs),
      .limit_shared_memory = if_limited(result.blockLimitSharedMem),
      .limit_warps = static_cast<uint32_t>(result.blockLimitWarps),
      .limit_blocks = limit_blocks,
      .allocated_registers = static_cast<uint32_t>(result.allocatedRegistersPerBlock),
      .allocated_shared_bytes = static_cast<uint32_t>(result.allocatedSharedMemPerBlock),
  };
}

}  // namespace wg::gpu
