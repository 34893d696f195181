// A launch asked for more than the GPU allows.
#include <algorithm>
#include <set>

#include "analysis/causes/rules.h"
#include "base/text.h"

namespace wg::analysis {
namespace {

using gpu::LaunchLimit;

struct LimitWording {
  LaunchLimit limit;
  std::string_view measure;
  std::string_view fix;
  std::string_view in_triton = {};  // Both or neither.
  std::string_view in_numba = {};
};

constexpr std::string_view smaller_blocks = "Use smaller blocks, and more of them.";
constexpr std::string_view reshape_grid = "Put the longest side of the grid in x, or let each block do more work.";

constexpr LimitWording launch_limits[] = {
    {LaunchLimit::threads_per_block, "threads in a block", smaller_blocks},
    {LaunchLimit::block_x, "threads along a block's x", smaller_blocks},
    {LaunchLimit::block_y, "threads along a block's y", smaller_blocks},
    {LaunchLimit::block_z, "threads along a block's z", smaller_blocks},
    {LaunchLimit::grid_x, "blocks along the grid's x", "Let each block do more work."},
    {LaunchLimit::grid_y, "blocks along the grid's y", reshape_grid},
    {LaunchLimit::grid_z, "blocks along the grid's z", reshape_grid},
    {LaunchLimit::shared_memory, "bytes of shared memory", "Use less shared memory in each block."},
    {LaunchLimit::dynamic_shared_memory, "bytes of dynamic shared memory",
     "Raise the kernel's limit before the launch, with "
     "cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)."},
    {LaunchLimit::registers, "registers for a block",
     "Use smaller blocks, or have the compiler fit them with __launch_bounds__.",
     "Use smaller blocks, or have the compiler fit them with maxnreg.",
     "Use smaller blocks, or have the compiler fit them with max_registers."},
    {LaunchLimit::launch_bounds, "threads in a block", "Use smaller blocks, or raise the kernel's __launch_bounds__.",
     "Use smaller blocks, or raise num_warps.", "Use smaller blocks, or raise the kernel's launch_bounds."},
    {LaunchLimit::cooperative_blocks, "blocks that run together",
     "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor."},
    {LaunchLimit::cluster_blocks, "blocks in a cluster",
     "Use smaller clusters. They need compute capability 9.0, and cudaFuncAttributeNonPortableClusterSizeAllowed "
     "allows "
     "up to 16 blocks."},
};

constexpr size_t most_rejections = 3;

void add_rejection(const evidence::LaunchRejected& seen, Diagnosis& diagnosis) {
  const std::string start = format("A launch of {} did not run", bare_name(seen.kernel));
  const std::string check = how_to_see_launch_errors(diagnosis);
  const auto* limit = std::ranges::find(launch_limits, seen.limit, &LimitWording::limit);
  if (seen.limit == LaunchLimit::cluster_shape) {
    diagnosis.add(
        start + ": its clusters do not fit its grid, or are not those that the kernel asks for.",
        "Make each side of the grid a multiple of the cluster's, which must match any __cluster_dims__. " + check);
  } else if (limit == std::end(launch_limits)) {
    diagnosis.add(format("{}: {} returned error {}.", start, seen.call, seen.code), check);
  } else if (seen.asked == 0) {
    diagnosis.add(format("{}: it asked for 0 {}.", start, limit->measure),
                  base::trimmed("Round sizes up when dividing, and skip a launch that has no work. " + check));
  } else {
    const std::string fix =
        limit->in_triton.empty()
            ? std::string(limit->fix)
            : diagnosis.in_terms(std::string(limit->fix), {{Framework::triton, std::string(limit->in_triton)},
                                                           {Framework::numba, std::string(limit->in_numba)}});
    diagnosis.add(
        format("{}: it asked for {} {}, and the limit is {}.", start, seen.asked, limit->measure, seen.allowed),
        base::trimmed(format("{} {}", fix, check)));
  }
}

}  // namespace

void rules::launch_rejected(Diagnosis& diagnosis) {
  std::set<std::pair<std::string, LaunchLimit>> told;
  std::vector<std::string> others;
  for (const auto& seen : diagnosis.about<evidence::LaunchRejected>()) {
    if (!told.emplace(seen.kernel, seen.limit).second) continue;
    if (told.size() > most_rejections) {
      others.push_back(bare_name(seen.kernel));
    } else {
      add_rejection(seen, diagnosis);
    }
  }
  if (others.empty()) return;
  diagnosis.add(format("Launches of {} did not run either.", listed(others)),
                "Fix the launches above, and the next ones are described in full.");
}

// For reasons other than its shape, such as a destroyed stream. An earlier cause would explain it better, and so
// would those for an empty report.
void rules::launch_call_failed(Diagnosis& diagnosis) {
  if (diagnosis.launches().completed == 0 || diagnosis.has(Effect::fails) || diagnosis.has(Effect::excludes)) return;
  // A fault makes every later launch fail.
  if (diagnosis.saw<evidence::KernelFault>()) return;
  for (const report::Failure& failure : diagnosis.report().failures()) {
    if (failure.name.find("Launch") == std::string::npos || failure.result == shutting_down) continue;
    diagnosis.add(format("{} did not run: {} returned {}.", counted(failure.count, "launch"), failure.name,
                         error_text(failure.api, failure.result)),
                  "Call cudaGetLastError() after each launch to find which.");
    return;
  }
}

}  // namespace wg::analysis
