#include "analysis/occupancy.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/wording.h"
#include "gpu/catalogue.h"

namespace wg::analysis {
namespace {

constexpr uint32_t fewest_useful_registers = 16;

gpu::BlockResources resources_of(const report::Launch& launch) {
  const double threads = static_cast<double>(launch.block[0]) * launch.block[1] * launch.block[2];
  return {threads > gpu::max_threads_per_block ? 0 : static_cast<uint32_t>(threads),
          static_cast<uint32_t>(launch.registers_per_thread.value_or(0)),
          static_cast<uint64_t>(launch.static_shared_bytes.value_or(0)),
          static_cast<uint64_t>(launch.dynamic_shared_bytes.value_or(0))};
}

// The largest amount in [least, now) that `raises` accepts, given that less never does worse.
template <class Test>
std::optional<uint64_t> largest_below(uint64_t least, uint64_t now, const Test& raises) {
  if (least >= now || !raises(least)) return std::nullopt;
  while (now - least > 1) {
    const uint64_t middle = least + (now - least) / 2;
    (raises(middle) ? least : now) = middle;
  }
  return least;
}

}  // namespace

gpu::Gpu gpu_of(const report::Launch& launch) {
  if (launch.device == nullptr) return {};
  gpu::Gpu gpu{.name = launch.device->name, .chip = launch.device->chip};
  for (const auto& [name, value] : launch.device->attributes) gpu.set(name, value);
  // Some traces lack the limits of an SM, which go with the compute capability.
  const auto alike = std::ranges::find(gpu::built_in(), gpu.architecture(), &gpu::Gpu::architecture);
  if (gpu.max_blocks_per_multiprocessor != 0 || alike == gpu::built_in().end()) return gpu;
  using gpu::Gpu;
  for (const auto limit : {&Gpu::max_warps_per_multiprocessor, &Gpu::max_blocks_per_multiprocessor,
                           &Gpu::max_registers_per_multiprocessor, &Gpu::max_shared_memory_per_multiprocessor,
                           &Gpu::max_shared_memory_per_block_optin, &Gpu::reserved_shared_memory_per_block}) {
    if (gpu.*limit == 0) gpu.*limit = (*alike).*limit;
  }
  return gpu;
}

std::optional<gpu::Occupancy> occupancy_of(const report::Launch& launch) {
  const gpu::BlockResources block = resources_of(launch);
  if (block.threads == 0) return std::nullopt;
  const auto occupancy = gpu::theoretical_occupancy(gpu_of(launch), block);
  // The launch ran, so an answer of no blocks means that the device's description is wrong.
  return occupancy && occupancy->blocks > 0 ? occupancy : std::nullopt;
}

std::string OccupancyStep::text() const {
  constexpr const char* nouns[] = {"registers for a thread", "bytes of shared memory for a block",
                                   "threads in a block"};
  return format("{} {} instead of {}", with_commas(to), nouns[resource], with_commas(from));
}

std::optional<OccupancyStep> nearest_occupancy_step(const report::Launch& launch) {
  const auto now = occupancy_of(launch);
  if (!now) return std::nullopt;
  const gpu::Gpu gpu = gpu_of(launch);
  const gpu::BlockResources block = resources_of(launch);
  const uint64_t shared_bytes = block.static_shared_bytes + block.dynamic_shared_bytes;
  const auto percent_with = [&](OccupancyStep::Resource resource, uint64_t amount) {
    gpu::BlockResources changed{block.threads, block.registers_per_thread, 0, shared_bytes};
    if (resource == OccupancyStep::registers) changed.registers_per_thread = amount;
    if (resource == OccupancyStep::shared_memory) changed.dynamic_shared_bytes = amount;
    if (resource == OccupancyStep::block_size) changed.threads = amount;
    const auto occupancy = gpu::theoretical_occupancy(gpu, changed);
    return occupancy ? occupancy->percent : 0;
  };

  std::vector<OccupancyStep> steps;
  const auto try_less = [&](OccupancyStep::Resource resource, uint64_t least, uint64_t from) {
    const auto raises = [&](uint64_t amount) { return percent_with(resource, amount) > now->percent; };
    if (const auto to = largest_below(least, from, raises))
      steps.push_back({resource, from, *to, percent_with(resource, *to)});
  };
  try_less(OccupancyStep::registers, fewest_useful_registers, block.registers_per_thread);
  try_less(OccupancyStep::shared_memory, 1, shared_bytes);
  // Kernels are mostly written for powers of two. Shared memory tends to grow with the block, so a larger block is
  // no way round that limit.
  for (uint32_t threads = 2 * gpu::warp_size; threads <= gpu::max_threads_per_block; threads *= 2) {
    if (threads > block.threads && now->limit_shared_memory == now->blocks) break;
    const double percent = percent_with(OccupancyStep::block_size, threads);
    if (percent > now->percent) steps.push_back({OccupancyStep::block_size, block.threads, threads, percent});
  }
  if (steps.empty()) return std::nullopt;
  return std::ranges::min(steps, {},
                          [](const OccupancyStep& step) { return std::abs(std::log(1.0 * step.to / step.from)); });
}

}  // namespace wg::analysis
