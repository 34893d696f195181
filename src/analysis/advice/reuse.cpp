// The steps by which data serves more arithmetic: from shared memory, from registers, and in tensor cores.
#include <algorithm>

#include "analysis/advice/location.h"
#include "analysis/advice/operations.h"
#include "analysis/instructions.h"

namespace wg::analysis {
namespace {

double warps_of(const RuleInput& input) { return input.count(metrics::thread_count) / gpu::warp_size; }

double sum_over_sites(const RuleInput& input, const std::function<double(const report::Site&)>& value) {
  double sum = 0;
  for (const report::Site& site : input.sites) sum += value(site);
  return sum;
}

// The share of its global loads that ask for what their block has loaded before. Nothing if it is too small to matter.
std::optional<double> share_loaded_again(const RuleInput& input) {
  const auto sum_of = [&](std::string_view metric) {
    return sum_over_sites(input, [&](const report::Site& site) { return count_in(site.metrics, metric); });
  };
  // What L1 did not have to fetch was there before, though perhaps for another block.
  const double needed = input.count(metrics::global_load_ideal_sectors);
  const auto fetched = number_in(input.totals, metrics::l2_read_sectors);
  const double by_cache = fetched && needed > 0 ? 1 - *fetched / needed : input.count(metrics::l1_hit_rate) / 100;
  const bool is_cached = by_cache >= 0.75 && input.count(metrics::global_load_sectors) <= 1.5 * needed;
  if (input.origin_of_counts() == report::Origin::measured) return is_cached ? std::optional(by_cache) : std::nullopt;
  // The simulator may have followed only the first few warps of a long block.
  const double share = sum_of(metrics::repeated_load_requests) / std::max(1.0, sum_of(metrics::global_load_requests));
  if (share < (is_cached ? 0.4 : 0.7)) return std::nullopt;
  return std::max(share, is_cached ? by_cache : 0);
}

double integer_products_at(const report::Site& site) {
  const std::string_view mnemonic = mnemonic_of(site.instruction);
  return mnemonic.starts_with("mad.lo.") || mnemonic == "IMAD" ? count_in(site.metrics, metrics::thread_instructions)
                                                               : 0;
}

double all_operations(const RuleInput& input) {
  return thread_operations(input.totals, fp16) + thread_operations(input.totals, fp32) +
         thread_operations(input.totals, fp64);
}

Advice at_products(const Advice& advice, const RuleInput& input) {
  return at_heaviest(advice, input, [has_floats = all_operations(input) > 0](const report::Site& site) {
    return has_floats ? products_in(site.metrics) : integer_products_at(site);
  });
}

}  // namespace

std::vector<Advice> no_reuse(const RuleInput& input) {
  using enum Framework;
  const double loads = input.count(metrics::global_load_requests);
  if (loads < 8 * warps_of(input) || loads <= input.count(metrics::shared_load_requests)) return {};
  const auto share = share_loaded_again(input);
  if (!share) return {};
  const bool is_measured = input.origin_of_counts() == report::Origin::measured;
  Advice advice{
      .message =
          format("{:.0f} % of its global loads ask for data that has been loaded before", 100 * std::min(*share, 0.99)),
      .fix =
          "Work in tiles: let the block's threads copy each tile once into shared memory, call __syncthreads(), and "
          "read it there. Keep in a register what one thread uses again.",
      .in_python = {{triton, "Load a 2D tile with one tl.load, and use it for a block of results, as tl.dot does."},
                    {numba,
                     "Work in tiles: let the block's threads copy each tile once into a cuda.shared.array, call "
                     "cuda.syncthreads(), and read it there. Keep in a variable what one thread uses again."}},
      .origin = is_measured ? report::Origin::measured : report::Origin::estimated};
  advice = at_heaviest(advice, input, is_measured ? metrics::global_load_requests : metrics::repeated_load_requests);
  // A shared load can be four times as wide, and needs no address of 64 bits.
  const double instructions = instructions_left_without(input, *share * loads),
               fetched = std::max(1 - *share, 1.0 / 32);
  const Gain gain = gain_with(input, {{metrics::lsu_utilization, 0.25},
                                      {metrics::issue_utilization, instructions},
                                      {metrics::alu_utilization, instructions},
                                      {HardwareUnit::l1, 0.125},
                                      {HardwareUnit::l2, fetched},
                                      {metrics::memory_throughput, 0.25}});
  // Loads that wait for each other in global memory wait far less in shared memory.
  const bool waits = busiest_in_use(input) < saturated_percent && is_waiting(input);
  return if_worthwhile(input, advice, within_arithmetic(input, waits ? gain.surely() : gain));
}

std::vector<Advice> few_results(const RuleInput& input) {
  const double operations = all_operations(input);
  const double products = operations > 0 ? products_in(input.totals) : sum_over_sites(input, integer_products_at);
  const double loads = input.count(metrics::shared_load_requests), warp_products = products / gpu::warp_size;
  const double words = input.count(metrics::global_store_ideal_sectors) * gpu::sector_bytes / sizeof(float);
  // Long sums of products, of shared operands that each serve several threads.
  if (words == 0 || products < 0.75 * operations || products < 8 * words || loads < 0.2 * warp_products ||
      loads > 2.5 * warp_products || loads < 3 * input.count(metrics::shared_store_requests) ||
      input.count(metrics::tensor_utilization) > 0)
    return {};
  // Integers are also multiplied to hash and to index. Lookups in a table, unlike a tile's operands, meet in banks.
  if (operations == 0 && 4 * input.count(metrics::shared_load_conflicts) > input.count(metrics::shared_load_wavefronts))
    return {};
  const double results = words / input.count(metrics::thread_count);
  // Threads that share a result, as in a reduction, have none to hold several of.
  if (results < 0.4 || (results >= 32 && loads < 0.75 * warp_products)) return {};
  const bool has_one = results < 4 || loads >= warp_products;
  const Advice advice{
      .message = format("it makes {:.2g} shared loads for each multiply-add, as a thread holds {} at a time",
                        loads / warp_products, has_one ? "one result" : "few results"),
      .fix = has_one
                 ? "Let each thread compute several results in registers, such as a column of 8, so that each value "
                   "that it loads from shared memory serves them all. The block's tile grows to match."
                 : "Let each thread compute a 2D tile of results in registers, such as 8 by 8: load a column and a row "
                   "of operands into registers, and add their outer product. The block's tile grows to match.",
      .in_python = {{Framework::triton,
                     "Use larger block sizes or fewer num_warps, so that each thread holds more results."}},
      .origin = input.origin_of_counts()};
  const double remaining = has_one ? 0.125 : 0.25, instructions = instructions_left_without(input, loads);
  const bool is_streaming = percent_of(input, HardwareUnit::dram) >= saturated_percent;
  const Gain gain = gain_with(input, {{metrics::lsu_utilization, remaining},
                                      {metrics::issue_utilization, instructions},
                                      {metrics::alu_utilization, instructions},
                                      {HardwareUnit::l1, remaining},
                                      {HardwareUnit::l2, 0.25},
                                      {HardwareUnit::dram, is_streaming ? 1 : 0.25},
                                      {metrics::memory_throughput, remaining}});
  return if_worthwhile(input, at_products(advice, input), within_arithmetic(input, gain));
}

std::vector<Advice> idle_tensor_cores(const RuleInput& input) {
  const report::Metrics& totals = input.totals;
  if (number_in(totals, metrics::tensor_utilization) != 0.0 || !input.gpu.has_tensor_cores()) return {};
  // A matrix product is long sums of products, of operands that keep coming from memory.
  const double products = input.count(fp32.fma) + input.count(fp16.fma), warp_products = products / gpu::warp_size;
  const double loads = input.count(metrics::global_load_requests) + input.count(metrics::shared_load_requests);
  const double stores = input.count(metrics::global_store_requests);
  if (stores == 0 || products < 0.9 * all_operations(input) || warp_products < 64 * stores ||
      32 * loads < warp_products || loads < 8 * stores)
    return {};
  // With few products for each byte, as in a matrix times a vector, no faster arithmetic helps.
  if (products < 4 * input.count(metrics::dram_read_bytes)) return {};
  const auto if_it_is_one = [](std::string_view means) {
    return format("If it is one, and TF32 or 16-bit inputs are precise enough, use {}.", means);
  };
  const Advice advice{
      .message =
          format("it sums {:.0f} products for each store, as a matrix product does, and the tensor cores are idle",
                 warp_products / stores),
      .fix = if_it_is_one("cuBLAS, CUTLASS or nvcuda::wmma"),
      .in_python =
          {{Framework::triton,
            "If it is one, use tl.dot on float16 or bfloat16 tiles, or on float32 with input_precision=\"tf32\"."},
           {Framework::numba, if_it_is_one("cupy.matmul or torch.matmul on these arrays")}},
      .origin = totals.find(metrics::global_store_requests)->second.origin};
  // The kernel is written anew, so only the tensor cores' peak and a part of the DRAM traffic are sure to stay.
  const double products_per_ns =
      input.gpu.pipe_widths().tensor_fma * input.gpu.multiprocessor_count * input.gpu.clock_rate / 1e6;
  Gain gain = gain_with(input, {{HardwareUnit::dram, 0.25},
                                {HardwareUnit::sm, 0},
                                {HardwareUnit::l1, 0},
                                {HardwareUnit::l2, 0},
                                {metrics::memory_throughput, 0}});
  if (products_per_ns > 0)
    gain = gain.at_most(std::max(1.0, input.count(metrics::duration) * products_per_ns / products));
  return if_worthwhile(input, at_products(advice, input), gain);
}

bool can_rule_out_reuse_faults(const RuleInput& input) {
  return has_all(input.totals, {metrics::global_load_requests, metrics::global_load_ideal_sectors,
                                metrics::global_store_ideal_sectors, metrics::shared_load_requests, metrics::ffma}) &&
         (input.totals.contains(metrics::l2_read_sectors) || input.totals.contains(metrics::l1_hit_rate));
}

bool can_rule_out_idle_tensor_cores(const RuleInput& input) {
  return input.count(metrics::tensor_utilization) > 0 ||
         (input.gpu.architecture() != 0 &&
          has_all(input.totals, {metrics::tensor_utilization, metrics::ffma, metrics::global_load_requests,
                                 metrics::global_store_requests}));
}

}  // namespace wg::analysis
