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

// One thread's swap succeeds in each round. Lanes that all meet are taken to share their address with the whole block;
// lesser conflicts may be of different addresses in one bank.
double rounds_to_swap(const CounterValues& counts, uint64_t enabled_threads, uint32_t block_warps) {
  const double requests = counts[Counter::shared_atomic_requests];
  if (requests == 0) return 1;
  const double lanes = enabled_threads / requests, depth = 1 + counts[Counter::shared_atomic_conflicts] / requests;
  return depth > 1 && depth >= 0.75 * lanes ? depth * (block_warps + 1) / 2 : 1;
}

}  // namespace

double rounds_of(const CounterValues& counts, const MachineCost& cost) {
  if (!cost.is_retried) return 1;
  return counts[Counter::machine_instructions] / (1.0 * cost.instructions.total() * counts[Counter::warp_instructions]);
}

void count_machine_code(CounterValues& counts, const MachineCost& cost, uint64_t enabled_threads,
                        uint32_t block_warps) {
  using enum Counter;
  const double rounds = cost.is_retried ? rounds_to_swap(counts, enabled_threads, block_warps) : 1;
  const double thread_rounds = (rounds + 1) / 2;
  const double expansion = cost.instructions.total() + (cost.position == 0 ? gpu::prologue_instructions : 0);
  counts[machine_instructions] = std::llround(rounds * expansion * counts[warp_instructions]);
  counts[machine_thread_instructions] = std::llround(thread_rounds * expansion * counts[thread_instructions]);

  const auto replace = [&](const std::optional<Operations>& operations, std::array<Counter, 3> kinds, Counter guessed) {
    if (!operations) return;
    for (size_t kind = 0; kind < kinds.size(); ++kind)
      counts[kinds[kind]] = std::llround(thread_rounds * enabled_threads) * (*operations)[kind];
    counts[guessed] = enabled_threads;
  };
  replace(cost.singles, {fadd, fmul, ffma}, guessed_singles);
  replace(cost.doubles, {dadd, dmul, dfma}, guessed_doubles);
  if (cost.merged_passes > 1) merge_loads(counts, cost);
  if (cost.is_combined) combine_atomics(counts);
}

void count_guarded_code(CounterValues& counts, const MachineCost& cost, uint64_t warps, uint64_t threads) {
  using enum Counter;
  const auto scale = [&](Counter counter, double factor) { counts[counter] = std::llround(counts[counter] * factor); };
  scale(machine_instructions, std::max(1.0, 1.0 * warps / counts[warp_instructions]));
  if (!cost.is_speculated || threads <= counts[thread_instructions]) return;
  if (counts[fadd] + counts[fmul] + counts[ffma] > 0) counts[guessed_singles] = threads;
  if (counts[dadd] + counts[dmul] + counts[dfma] > 0) counts[guessed_doubles] = threads;
  for (const Counter operations : {fadd, fmul, ffma, dadd, dmul, dfma})
    scale(operations, 1.0 * threads / counts[thread_instructions]);
}

}  // namespace wg::sim
