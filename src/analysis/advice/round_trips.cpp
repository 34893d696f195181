// Values that go through memory where they could have stayed in registers: within a loop, or between kernels.
#include <algorithm>

#include "analysis/advice/location.h"
#include "analysis/advice/operations.h"
#include "analysis/advice/waste.h"
#include "analysis/launch_profile.h"
#include "analysis/wording.h"

namespace wg::analysis {
namespace {

constexpr size_t longest_fusion = 8;

struct Stage {
  report::Launch launch;
  report::Metrics metrics;

  double count(std::string_view metric) const { return count_in(metrics, metric); }
  double passed() const { return std::min(count(metrics::bytes_from_last_launch), count(metrics::dram_read_bytes)); }
};

std::optional<Stage> stage_at(const report::Report& report, report::Id id) {
  const auto launch = report.find_launch(id);
  return launch ? std::optional(Stage{*launch, all_metrics_of(report, *launch)}) : std::nullopt;
}

// Whether the second does little but read, from DRAM, what the first has just written.
bool passes_through_dram(const Stage& first, const Stage& second, const gpu::Gpu& gpu) {
  // Time for the host to wait and launch again, but not to copy or change the data.
  constexpr double longest_gap_ns = 30'000;
  const report::Launch &before = first.launch, &after = second.launch;
  if (before.process != after.process || before.stream != after.stream || before.kernel == after.kernel) return false;
  if (!before.end || !after.start || static_cast<double>(*after.start - *before.end) > longest_gap_ns) return false;
  const double passed = second.passed();
  // A kernel that sorts, scans or transforms in shared memory needs more than one element at a time. One that reduces
  // can take them as they come.
  const double written = gpu::sector_bytes * second.count(metrics::global_store_ideal_sectors);
  const bool is_elementwise = second.count(metrics::shared_store_requests) == 0 || 8 * written <= passed;
  return is_elementwise && 2 * passed >= static_cast<double>(gpu.l2_cache_size) &&
         4 * passed >= second.count(metrics::dram_read_bytes) && second.count(metrics::dram_throughput) >= 50;
}

// The launches that one kernel could replace, the last first. None if the next launch belongs with them too.
std::vector<Stage> chain_ending_at(const RuleInput& input) {
  std::vector<Stage> chain{{input.launch, input.totals}};
  const auto is_new = [&](const Stage& stage) {
    return std::ranges::none_of(chain, [&](const Stage& other) { return other.launch.kernel == stage.launch.kernel; });
  };
  while (chain.size() < longest_fusion) {
    auto before = stage_at(input.report, chain.back().launch.id - 1);
    if (!before || !is_new(*before) || !passes_through_dram(*before, chain.back(), input.gpu)) break;
    chain.push_back(std::move(*before));
  }
  const auto next = stage_at(input.report, input.launch.id + 1);
  if (chain.size() < 2 || (next && is_new(*next) && passes_through_dram(chain.front(), *next, input.gpu))) return {};
  return chain;
}

}  // namespace

std::vector<Advice> repeated_store(const RuleInput& input) {
  const double repeated = input.count(metrics::repeated_store_requests);
  const double stores = input.count(metrics::global_store_requests);
  if (repeated == 0 || 2 * repeated < stores) return {};
  const std::string fix = "Keep the running value in a local variable, and store it once after the loop.";
  const Advice advice{
      .message = format("a loop stores to the same address {:.0f} times", stores / std::max(stores - repeated, 1.0)),
      .fix = fix + " The compiler cannot, unless all the pointers are __restrict__.",
      .in_python = {{Framework::triton, "Accumulate in a tensor, and call tl.store once after the loop."},
                    {Framework::numba, fix}},
      .origin = report::Origin::estimated};
  // As many loads may go with them.
  const double loads = input.count(metrics::global_load_requests);
  const double requests = loads + stores + input.count(metrics::shared_load_requests);
  const double removed = repeated + std::min(repeated, loads / 2), left = std::max(1 - removed / requests, 1.0 / 32);
  // Stores go through to L2, and each costs it more than a load does.
  const double reads = input.count(metrics::l2_read_sectors), writes = input.count(metrics::global_store_sectors);
  const double left_in_l2 = (reads + 2 * writes * (1 - repeated / stores)) / (reads + 2 * writes);
  Gain gain = gain_with(input, {{metrics::lsu_utilization, left},
                                {metrics::issue_utilization, instructions_left_without(input, removed)},
                                {metrics::alu_utilization, instructions_left_without(input, removed)},
                                {metrics::l1_data_utilization, left},
                                {HardwareUnit::l1, left_in_l2},
                                {HardwareUnit::l2, left_in_l2},
                                {metrics::memory_throughput, left_in_l2}});
  // No load may move ahead of a store that could change it, so each round waits for its own.
  if (is_waiting(input) && 8 * repeated >= requests) gain = gain.surely();
  return if_worthwhile(input, at_heaviest(advice, input, metrics::repeated_store_requests), gain);
}

std::vector<Advice> unfused_kernels(const RuleInput& input) {
  using enum Framework;
  if (input.count(metrics::bytes_from_last_launch) == 0) return {};
  const std::vector<Stage> chain = chain_ending_at(input);
  if (chain.empty()) return {};
  const double bytes_per_ns = input.gpu.dram_bytes_per_second() / 1e9;
  double total_ns = 0, passed = 0, most_read = 0, longest_busy_ns = 0;
  std::vector<std::string> names;
  for (const Stage& stage : chain) {
    const double ns = stage.count(metrics::duration), its_passed = &stage == &chain.back() ? 0 : stage.passed();
    total_ns += ns;
    passed += its_passed;
    // Their other inputs may be the same arrays.
    most_read = std::max(most_read, stage.count(metrics::dram_read_bytes) - its_passed);
    for (const std::string_view pipe :
         {metrics::fma_utilization, metrics::fp64_utilization, metrics::tensor_utilization})
      longest_busy_ns = std::max(longest_busy_ns, ns * stage.count(pipe) / 100);
    if (&stage != &chain.front()) names.insert(names.begin(), stage.launch.kernel->name);
  }
  const double least_ns =
      std::max({(most_read + input.count(metrics::dram_write_bytes)) / bytes_per_ns, longest_busy_ns, 1.0});
  const double most = std::max(1.0, total_ns / least_ns);
  const double likely = total_ns / std::max(total_ns - 2 * passed / bytes_per_ns, least_ns);
  const std::string condition = "If each element needs only the same element of the step before, ";
  const Advice advice{
      .message = format("it follows {}, and they pass {:.0f} MiB to each other through DRAM", listed(names),
                        passed / (1 << 20)),
      .fix = condition + "fuse them into one kernel, which keeps it in a register. The gain is for them all together.",
      .in_python = {{triton,
                     condition +
                         "do all the steps between one tl.load and one tl.store. The gain is for them all together."}},
      .for_caller = {{torch_compile, ""},
                     {pytorch,
                      "Put these operations in a function under torch.compile, which fuses them into one kernel."},
                     {cupy, "Put these operations in a function under cupy.fuse, or write an ElementwiseKernel."}},
      .origin = report::Origin::estimated,
      .time_covered = total_ns / input.count(metrics::duration)};
  return if_worthwhile(input, at_heaviest(advice, input, metrics::global_load_sectors), {std::min(likely, most), most});
}

bool can_rule_out_repeated_store(const RuleInput& input) {
  const auto stores = number_in(input.totals, metrics::global_store_requests);
  return input.totals.contains(metrics::repeated_store_requests) ||
         (stores && *stores * gpu::warp_size < 2 * input.count(metrics::thread_count));
}

// Only the simulator follows data from launch to launch.
bool can_rule_out_unfused_kernels(const RuleInput& input) {
  return input.launch.is_simulated() && input.totals.contains(metrics::global_load_sectors);
}

}  // namespace wg::analysis
