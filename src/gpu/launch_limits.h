// The limits that every GPU sets on a launch.
#pragma once

#include <optional>

#include "base/enum_names.h"
#include "gpu/constants.h"

namespace wg::gpu {

enum class LaunchLimit : uint8_t {
  // clang-format off
  none, threads_per_block, block_x, block_y, block_z, grid_x, grid_y, grid_z, shared_memory, dynamic_shared_memory,
  registers, launch_bounds, cooperative_blocks, cluster_blocks, cluster_shape
  // clang-format on
};
constexpr auto names_of(LaunchLimit) {
  return enum_names("", "threads_per_block", "block_x", "block_y", "block_z", "grid_x", "grid_y", "grid_z",
                    "shared_memory", "dynamic_shared_memory", "registers", "launch_bounds", "cooperative_blocks",
                    "cluster_blocks", "cluster_shape");
}

struct ExceededLimit {
  LaunchLimit limit;
  uint64_t asked;
  uint64_t allowed;
};

inline std::optional<ExceededLimit> exceeded_shape_limit(const Shape& grid, const Shape& block) {
  constexpr std::array block_limits = {LaunchLimit::block_x, LaunchLimit::block_y, LaunchLimit::block_z};
  constexpr std::array grid_limits = {LaunchLimit::grid_x, LaunchLimit::grid_y, LaunchLimit::grid_z};
  const uint64_t threads = volume_of(block);
  if (threads > max_threads_per_block) return {{LaunchLimit::threads_per_block, threads, max_threads_per_block}};
  for (size_t axis = 0; axis < 3; ++axis) {
    if (block[axis] == 0 || block[axis] > max_block[axis]) return {{block_limits[axis], block[axis], max_block[axis]}};
    if (grid[axis] == 0 || grid[axis] > max_grid[axis]) return {{grid_limits[axis], grid[axis], max_grid[axis]}};
  }
  return std::nullopt;
}

// What a block takes of the register file. Each scheduler has a share of it, and all give to as many warps.
constexpr uint64_t registers_for_block(uint64_t threads, uint64_t registers_per_thread) {
  const auto round_up = [](uint64_t amount, uint64_t unit) { return (amount + unit - 1) / unit * unit; };
  return round_up(threads, uint64_t{schedulers_per_multiprocessor} * warp_size) *
         round_up(registers_per_thread, register_allocation_unit);
}

}  // namespace wg::gpu
