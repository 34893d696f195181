// The grid and the block leave part of the GPU without work.
#include <cmath>

#include "analysis/advice/gain.h"
#include "analysis/advice/location.h"
#include "analysis/wording.h"

namespace wg::analysis {
namespace {

// Above this, more warps seldom hide more latency.
constexpr double ample_occupancy = 50;
// Well-tuned kernels often run between the two by design, so without counters only one below this is named.
constexpr double scant_occupancy = 25;

struct Fill {
  double blocks;
  double threads;  // In a block.
  double multiprocessors;
  gpu::Occupancy occupancy;

  double wave() const { return multiprocessors * occupancy.blocks; }
  bool is_capped_by_block_slots() const {
    return occupancy.blocks == occupancy.limit_blocks && occupancy.percent < 100;
  }
};

std::optional<Fill> fill_of(const RuleInput& input) {
  const auto occupancy = occupancy_of(input.launch);
  const double multiprocessors = input.gpu.multiprocessor_count;
  const double blocks = count_in(input.totals, metrics::grid_size);
  if (!occupancy || multiprocessors == 0 || blocks == 0) return std::nullopt;
  return Fill{blocks, count_in(input.totals, metrics::block_size), multiprocessors, *occupancy};
}

bool wants_parallelism(const RuleInput& input) { return input.ignores_gain || may_be_waiting(input); }

std::vector<Advice> about_shape(const RuleInput& input, Advice advice, Gain gain) {
  advice.origin = input.totals.find(metrics::grid_size)->second.origin;
  return if_worthwhile(input, at_kernel(std::move(advice), input), gain);
}

bool is_limited_within_sm(const RuleInput& input) {
  if (input.loads.empty()) return may_be_waiting(input);
  const Load& busiest = input.loads.front();
  return (covers_the_gpu(input.totals) || busiest.percent.number >= saturated_percent) &&
         count_in(input.totals, metrics::duration) >= short_launch_ns &&
         (busiest.is_compute() || busiest.is_in(metrics::l1_data_utilization));
}

std::vector<Advice> ragged_round(const RuleInput& input, double blocks, double round) {
  const double rounds = blocks / round;
  const double waste = std::ceil(rounds) / rounds;
  if (waste < 1.3) return {};
  return about_shape(
      input,
      {.message = format("{} run in rounds of {:.0f}, and the last round has only {:.0f}",
                         counted(static_cast<uint64_t>(blocks), "block"), round, std::fmod(blocks, round)),
       .fix = format(
           "Launch a multiple of {:.0f} blocks with a grid-stride loop, or many more blocks with less work each.",
           round),
       .in_python = {{Framework::triton, format("Launch a multiple of {:.0f} programs that each loop over tiles, or "
                                                "many more programs with smaller block sizes.",
                                                round)}}},
      gain_with_parallelism(input, waste));
}

}  // namespace

std::vector<Advice> block_size(const RuleInput& input) {
  const auto fill = fill_of(input);
  // A grid that is too small anyway needs more threads, not other blocks.
  if (!fill || (fill->blocks < fill->multiprocessors && !input.ignores_gain)) return {};
  const double lanes = std::ceil(fill->threads / gpu::warp_size) * gpu::warp_size;
  const double used = fill->threads / lanes;
  const bool is_capped =
      fill->is_capped_by_block_slots() && fill->occupancy.percent <= ample_occupancy && fill->blocks >= fill->wave();
  if (used == 1 && !is_capped) return {};
  const bool waits = may_be_waiting(input);
  const double more_warps = is_capped && waits ? 100 / fill->occupancy.percent : 1;
  const std::string blocks = format("blocks of {}", counted(static_cast<uint64_t>(fill->threads), "thread"));
  return about_shape(
      input,
      {.message = used < 1 ? format("{} leave {:.0f} % of their warps' lanes empty", blocks, 100 * (1 - used))
                           : format("{} fill only {:.0f} % of an SM, which holds {} blocks at most", blocks,
                                    fill->occupancy.percent, fill->occupancy.limit_blocks),
       .fix = "Use a multiple of 32 threads in a block; 128 or 256 suit most kernels.",
       .in_python = {{Framework::triton, "Raise num_warps, and the block size with it; 4 or 8 suit most kernels."}}},
      gain_with_full_warps(input, used / more_warps, waits));
}

std::vector<Advice> low_occupancy(const RuleInput& input) {
  const auto fill = fill_of(input);
  if (!fill || fill->is_capped_by_block_slots()) return {};
  const gpu::Occupancy& occupancy = fill->occupancy;
  if (occupancy.percent >= ample_occupancy) return {};
  const bool waits = input.ignores_gain || is_waiting(input);
  if (!waits && (!may_be_waiting(input) || occupancy.percent > scant_occupancy)) return {};
  if (!input.ignores_gain && fill->blocks <= fill->wave()) return {};
  const auto step = nearest_occupancy_step(input.launch);
  const bool by_registers = occupancy.limit_registers == occupancy.blocks;
  const bool by_shared = occupancy.limit_shared_memory == occupancy.blocks;
  const auto fix_with = [&](std::string_view for_shared, std::string_view for_registers) {
    return format("{}{}", by_shared ? for_shared : for_registers,
                  step ? format(" The nearest step: {} gives {:.0f} %.", step->text(), step->percent) : "");
  };
  const std::string_view less_shared = "Use less shared memory in a block.";
  return about_shape(
      input,
      {.message = format("its use of {} allows {:.0f} % occupancy, {}too few warps to hide latency",
                         by_registers && by_shared ? "registers and shared memory"
                         : by_shared               ? "shared memory"
                                                   : "registers",
                         occupancy.percent, waits ? "" : "which may be "),
       .fix = fix_with(less_shared, "Use fewer registers; __launch_bounds__ makes the compiler fit them."),
       .in_python =
           {{Framework::triton, fix_with("Use smaller block sizes or fewer num_stages.",
                                         "Use smaller block sizes or more num_warps; maxnreg makes the compiler fit.")},
            {Framework::numba,
             fix_with(less_shared, "Use fewer registers; cuda.jit(max_registers=N) makes the compiler fit them.")}}},
      gain_with_parallelism(input, 100 / occupancy.percent));
}

std::vector<Advice> too_few_blocks(const RuleInput& input) {
  const auto fill = fill_of(input);
  if (!fill || !wants_parallelism(input) || fill->blocks >= fill->wave()) return {};
  const bool leaves_idle = fill->blocks < fill->multiprocessors;
  const double share = fill->blocks / fill->wave();
  if (!leaves_idle && share * fill->occupancy.percent > ample_occupancy / 2) return {};
  const std::string grid = format("a grid of {}", counted(static_cast<uint64_t>(fill->blocks), "block"));
  const auto fix_with = [&](std::string_view start) {
    return format("{}, {} to fill the GPU{}, or run other kernels beside it in streams.", start,
                  with_commas(static_cast<uint64_t>(fill->wave())),
                  fill->threads < gpu::warp_size ? ", with 128 threads or more in each" : "");
  };
  // Blocks that do not even fill a warp gain by their lanes too.
  const double lanes = std::min(1.0, fill->threads / gpu::warp_size);
  return about_shape(
      input,
      {.message = leaves_idle ? format("{} leaves {:.0f} of the {:.0f} SMs idle", grid,
                                       fill->multiprocessors - fill->blocks, fill->multiprocessors)
                              : format("{} is {:.0f} % of what the GPU could run at once", grid, 100 * share),
       .fix = fix_with("Split the work among more blocks"),
       .in_python = {{Framework::triton, fix_with("Use smaller block sizes, for more programs")}}},
      lanes < 1 ? gain_with_full_warps(input, share * lanes * fill->occupancy.percent / 100, true)
                : gain_with_parallelism(input, 1 / share));
}

std::vector<Advice> ragged_wave(const RuleInput& input) {
  const auto fill = fill_of(input);
  if (!fill || fill->blocks <= fill->multiprocessors) return {};
  // The SMs with one block more finish last. Where blocks wait rather than compute, a whole wave takes as long as a
  // part.
  if (wants_parallelism(input) && fill->blocks > fill->wave()) {
    auto advice = ragged_round(input, fill->blocks, fill->wave());
    if (!advice.empty() || !input.ignores_gain) return advice;
  }
  if (!input.ignores_gain && !is_limited_within_sm(input)) return {};
  return ragged_round(input, fill->blocks, fill->multiprocessors);
}

bool can_rule_out_shape_faults(const RuleInput& input) { return fill_of(input).has_value(); }

bool can_rule_out_low_occupancy(const RuleInput& input) {
  return fill_of(input) && input.launch.registers_per_thread && input.launch.static_shared_bytes;
}

}  // namespace wg::analysis
