#include "analysis/launch_profile.h"

#include "analysis/derived_metrics.h"
#include "analysis/framework_terms.h"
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
  if (!profile.has_counters) return profile;
  add_derived_metrics(launch, profile.metrics);
  profile.verdict = verdict_of(launch, profile.metrics);
  const std::vector<Load> loads = loads_in(profile.metrics);
  profile.advice = advice_for({launch, profile.metrics, loads, profile.sites, false});
  if (profile.sites.empty() && !profile.advice.empty()) {
    profile.advice =
        advice_for({launch, profile.metrics, loads, sites_of_another_launch(report, *launch.kernel), true});
  }
  if (!profile.advice.empty()) put_in_terms_of(Callers(report).of(launch), profile.advice);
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
    for (const auto& [name, value] : site.metrics) line.metrics[name] += value;
  }
  return base::transformed(by_place, [](auto& entry) { return std::move(entry.second); });
}

}  // namespace wg::analysis
