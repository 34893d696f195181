#include "capture/gpu/counters/measurement_writer.h"

#include <algorithm>
#include <cmath>

namespace wg::collector {
namespace {

// A set's ratio is NaN whenever a kernel does none of that work, so only a metric asked for by name is missed.
std::vector<record::Metric> finite_metrics(Recording& recording, const Values& values) {
  std::vector<record::Metric> metrics;
  for (const auto& [name, value] : values) {
    if (std::isfinite(value)) {
      metrics.push_back({recording.writer.text(name), record::Origin::measured, value});
      continue;
    }
    for (const std::string& asked : recording.options.counters.metrics) {
      if (name == asked || name.starts_with(asked + ".")) {
        recording.evidence_once("metric-unavailable", name, {{"metric", name}});
      }
    }
  }
  return metrics;
}

void write_sites(Recording& recording, CubinStore& cubins, record::LaunchKey key, const std::map<Site, Values>& sites) {
  for (const auto& [site, values] : sites) {
    cubins.record(site.cubin);
    recording.writer.append(record::SiteMetrics{key, site.cubin, site.offset, recording.writer.text(site.function)},
                            finite_metrics(recording, values));
  }
}

}  // namespace

void write_measurement(Recording& recording, LaunchLedger& ledger, CubinStore& cubins, std::vector<KernelRun> runs,
                       Measurement& measurement) {
  for (const KernelRun& run : runs) ledger.write(run);
  Findings& findings = measurement.findings;
  // CUPTI tells a graph's ranges apart only by their order, so with any other number they cannot be matched.
  if (findings.kernels.size() != runs.size()) return;

  if (measurement.owners.size() != runs.size()) {
    measurement.owners.clear();
    for (const KernelRun& run : runs) measurement.owners.push_back(run.launch.key);
    recording.writer.count(record::Tally::launches_measured, std::ranges::count(runs, true, &KernelRun::admitted));
  }
  for (size_t index = 0; index < runs.size(); ++index) {
    const record::LaunchKey key = runs[index].launch.key;
    const bool is_owner = key == measurement.owners[index];
    Values& totals = findings.kernels[index];
    if (!runs[index].admitted) continue;
    add_ideal_sectors(totals, is_owner ? findings.sites : std::map<Site, Values>());
    recording.writer.append(record::LaunchMetrics{measurement.owners[index]}, finite_metrics(recording, totals));
    // The instrument has slowed a stand-in, so it gets the time of the launch that it stands in for.
    if (!is_owner && duration_ns(totals) > 0) {
      recording.writer.append(record::LaunchMetrics{key},
                              finite_metrics(recording, {{duration_metric, duration_ns(totals)}}));
    }
    write_sites(recording, cubins, key, findings.sites);
  }
}

}  // namespace wg::collector
