#include "sim/launch.h"

#include <utility>

#include "base/format.h"
#include "ptx/error.h"
#include "sim/exec/dry_grid.h"
#include "sim/exec/worker_pool.h"
#include "sim/image.h"

namespace wg::sim {
namespace {

LaunchResult refusal(std::string message) { return {.fault = Fault{FaultKind::unsupported, std::move(message)}}; }

LaunchResult run_grid(const Kernel& kernel, const LaunchConfig& config, Observer* observer,
                      const std::function<LaunchResult(Grid&)>& run) {
  const uint64_t block_threads = volume_of(config.block);
  if (block_threads == 0 || block_threads > gpu::max_threads_per_block) {
    return refusal(format("a block of {} threads", block_threads));
  }
  if (config.parameters.size() < kernel.parameter_bytes) {
    return refusal(
        format("{} bytes of parameters, where {} are needed", config.parameters.size(), kernel.parameter_bytes));
  }
  for (size_t axis = 0; axis < config.grid.size(); ++axis) {
    const uint32_t along = config.cluster.blocks[axis];
    if (along == 0 || along > gpu::max_cluster_size || config.grid[axis] % along != 0)
      return refusal("clusters that do not divide the grid");
  }
  const Program* program = nullptr;
  try {
    program = &kernel.image->program_to_launch(kernel.function, config, observer != nullptr);
  } catch (const ptx::Error& error) {
    return refusal(error.what());
  }

  DeviceMemory& memory = kernel.image->memory();
  const DeviceMemory::Lease lease(memory);
  Grid grid{*program, config, memory, observer};
  if (config.cooperative) grid.workspace = memory.allocate(line_bytes, MemoryKind::variable, "the grid barrier");

  LaunchResult result = run(grid);
  if (config.cooperative) {
    std::erase_if(result.memory, [&](const AllocationUse& use) { return use.allocation.address == grid.workspace; });
    memory.release(grid.workspace);
  }
  return result;
}

}  // namespace

LaunchResult launch(const Kernel& kernel, const LaunchConfig& config) {
  Observer* observer = kernel.image->memory().observer;
  LaunchResult result = run_grid(kernel, config, observer ? observer->on_launch_begin(kernel, config) : nullptr,
                                 [](Grid& grid) { return WorkerPool(grid).run(); });
  if (observer) observer->on_launch_end(config, result);
  return result;
}

DryRunResult dry_run(const Kernel& kernel, const LaunchConfig& config, Observer& observer, DryRunBudget& budget,
                     const DryRunParts& parts) {
  DryRunResult result;
  run_grid(kernel, config, &observer, [&](Grid& grid) {
    result = DryGrid(grid, budget, parts).run();
    return LaunchResult();
  });
  return result;
}

}  // namespace wg::sim
