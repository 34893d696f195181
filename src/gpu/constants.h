// What is the same on every GPU that CUDA supports.
#pragma once

#include <array>
#include <cstdint>

namespace wg::gpu {

inline constexpr uint32_t warp_size = 32;

// Caches hold lines, and move sectors.
inline constexpr uint32_t sector_bytes = 32;
inline constexpr uint32_t line_bytes = 128;
inline constexpr uint32_t line_sectors = line_bytes / sector_bytes;

// Of shared memory.
inline constexpr uint32_t bank_count = 32;
inline constexpr uint32_t bank_bytes = 4;

inline constexpr uint32_t schedulers_per_multiprocessor = 4;
inline constexpr uint32_t barriers_per_block = 16;
inline constexpr uint32_t warps_per_warpgroup = 4;

// In blocks. A kernel must opt in to more than the first.
inline constexpr uint32_t portable_cluster_size = 8;
inline constexpr uint32_t max_cluster_size = 16;

// Machine code starts by setting up its stack pointer and its descriptor for global memory, which PTX does not show.
inline constexpr uint32_t prologue_instructions = 2;

using Shape = std::array<uint32_t, 3>;
constexpr uint64_t volume_of(const Shape& shape) { return uint64_t{shape[0]} * shape[1] * shape[2]; }

inline constexpr Shape max_block = {1024, 1024, 64};
inline constexpr Shape max_grid = {INT32_MAX, 65535, 65535};
inline constexpr uint32_t max_threads_per_block = 1024;
inline constexpr uint32_t max_registers_per_block = 65536;
inline constexpr uint32_t max_registers_per_thread = 255;
inline constexpr uint32_t default_shared_memory_per_block = 48 << 10;
inline constexpr uint32_t default_stack_bytes = 1024;  // For each thread, used or not.
inline constexpr uint32_t default_heap_bytes = 8 << 20;
inline constexpr uint32_t constant_memory_bytes = 64 << 10;

inline constexpr uint32_t max_texture_width = 131072;
inline constexpr uint32_t texture_alignment = 512;  // Also that of cudaMallocPitch's rows.
inline constexpr uint32_t texture_pitch_alignment = 32;

// A thread's registers and a block's shared memory are rounded up to multiples of these.
inline constexpr uint32_t register_allocation_unit = 8;
inline constexpr uint32_t shared_memory_allocation_unit = 128;

}  // namespace wg::gpu
