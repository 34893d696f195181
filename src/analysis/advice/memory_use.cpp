// Traffic that the algorithm does not need: a thread's own data in memory, and atomics that queue on one address.
#include <algorithm>

#include "analysis/advice/gain.h"
#include "analysis/advice/location.h"
#include "analysis/advice/operations.h"
#include "analysis/advice/waste.h"
#include "analysis/instructions.h"
#include "analysis/wording.h"

namespace wg::analysis {
namespace {

constexpr const char* reduce_in_program =
    "Reduce within the program first, as with tl.sum, and make one atomic update for it.";
constexpr const char* sum_first = "Many elements update the same few places. Sum those with equal indices first.";

double atomic_requests_in(const report::Metrics& metrics) {
  return count_in(metrics, metrics::global_atomic_requests) + count_in(metrics, metrics::global_reduction_requests);
}

double atomic_sectors_in(const report::Metrics& metrics) {
  return count_in(metrics, metrics::global_atomic_sectors) + count_in(metrics, metrics::global_reduction_sectors);
}

// Only counts by instruction can tell a warp's atomic from that of its first thread.
bool many_threads_share_an_atomic(const RuleInput& input) {
  return std::ranges::any_of(input.sites, [](const report::Site& site) {
    return atomic_requests_in(site.metrics) > 0 && count_in(site.metrics, metrics::thread_instructions) >
                                                       4 * count_in(site.metrics, metrics::warp_instructions);
  });
}

// The threads beyond those that the instruction's sectors have room for, which must have met on an address.
double colliding_threads(const report::Site& site) {
  const double sectors = atomic_sectors_in(site.metrics);
  const std::string_view mnemonic = mnemonic_of(site.instruction);
  const double element_bytes = mnemonic.ends_with("16") ? 2 : mnemonic.ends_with("64") ? 8 : 4;
  // Threads that a predicate turns off are counted too.
  if (sectors == 0 || site.instruction.starts_with('@')) return 0;
  return count_in(site.metrics, metrics::thread_instructions) - sectors * gpu::sector_bytes / element_bytes;
}

// Whether many atomics go to each word, be it from one warp or from many.
bool has_shared_addresses(const RuleInput& input, double requests) {
  constexpr double requests_for_busy_line = 256;
  const auto lines = number_in(input.totals, metrics::model_atomic_lines);
  return (lines && requests >= requests_for_busy_line * *lines) ||
         std::ranges::any_of(input.sites, [](const report::Site& site) { return colliding_threads(site) > 0; });
}

std::vector<Advice> contended_in_global_memory(const RuleInput& input) {
  const double requests = atomic_requests_in(input.totals);
  if (requests == 0) return {};
  const double sectors = atomic_sectors_in(input.totals);
  const double others = transactions_in(input.totals, Space::global);
  // At best one thread of each block is left with an atomic.
  const double blocks = count_in(input.totals, metrics::grid_size);
  if (blocks == 0 || (requests < 2 * blocks && !many_threads_share_an_atomic(input))) return {};
  const double remaining = blocks / requests / gpu::warp_size;
  const double left_in_l2 = (others + remaining * sectors) / (others + sectors);
  Gain gain = gain_with(input, {{metrics::l2_atomic_utilization, remaining}, {HardwareUnit::l2, left_in_l2}});
  const bool unit_was_measured =
      std::ranges::any_of(input.loads, [](const Load& load) { return load.is_in(metrics::l2_atomic_utilization); });
  // One address keeps one slice of L2 busy, which leaves every average low.
  if (!unit_was_measured && is_waiting(input) && sectors <= 2 * requests && 16 * requests >= others) {
    gain = gain_with_parallelism(input, 1 / remaining);
  }
  // Atomics as such are no fault. They are contended if they hold the kernel back, or share addresses.
  if (!gain.is_worthwhile() && !has_shared_addresses(input, requests)) return {};
  const auto combine = [](std::string_view shuffles) {
    return format(
        "Combine values within the block first, with {} or in shared memory, and let one thread update the total.",
        shuffles);
  };
  const Advice advice{
      .message = format("its warps' {} queue up on few addresses", counted(static_cast<uint64_t>(requests), "atomic")),
      .fix = combine("shuffles"),
      .in_python = {{Framework::triton, reduce_in_program}, {Framework::numba, combine("cuda.shfl_down_sync")}},
      .for_caller = {{Framework::python, sum_first}},
      .origin = input.origin_of_counts()};
  const auto requests_at = [](const report::Site& site) { return atomic_requests_in(site.metrics); };
  return if_worthwhile(input, at_heaviest(advice, input, requests_at), gain);
}

std::vector<Advice> contended_in_shared_memory(const RuleInput& input) {
  const double wavefronts = count_in(input.totals, metrics::shared_atomic_wavefronts);
  const double conflicts = count_in(input.totals, metrics::shared_atomic_conflicts);
  // Random addresses, as in a histogram, meet three or four times in some bank, and nothing helps that.
  if (conflicts >= wavefronts || wavefronts < 6 * (wavefronts - conflicts)) return {};
  const double all_work = wavefronts + transactions_in(input.totals, Space::shared) +
                          transactions_in(input.totals, Space::global) / sectors_per_wavefront;
  const auto combine = [](std::string_view shuffles) {
    return format("Combine the warp's values with {} first, or give threads their own copies of the counters.",
                  shuffles);
  };
  const Advice advice{
      .message = format("each shared atomic is repeated {:.0f} times, for threads that meet in one bank",
                        wavefronts / (wavefronts - conflicts)),
      .fix = combine("shuffles"),
      .in_python = {{Framework::triton, reduce_in_program}, {Framework::numba, combine("cuda.shfl_down_sync")}},
      .for_caller = {{Framework::python, sum_first}},
      .origin = input.origin_of_counts()};
  return if_worthwhile(input, at_heaviest(advice, input, metrics::shared_atomic_conflicts),
                       gain_with(input, {{metrics::l1_data_utilization, 1 - conflicts / all_work}}));
}

// PTX shows no spills, so no simulated count does either.
std::vector<Advice> uncounted_spills(const RuleInput& input) {
  const auto bytes = static_cast<uint64_t>(count_in(input.totals, metrics::model_spilled_bytes));
  if (bytes == 0) return {};
  return if_worthwhile(input, at_kernel({.message = format("each thread spills {}", counted(bytes, "byte"))}, input),
                       {});
}

}  // namespace

std::vector<Advice> local_memory(const RuleInput& input) {
  const double local = transactions_in(input.totals, Space::local);
  if (local == 0) return input.ignores_gain ? uncounted_spills(input) : std::vector<Advice>();
  const double global = transactions_in(input.totals, Space::global);
  const double shared = transactions_in(input.totals, Space::shared) * sectors_per_wavefront;
  const double left_in_l1 = (global + shared) / (global + shared + local);
  // Local loads mostly hit in L1, while stores go through it.
  const double stores = count_in(input.totals, metrics::local_store_sectors);
  const double left_beyond = global + stores > 0 ? global / (global + stores) : 1;
  const auto bytes = input.launch.local_bytes_per_thread.value_or(0);
  const auto fix_with = [](std::string_view sign) {
    return format(
        "Index arrays with constants, by unrolling their loops. If {} spills, keep fewer values live, or relax "
        "__launch_bounds__ and -maxrregcount.",
        sign);
  };
  using enum Framework;
  const Advice advice{
      .message =
          format("spilled registers or indexed arrays{} make {:.0f} % of its memory traffic",
                 bytes > 0 ? format(", {} for each thread,", counted(bytes, "byte")) : "", 100 * (1 - left_in_l1)),
      .fix = fix_with("nvcc -Xptxas -v reports"),
      .in_python = {{triton, "Registers spill. Use smaller block sizes or more num_warps, and relax any maxnreg."},
                    {numba,
                     "Index a cuda.local.array only with constants, keep fewer values live, or relax max_registers."},
                    {cupy, fix_with("the kernel's local_size_bytes shows")},
                    {pycuda, fix_with("the function's local_size_bytes shows")},
                    {cuda_core, fix_with("ptxas_options=\"-v\" reports")},
                    {python, fix_with("-Xptxas -v reports")}},
      .origin = input.origin_of_counts()};
  const double instructions = instructions_left_without(
      input, input.count(metrics::local_load_requests) + input.count(metrics::local_store_requests));
  const Gain gain = gain_with(input, {{metrics::l1_data_utilization, left_in_l1},
                                      {metrics::lsu_utilization, left_in_l1},
                                      {metrics::issue_utilization, instructions},
                                      {metrics::alu_utilization, instructions},
                                      {metrics::memory_throughput, left_in_l1},
                                      {HardwareUnit::l1, left_beyond},
                                      {HardwareUnit::l2, left_beyond},
                                      {HardwareUnit::dram, left_beyond}});
  const auto traffic_at = [](const report::Site& site) { return transactions_in(site.metrics, Space::local); };
  return if_worthwhile(input, at_heaviest(advice, input, traffic_at), gain);
}

std::vector<Advice> contended_atomics(const RuleInput& input) {
  std::vector<Advice> advice = contended_in_global_memory(input);
  return advice.empty() ? contended_in_shared_memory(input) : advice;
}

bool can_rule_out_local_memory(const RuleInput& input) {
  const auto loads = value_in(input.totals, metrics::local_load_sectors);
  const auto stores = value_in(input.totals, metrics::local_store_sectors);
  if (!loads || !stores) return false;
  return loads->origin == report::Origin::measured || input.totals.contains(metrics::model_spilled_bytes) ||
         input.launch.local_bytes_per_thread.value_or(0) == 0;
}

bool can_rule_out_contended_atomics(const RuleInput& input) {
  const bool has_detail =
      std::ranges::any_of(input.sites, [](const report::Site& site) { return atomic_sectors_in(site.metrics) > 0; });
  return has_all(input.totals, {metrics::global_atomic_requests, metrics::global_reduction_requests,
                                metrics::shared_atomic_wavefronts}) &&
         (has_detail || atomic_requests_in(input.totals) == 0) &&
         (input.totals.contains(metrics::shared_atomic_conflicts) ||
          count_in(input.totals, metrics::shared_atomic_wavefronts) == 0);
}

}  // namespace wg::analysis
