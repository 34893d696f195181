#include "analysis/kernel_profile.h"

#include <algorithm>

#include "analysis/callers.h"
#include "analysis/order_dependence.h"

namespace wg::analysis {

KernelProfile profile_of(const report::Report& report, const report::Kernel& kernel, size_t most_shapes) {
  KernelProfile result;
  const Callers callers(report);
  size_t analysed = 0;
  const std::vector<report::LaunchGroup> groups = report.groups_of(kernel);
  const auto is_counted = [](const report::LaunchGroup& group) {
    return group.counted_launch || group.detailed_launch;
  };
  // Without any counters, the shapes of the launches that are long enough can still be judged.
  const bool has_counters = std::ranges::any_of(groups, is_counted);
  for (const report::LaunchGroup& group : groups) {
    if (has_counters ? !is_counted(group) : group.longest_ns.value_or(0) < short_launch_ns) continue;
    if (callers.of(report.launch(best_known_launch(group))).clears_cache) continue;
    if (++analysed > most_shapes) {
      result.left_out_ns += group.total_ns;
      continue;
    }
    LaunchProfile profile = profile_of(report, group);
    result.is_order_dependent |= is_order_dependent(profile.metrics);
    // What several shapes earn at one place is one finding.
    const size_t of_other_shapes = result.findings.size();
    for (const Advice& advice : profile.advice) {
      const double saving_ns = group.total_ns * advice.time_covered * (1 - 1 / advice.speedup);
      const auto earlier = std::span(result.findings).first(of_other_shapes);
      const auto same = std::ranges::find_if(earlier, [&](const Finding& other) {
        return other.advice.id == advice.id && other.advice.place == advice.place;
      });
      if (same == earlier.end()) {
        result.findings.push_back({advice, profile.launch, saving_ns});
      } else {
        same->saving_ns += saving_ns;
      }
    }
    if (!result.sample && has_counters) result.sample = std::move(profile);
  }
  std::ranges::stable_sort(result.findings, std::greater(), &Finding::saving_ns);
  return result;
}

}  // namespace wg::analysis
