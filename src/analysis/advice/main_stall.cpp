// No unit is busy, and the GPU says what the warps were waiting for.
#include <algorithm>

#include "analysis/advice/gain.h"
#include "analysis/advice/location.h"
#include "analysis/instructions.h"

namespace wg::analysis {
namespace {

struct StallRemedy {
  std::string_view metric;
  const char* fix;
  const char* in_numba = fix;
};

constexpr StallRemedy stall_remedies[] = {
    {metrics::stall_long_scoreboard,
     "Keep more loads in flight: load several elements in a thread before using any, or keep reused data in shared "
     "memory."},
    {metrics::stall_short_scoreboard,
     "Keep reused shared values in registers, and put independent work between a load and its use."},
    {metrics::stall_barrier,
     "Even out the warps' work before the barrier, use smaller blocks, or replace the last steps with warp shuffles."},
    {metrics::stall_membar, "Use fewer fences, or ones of narrower scope, such as __threadfence_block.",
     "Use fewer fences, or ones of narrower scope, such as cuda.threadfence_block."},
    {metrics::stall_lg_throttle, "Use fewer and wider global accesses, such as float4.",
     "Use fewer and wider global accesses, such as float32x4."},
    {metrics::stall_mio_throttle, "Use fewer and wider shared accesses, and fewer special functions."},
    {metrics::stall_tex_throttle, "Use fewer and wider texture fetches, or plain loads where nothing is filtered."},
    {metrics::stall_wait,
     "Give each thread independent chains of arithmetic, for example by unrolling with several accumulators."},
    {metrics::stall_branch_resolving, "Unroll short loops, and replace small branches with selections."},
    {metrics::stall_no_instruction,
     "Make the hot code smaller, with less unrolling and inlining, so that it fits the instruction cache."},
    {metrics::stall_imc_miss, "Use constant memory only where a warp's threads read one address, and keep it small."},
    {metrics::stall_drain, "Coalesce the last stores, or give each thread more work."},
};

constexpr double least_stall_share = 0.4;

}  // namespace

std::vector<Advice> main_stall(const RuleInput& input) {
  const auto stall = main_stall_in(input.totals);
  if (!stall || !(input.ignores_gain || is_waiting(input)) || stall->share < least_stall_share) return {};
  const auto* remedy = std::ranges::find(stall_remedies, stall->metric->name, &StallRemedy::metric);
  if (remedy == std::end(stall_remedies)) return {};
  const Advice advice{
      .message = format("warps spend {:.0f} % of their time waiting for {}", 100 * stall->share, stall->metric->label),
      .fix = remedy->fix,
      .in_python = {{Framework::triton, "Let triton.autotune try other block sizes, num_warps and num_stages."},
                    {Framework::numba, remedy->in_numba}},
      .origin = input.totals.find(stall->metric->name)->second.origin};
  return if_worthwhile(input, at_heaviest(advice, input, stall->metric->samples),
                       gain_with_parallelism(input, 1 / (1 - stall->share)));
}

bool can_rule_out_main_stall(const RuleInput& input) { return main_stall_in(input.totals).has_value(); }

}  // namespace wg::analysis
