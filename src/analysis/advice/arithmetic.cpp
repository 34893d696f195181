// Instructions that do less than they could: for few of a warp's threads, or in the slow precision.
#include <algorithm>
#include <cmath>

#include "analysis/advice/gain.h"
#include "analysis/advice/location.h"
#include "analysis/advice/operations.h"
#include "analysis/instructions.h"

namespace wg::analysis {
namespace {

Advice on_divergence(const RuleInput& input, std::string message) {
  return {.message = std::move(message),
          .fix =
              "Let the threads of a warp take the same path: branch on the warp's number, or sort the work by its kind "
              "or length.",
          .in_python = {{Framework::triton,
                         "Choose block sizes that the data fills, so that fewer lanes are masked or idle."}},
          .origin = input.totals.find(metrics::active_threads)->second.origin};
}

// How often the instruction turned a float into a double.
double widenings_at(const report::Site& site) {
  const std::string_view mnemonic = mnemonic_of(site.instruction);
  const bool widens = (mnemonic.starts_with("cvt.") && mnemonic.ends_with(".f64.f32")) ||
                      (mnemonic.starts_with("F2F.") && mnemonic.find(".F64.F32") != std::string_view::npos);
  return widens ? count_in(site.metrics, metrics::warp_instructions) : 0;
}

// One that splits most warps, however little of the kernel follows it. A guard on the index splits only the last.
std::vector<Advice> divergent_branch(const RuleInput& input) {
  const Advice advice = at_heaviest(on_divergence(input, "a branch splits most of the warps that reach it"), input,
                                    [](const report::Site& site) {
                                      const double splits = count_in(site.metrics, metrics::divergent_branches);
                                      return 2 * splits > count_in(site.metrics, metrics::branches) ? splits : 0;
                                    });
  return advice.is_located() ? if_worthwhile(input, advice, {}) : std::vector<Advice>();
}

}  // namespace

std::vector<Advice> divergence(const RuleInput& input) {
  const auto active = value_in(input.totals, metrics::active_threads);
  const double threads = count_in(input.totals, metrics::block_size);
  if (!active || threads == 0 || number_in(input.totals, metrics::divergent_branches) == 0.0) return {};
  // Lanes that the block's size leaves empty are the matter of another rule.
  const double lanes = threads / std::ceil(threads / gpu::warp_size);
  const double share = active->number / lanes;
  if (share > 0.75) return input.ignores_gain ? divergent_branch(input) : std::vector<Advice>();
  const Advice advice = on_divergence(
      input, format("warps split at branches, so an instruction serves {:.0f} of {:.0f} threads on average",
                    active->number, lanes));
  return if_worthwhile(input, at_heaviest(advice, input, metrics::divergent_branches),
                       gain_with_full_warps(input, share, is_waiting(input)));
}

std::vector<Advice> double_precision(const RuleInput& input) {
  using enum Framework;
  if (input.gpu.fp64_lanes() == 0) return {};
  if (!input.ignores_gain && !input.loads.front().is_in(metrics::fp64_utilization)) return {};
  const double slowness = input.gpu.fp32_lanes() / input.gpu.fp64_lanes();
  // The conversions go too, and they may be two of every three instructions.
  const Gain gain = gain_with(input, {{metrics::fp64_utilization, 1 / (3 * slowness)},
                                      {metrics::xu_utilization, 1 / (3 * slowness)},
                                      {HardwareUnit::sm, 1.0 / 3}});
  Advice advice = at_heaviest(
      {.message = format("floats are widened to double, which is {:.0f} times slower on this GPU", slowness),
       .fix = "Give constants the suffix f, as in 0.5f, and call sqrtf, expf or powf.",
       .in_python =
           {{triton, "Convert float64 values with .to(tl.float32) before computing with them."},
            {numba,
             "Numba takes Python's floats, and float32 with int64, as float64. Write float32(0.5), and convert "
             "integers and arguments with float32()."}},
       .for_caller = {{pytorch,
                       "If a tensor here is float64, as NumPy's arrays are, convert it with .float(). Otherwise this "
                       "kernel does it by itself, and another form of the operation may not."},
                      {cupy, "CuPy's default type is float64. Pass dtype=cupy.float32."}},
       .origin = input.loads.empty() ? report::Origin::measured : input.loads.front().percent.origin},
      input, widenings_at);
  if (advice.is_located()) return if_worthwhile(input, advice, gain);
  // Code that never widens a float means to use doubles. Without the code, single precision beside them is the hint.
  const double singles = thread_operations(input.totals, fp32);
  const double doubles = thread_operations(input.totals, fp64);
  if (has_code(input) || singles == 0 || singles < 0.25 * doubles || (input.ignores_gain && doubles == 0)) return {};
  advice.message = format("it mixes floats with doubles, which are {:.0f} times slower on this GPU", slowness);
  return if_worthwhile(input, advice, gain);
}

bool can_rule_out_divergence(const RuleInput& input) {
  // An average can hide one branch among much else, unless next to no lane is idle.
  const auto has_branches = [](const report::Site& site) { return site.metrics.contains(metrics::branches); };
  return number_in(input.totals, metrics::divergent_branches) == 0.0 ||
         count_in(input.totals, metrics::active_threads) >= gpu::warp_size - 1 ||
         (input.totals.contains(metrics::active_threads) && std::ranges::any_of(input.sites, has_branches));
}

bool can_rule_out_double_precision(const RuleInput& input) {
  const auto is_counted = [](const report::Site& site) { return site.metrics.contains(metrics::warp_instructions); };
  return input.gpu.fp64_lanes() != 0 &&
         ((has_code(input) && std::ranges::any_of(input.sites, is_counted)) ||
          (input.totals.contains(fp64.fma) && thread_operations(input.totals, fp64) == 0));
}

}  // namespace wg::analysis
