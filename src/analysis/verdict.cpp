#include "analysis/verdict.h"

#include <algorithm>

namespace wg::analysis {
namespace {

// Below this share of its peak, a unit waits more than it holds others up.
constexpr double busy_percent = 40;
// Above this, a unit is a limit whatever the units that were not measured were doing.
constexpr double saturated_percent = 60;
// Starting and draining a grid takes a few microseconds, whatever it does.
constexpr double short_launch_ns = 10'000;

std::string_view reason_for_idleness(const report::Launch& launch, const report::Metrics& metrics) {
  if (number_in(metrics, report::duration_metric).value_or(short_launch_ns) < short_launch_ns) return "too little work";
  const auto blocks = number_in(metrics, "launch__grid_size");
  if (launch.device != nullptr && blocks) {
    const auto multiprocessors = launch.device->attributes.find("multiprocessor_count");
    if (multiprocessors != launch.device->attributes.end() && *blocks < multiprocessors->second)
      return "too few blocks";
  }
  return "latency";
}

}  // namespace

std::optional<double> number_in(const report::Metrics& metrics, std::string_view name) {
  const auto metric = metrics.find(name);
  if (metric == metrics.end()) return std::nullopt;
  return metric->second.number;
}

std::vector<Load> loads_in(const report::Metrics& metrics) {
  std::vector<Load> loads;
  for (const MetricInfo& unit : catalogue()) {
    if (unit.section != limit_section) continue;
    if (const auto metric = metrics.find(unit.name); metric != metrics.end()) loads.push_back({&unit, metric->second});
  }
  std::ranges::stable_sort(loads, std::greater(), [](const Load& load) { return load.percent.number; });
  return loads;
}

std::optional<Verdict> verdict_of(const report::Launch& launch, const report::Metrics& metrics) {
  static const size_t units = std::ranges::count(catalogue(), limit_section, &MetricInfo::section);
  const std::vector<Load> loads = loads_in(metrics);
  if (loads.empty()) return std::nullopt;
  const Load& busiest = loads.front();
  if (2 * loads.size() < units && busiest.percent.number < saturated_percent) return std::nullopt;
  if (busiest.percent.number >= busy_percent) return Verdict{busiest.unit->label, busiest, true};
  return Verdict{reason_for_idleness(launch, metrics), busiest, false};
}

}  // namespace wg::analysis
