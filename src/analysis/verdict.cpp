#include "analysis/verdict.h"

#include <algorithm>

#include "analysis/occupancy.h"

namespace wg::analysis {
namespace {

// Below this share of its peak, a unit waits more than it holds others up.
constexpr double busy_percent = 50;
constexpr size_t fewest_units_to_cover = 5;

std::string_view reason_for_idleness(const report::Launch& launch, const report::Metrics& metrics) {
  if (number_in(metrics, report::duration_metric).value_or(short_launch_ns) < short_launch_ns) return "too little work";
  const auto blocks = number_in(metrics, "launch__grid_size");
  if (blocks && *blocks < gpu_of(launch).multiprocessor_count) return "too few blocks";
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
    if (unit.limit.empty()) continue;
    if (const auto metric = metrics.find(unit.name); metric != metrics.end()) loads.push_back({&unit, metric->second});
  }
  for (const char* name : {compute_throughput, memory_throughput}) {
    const auto metric = metrics.find(name);
    if (metric == metrics.end()) continue;
    const Load whole{find_metric(name), metric->second};
    const auto explains = [&](const Load& load) { return load.percent.number >= 0.75 * whole.percent.number; };
    if (std::ranges::none_of(loads, explains)) loads.push_back(whole);
  }
  std::ranges::stable_sort(loads, std::greater(), [](const Load& load) { return load.percent.number; });
  return loads;
}

bool covers_the_gpu(const std::vector<Load>& loads) { return loads.size() >= fewest_units_to_cover; }

std::optional<Verdict> verdict_of(const report::Launch& launch, const report::Metrics& metrics) {
  const std::vector<Load> loads = loads_in(metrics);
  if (loads.empty()) return std::nullopt;
  const Load& busiest = loads.front();
  if (!covers_the_gpu(loads) && busiest.percent.number < saturated_percent) return std::nullopt;
  if (busiest.percent.number >= busy_percent) return Verdict{busiest.name(), busiest, true};
  return Verdict{reason_for_idleness(launch, metrics), busiest, false};
}

}  // namespace wg::analysis
