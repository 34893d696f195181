#include "analysis/launch_profile.h"

#include "analysis/derived_metrics.h"
#include "base/containers.h"

namespace wg::analysis {
namespace {

std::vector<report::Site> sites_of_another_launch(const report::Report& report, const report::Kernel& kernel) {
  for (const report::LaunchGroup& group : report.groups_of(kernel)) {
    if (group.detailed_launch) return report.sites_of(*group.detailed_launch);
  }
  return {};
}

}  // namespace

LaunchProfile profile_of(const report::Report& report, const report::Launch& launch) {
  LaunchProfile profile{.launch = launch, .metrics = report.metrics_of(launch.id), .sites = report.sites_of(launch.id)};
  profile.has_counters = !profile.metrics.empty() || !profile.sites.empty();
  add_launch_statistics(launch, profile.metrics);
  if (profile.has_counters) {
    add_derived_metrics(launch, profile.metrics);
    profile.verdict = verdict_of(launch, profile.metrics);
  } else if (count_in(profile.metrics, metrics::duration) < short_launch_ns) {
    return profile;
  }
  const std::vector<Load> loads = loads_in(profile.metrics);
  profile.advice = advice_for({report, launch, profile.metrics, loads, profile.sites, false});
  if (profile.advice.empty()) return profile;
  // Another launch's counters say better than a shape alone what holds the kernel back.
  if (!profile.has_counters && report.counted_launch_like(launch, false)) {
    profile.advice.clear();
    return profile;
  }
  if (profile.sites.empty() && profile.has_counters) {
    profile.advice =
        advice_for({report, launch, profile.metrics, loads, sites_of_another_launch(report, *launch.kernel), true});
  }
  const size_t found = profile.advice.size();
  address_to(Callers(report).of(launch), profile.advice);
  profile.has_advice_for_others = profile.advice.size() < found;
  return profile;
}

report::Metrics all_metrics_of(const report::Report& report, const report::Launch& launch) {
  report::Metrics metrics = report.metrics_of(launch.id);
  const bool has_counters = !metrics.empty();
  add_launch_statistics(launch, metrics);
  if (has_counters) add_derived_metrics(launch, metrics);
  return metrics;
}

report::Id best_known_launch(const report::LaunchGroup& group) {
  return group.counted_launch.value_or(group.detailed_launch.value_or(group.first_launch));
}

LaunchProfile profile_of(const report::Report& report, const report::LaunchGroup& group) {
  return profile_of(report, report.launch(best_known_launch(group)));
}

std::vector<Line> lines_of(const std::vector<report::Site>& sites) {
  std::map<report::Place, Line> by_place;
  for (const report::Site& site : sites) {
    if (site.place.line == 0) continue;
    Line& line = by_place.try_emplace(site.place, Line{site.place}).first->second;
    for (const auto& [name, value] : site.metrics) {
      // The facts about an array are no counts.
      if (!name.starts_with("derived__array_")) line.metrics[name] += value;
    }
  }
  return base::transformed(by_place, [](auto& entry) { return std::move(entry.second); });
}

}  // namespace wg::analysis
