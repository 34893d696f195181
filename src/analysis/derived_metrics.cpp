#include "analysis/derived_metrics.h"

#include "analysis/occupancy.h"
#include "analysis/verdict.h"
#include "base/table.h"

namespace wg::analysis {
namespace {

using Rules = metrics::Evaluator::Rules;

metrics::Evaluator::Stored inputs_of(const report::Launch& launch, const report::Metrics& known) {
  const auto origin = launch.is_simulated() ? report::Origin::simulated : report::Origin::measured;
  return [&, origin, gpu = gpu_of(launch)](std::string_view name) -> std::optional<report::Value> {
    if (const auto value = value_in(known, name)) return value;
    if (name == metrics::fp32_lanes) return {{gpu.fp32_lanes(), origin}};
    if (name == metrics::fp64_lanes) return {{gpu.fp64_lanes(), origin}};
    if (name == metrics::tensor_lanes) return {{gpu.pipe_widths().tensor_fma, origin}};
    if (name == metrics::nominal_dram_rate) return {{gpu.dram_bytes_per_second(), origin}};
    // From the clock rate, formulas would make up cycle counts for a library call.
    if (launch.device == nullptr || launch.is_library_call()) return std::nullopt;
    const auto attribute = base::value_at(launch.device->attributes, metrics::attribute_in(name));
    return attribute ? std::optional(report::Value{*attribute, origin}) : std::nullopt;
  };
}

}  // namespace

metrics::Evaluator evaluator_for(const report::Launch& launch, const report::Metrics& known) {
  return {inputs_of(launch, known), launch.is_simulated() ? Rules::estimates : Rules::suffixes};
}

void add_derived_metrics(const report::Launch& launch, report::Metrics& metrics) {
  const auto add = [&](std::string_view name, std::optional<report::Value> value) {
    if (value) metrics.emplace(name, *value);
  };
  const metrics::Evaluator exact(inputs_of(launch, metrics), Rules::table);
  for (const metrics::MetricInfo& metric : metrics::catalogue()) {
    if (!metric.formula.empty() && !metrics.contains(metric.name)) add(metric.name, exact.find(metric.name));
  }
  const report::Run& run = *launch.process->run;
  const auto asked = run.settings.find("--metrics");
  // Every set wants DRAM's load, but on Turing its counter would take two passes.
  if (run.backend == record::Backend::gpu && (asked == run.settings.end() || run.settings.contains("--set"))) {
    add(metrics::dram_throughput, exact.find(metrics::dram_throughput_from_bytes));
  }
  if (covers_the_gpu(metrics)) {
    for (const Load& load : loads_in(metrics)) {
      add(load.is_compute() ? metrics::compute_throughput : metrics::memory_throughput, load.percent);
    }
  }
  if (asked == run.settings.end()) return;
  const metrics::Evaluator any = evaluator_for(launch, metrics);
  for (const base::Row& row : base::split_rows(asked->second, ',')) {
    for (const std::string& name : row.cells) add(name, any.find(name));
  }
}

}  // namespace wg::analysis
