// The steps by which data arrives sooner: in wider loads, and while the block works on what it has.
#include <algorithm>

#include "analysis/advice/location.h"
#include "analysis/advice/operations.h"
#include "analysis/instructions.h"
#include "analysis/wording.h"

namespace wg::analysis {
namespace {

constexpr double widest_load_bytes = 16;
// Above this, a kernel has little waiting left to hide.
constexpr double well_fed_percent = 70;

// The global load that is executed most often, and the first of those. Null without counts by instruction.
const report::Site* hottest_load(const RuleInput& input) {
  const auto requests_at = [](const report::Site& site) {
    return count_in(site.metrics, metrics::global_load_requests);
  };
  const auto hottest = std::ranges::max_element(input.sites, {}, requests_at);
  return hottest == input.sites.end() || requests_at(*hottest) == 0 ? nullptr : &*hottest;
}

// Whether it copies tiles into shared memory and works on them there.
bool works_on_tiles(const RuleInput& input) {
  const double stores = input.count(metrics::shared_store_requests), loads = input.count(metrics::global_load_requests);
  const bool has_products =
      products_in(input.totals) >= 8 * gpu::warp_size * loads || input.count(metrics::tensor_utilization) > 0;
  return loads > 0 && 8 * stores >= loads && has_products &&
         input.count(metrics::shared_load_wavefronts) >= input.count(metrics::shared_store_wavefronts) &&
         loads * gpu::warp_size >= 4 * input.count(metrics::thread_count);
}

// The bytes of each thread's load, if they are few and its neighbours load the next ones.
std::optional<double> narrow_bytes(const RuleInput& input) {
  const double requests = input.count(metrics::global_load_requests),
               needed = input.count(metrics::global_load_ideal_sectors);
  const double bytes = needed * gpu::sector_bytes / (requests * gpu::warp_size);
  if (requests == 0 || bytes > 4.5) return std::nullopt;
  const report::Site* hottest = hottest_load(input);
  const double width = hottest != nullptr ? access_bytes_of(hottest->instruction) : 0;
  // One sector may also be a word that all threads load.
  if (width == 0) return bytes >= 1.9 ? std::optional(bytes < 3 ? 2 : 4) : std::nullopt;
  return width <= 4 && bytes >= 0.75 * width ? std::optional(width) : std::nullopt;
}

// Whether it passes once over arrays, with little work for each element, and yet leaves DRAM waiting.
bool streams_slowly(const RuleInput& input) {
  const double loads = input.count(metrics::global_load_requests), dram = percent_of(input, HardwareUnit::dram);
  const double needed = input.count(metrics::global_load_ideal_sectors);
  const auto resident_warps =
      static_cast<double>(input.gpu.multiprocessor_count * input.gpu.max_warps_per_multiprocessor);
  const double atomics = input.count(metrics::global_atomic_requests) +
                         input.count(metrics::global_reduction_requests) +
                         input.count(metrics::shared_atomic_wavefronts);
  return dram >= 15 && input.count(metrics::global_load_sectors) <= 1.3 * needed && 4 * atomics < loads &&
         input.count(metrics::dram_read_bytes) >= 0.6 * gpu::sector_bytes * needed &&
         input.count(metrics::warp_instructions) <= 32 * (loads + input.count(metrics::global_store_requests)) &&
         loads >= 8 * resident_warps && input.count(metrics::theoretical_occupancy) >= 50;
}

bool is_block_barrier(const report::Site& site) {
  const std::string opcode = opcode_of(site.instruction);
  return (opcode == "bar" || opcode == "barrier" || opcode == "BAR") &&
         !mnemonic_of(site.instruction).starts_with("bar.warp");
}

bool is_asynchronous_copy(const report::Site& site) {
  const std::string opcode = opcode_of(site.instruction);
  return opcode == "cp" || opcode == "LDGSTS" || opcode == "UTMALDG" || opcode == "UBLKCP";
}

// Whether the block stores what `load` brings and meets at a barrier, with next to none of its work between.
bool is_awaited_at_once(const RuleInput& input, const report::Site& load) {
  const auto runs_of = [](const report::Site& site) { return count_in(site.metrics, metrics::warp_instructions); };
  double all_reads = 0, reads_between = 0;
  for (const report::Site& site : input.sites) all_reads += count_in(site.metrics, metrics::shared_load_requests);
  bool stores = false;
  for (const report::Site& site : input.sites.subspan(&load - input.sites.data())) {
    if (site.function != load.function) break;
    if (is_block_barrier(site) && 16 * runs_of(site) >= runs_of(load)) return stores && 4 * reads_between < all_reads;
    stores |= count_in(site.metrics, metrics::shared_store_requests) > 0;
    reads_between += count_in(site.metrics, metrics::shared_load_requests);
  }
  return false;
}

}  // namespace

std::vector<Advice> narrow_loads(const RuleInput& input) {
  const auto bytes = narrow_bytes(input);
  const bool is_tiled = works_on_tiles(input);
  const double memory = std::max(percent_of(input, HardwareUnit::dram), percent_of(input, metrics::l2_utilization));
  if (!bytes || (!input.ignores_gain && memory >= (is_tiled ? 85 : saturated_percent))) return {};
  if (!is_tiled && !streams_slowly(input)) return {};
  const std::string layout = is_tiled ? " Store tiles so that the values which a thread reads together are adjacent, "
                                        "transposed if need be, and its "
                                        "shared loads become wide too."
                                      : "";
  const Advice advice{
      .message = format("each global load moves only {} for a thread", counted(static_cast<uint64_t>(*bytes), "byte")),
      .fix =
          "Vectorise the loads and stores: let each thread move 16 adjacent bytes at once, as a float4 or an int4, "
          "from "
          "addresses that are multiples of 16." +
          layout,
      .in_python =
          {{Framework::triton,
            "Give each thread 16 adjacent bytes: use a larger block size, and sizes and strides that are multiples "
            "of 16, or tl.multiple_of."},
           {Framework::numba,
            "Let each thread handle several elements, and load them all before it uses any: view the array as a "
            "wider type, such as complex128." +
                layout}},
      .origin = input.origin_of_counts()};
  const double remaining = *bytes / widest_load_bytes;
  const double requests = input.count(metrics::global_load_requests) + input.count(metrics::global_store_requests) +
                          input.count(metrics::shared_load_requests) + input.count(metrics::shared_store_requests);
  // Without tiles, most instructions work out the thread's index and its addresses.
  const double instructions = is_tiled ? instructions_left_without(input, requests) : remaining;
  Gain gain = gain_with(input, {{metrics::lsu_utilization, remaining},
                                {metrics::issue_utilization, instructions},
                                {metrics::alu_utilization, instructions},
                                {metrics::fma_utilization, instructions},
                                {HardwareUnit::l1, is_tiled ? 0.5 : remaining},
                                {HardwareUnit::l2, 0.5}});
  // Wider loads also keep more bytes in flight.
  if (is_tiled || is_waiting(input)) gain = gain.surely();
  return if_worthwhile(input, at_heaviest(advice, input, metrics::global_load_requests),
                       within_arithmetic(input, gain));
}

std::vector<Advice> exposed_loads(const RuleInput& input) {
  const report::Site* load = hottest_load(input);
  if (load == nullptr || !works_on_tiles(input) || std::ranges::any_of(input.sites, is_asynchronous_copy)) return {};
  const double rounds =
      count_in(load->metrics, metrics::global_load_requests) * gpu::warp_size / input.count(metrics::thread_count);
  if (input.sites_are_borrowed || rounds < 4 || !is_awaited_at_once(input, *load)) return {};
  if (!input.ignores_gain && (busiest_in_use(input) >= well_fed_percent || !covers_the_gpu(input.totals))) return {};
  const std::string fix =
      "Overlap the copies with the arithmetic (double buffering): load the next tile into registers before working on "
      "this "
      "one, and store it to shared memory afterwards";
  const bool has_async = input.gpu.architecture() >= gpu::ampere;
  const Advice advice{
      .place = load->place,
      .instruction = instruction_text(*load),
      .message = "the block waits for each tile to arrive before it works on it",
      .fix = fix + (has_async ? ", or copy it into a second buffer with cuda::memcpy_async." : "."),
      .in_python = {{Framework::triton, "Raise num_stages, so that the next tiles load while this one is in use."},
                    {Framework::numba, fix + "."}},
      .origin = input.origin_of_counts()};
  // An asynchronous copy also spares the shared stores.
  const Gain gain{1, 100 / std::max(1.0, 0.8 * busiest_in_use(input))};
  return if_worthwhile(input, advice, within_arithmetic(input, gain.surely()));
}

bool can_rule_out_narrow_loads(const RuleInput& input) {
  return has_all(input.totals, {metrics::global_load_requests, metrics::global_load_ideal_sectors, metrics::ffma,
                                metrics::shared_store_requests, metrics::dram_read_bytes});
}

bool can_rule_out_exposed_loads(const RuleInput& input) {
  return can_rule_out_narrow_loads(input) && (!works_on_tiles(input) || has_code(input));
}

}  // namespace wg::analysis
