#include "sim/timing/machine_counts.h"

#include <algorithm>
#include <cmath>

#include "gpu/constants.h"

namespace wg::sim {
namespace {

// The addresses were those of narrow loads, all equally aligned, so the deepest bank is that of the wide load too.
// Where they met in few banks, neighbouring lanes are taken to share an address, which halves the passes.
void merge_loads(CounterValues& counts, const MachineCost& cost) {
  using enum Counter;
  if (counts[shared_load_requests] == 0) return;
  const double depth = static_cast<double>(counts[shared_load_wavefronts]) / counts[shared_load_requests];
  const uint32_t most_passes = cost.merged_bytes / gpu::bank_bytes;
  const uint32_t passes = 2 * depth <= most_passes ? most_passes / 2 : most_passes;
  if (!cost.is_by_half_warps || passes == most_passes) counts[guessed_shared_loads] = counts[shared_load_requests];
  counts[shared_load_requests] /= cost.merged_passes;
  const uint64_t least = counts[shared_load_requests] * passes;
  counts[shared_load_wavefronts] = std::max(counts[shared_load_wavefronts] / cost.merged_passes, least);
  counts[shared_load_conflicts] = counts[shared_load_wavefronts] - least;
}

void combine_atomics(CounterValues& counts) {
  using enum Counter;
  if (counts[shared_atomic_conflicts] > 0) counts[guessed_atomics] = counts[shared_atomic_requests];
  counts[shared_atomic_wavefronts] = counts[shared_atomic_requests];
  counts[shared_atomic_conflicts] = 0;
  counts[atomic_lanes] = counts[global_atomic_requests] + counts[global_reduction_requests];
}

}  // namespace

void count_machine_code(CounterValues& counts, const MachineCost& cost, uint64_t enabled_threads) {
  using enum Counter;
  const double expansion = cost.instructions.total() + (cost.position == 0 ? gpu::prologue_instructions : 0);
  counts[machine_instructions] = std::llround(expansion * counts[warp_instructions]);
  counts[machine_thread_instructions] = std::llround(expansion * counts[thread_instructions]);

  const auto replace = [&](const std::optional<Operations>& operations, std::array<Counter, 3> kinds, Counter guessed) {
    if (!operations) return;
    for (size_t kind = 0; kind < kinds.size(); ++kind) counts[kinds[kind]] = enabled_threads * (*operations)[kind];
    counts[guessed] = enabled_threads;
  };
  replace(cost.singles, {fadd, fmul, ffma}, guessed_singles);
  replace(cost.doubles, {dadd, dmul, dfma}, guessed_doubles);
  if (cost.merged_passes > 1) merge_loads(counts, cost);
  if (cost.is_combined) combine_atomics(counts);
}

}  // namespace wg::sim
