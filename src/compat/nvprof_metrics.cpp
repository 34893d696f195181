#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "compat/metric_lookup.h"
#include "compat/nvprof_output.h"
#include "output/formats.h"

namespace wg::compat {
namespace {

// A percentage of the peak, in tenths.
std::string level_text(double percent) {
  const double level = std::clamp(std::ceil(percent / 10), 0.0, 10.0);
  return format("{} ({:.0f})",
                level == 0   ? "Idle"
                : level <= 3 ? "Low"
                : level <= 6 ? "Mid"
                : level <= 9 ? "High"
                             : "Max",
                level);
}

std::string metric_text(const NvprofMetric& metric, double value, bool csv) {
  if (metric.form == "count") return format("{:.0f}", value);
  if (metric.form == "percent") return format("{:.{}f}%", value, csv ? 6 : 2);
  if (metric.form == "rate") return csv ? format("{:.6f}GB/s", value / 0x1p30) : nvprof_bytes(value) + "/s";
  if (metric.form == "level") return csv ? output::csv_text(level_text(value)) : level_text(value);
  return format("{:.6f}", value);
}

class NvprofMetricWriter : Printout {
 public:
  NvprofMetricWriter(const Printout& printout, const std::vector<NvprofMetric>& metrics, const NvprofPrinting& printing)
      : Printout(printout), metrics_(metrics), printing_(printing) {}

  std::vector<std::string> write() {
    for_each_chosen([&](const report::Launch& launch) { add(launch); });
    for (const auto& [id, process] : report.processes()) {
      if (summaries_.contains(&process)) write_summary(process);
    }
    if (last_process_ == nullptr && summaries_.empty()) out << "No events/metrics were profiled.\n";
    std::vector<std::string> unknown;
    for (const NvprofMetric& metric : metrics_) {
      if (!known_.contains(metric.name)) unknown.push_back(metric.name);
    }
    return unknown;
  }

 private:
  using ByKernel = report::ByName<std::vector<Extent>>;

  void add(const report::Launch& launch) {
    // All these metrics take counters.
    if (launch.is_library_call()) return;
    const MetricLookup lookup(report, launch);
    std::vector<Extent> own;
    std::vector<Extent>& extents = printing_.gpu_trace
                                       ? own
                                       : summaries_[launch.process][nvprof_device(launch.device, *launch.process)]
                                                   [nvprof_kernel(*launch.kernel, printing_)];
    extents.resize(metrics_.size());
    for (size_t index = 0; index < metrics_.size(); ++index) {
      // A log of nvprof has them under their own names, and levels only as such.
      const auto logged = metrics_[index].form == "level" ? std::nullopt : lookup.find(metrics_[index].name);
      if (const auto value = logged ? logged : lookup.evaluate(metrics_[index].formula)) {
        extents[index].add(*value);
        known_.insert(metrics_[index].name);
      }
    }
    if (printing_.gpu_trace) write_launch(launch, own);
  }

  void write_trace_row(const Cells& start, const Cells& values) {
    if (printing_.csv) return write_csv_row(in_quotes(start) + values);
    const Cells cells = start + values;
    for (size_t index = 0; index < cells.size(); ++index) {
      out << format("{:>{}}", cells[index], index < start.size() ? 16 : metrics_[index - start.size()].name.size() + 1)
          << (index + 1 < cells.size() ? ' ' : '\n');
    }
  }

  // In the CSV, units have a row of their own.
  void write_launch(const report::Launch& launch, const std::vector<Extent>& extents) {
    Cells names;
    Cells units;
    Cells values;
    for (size_t index = 0; index < metrics_.size(); ++index) {
      const NvprofMetric& metric = metrics_[index];
      names.push_back(printing_.csv ? output::csv_text(metric.name) : metric.name);
      units.emplace_back(metric.form == "percent" ? "%" : metric.form == "rate" ? "GB/s" : "");
      const std::string text = metric_text(metric, extents[index].most, printing_.csv);
      values.push_back(
          extents[index].count == 0 ? "" : text.substr(0, text.size() - (printing_.csv ? units.back().size() : 0)));
    }
    if (std::exchange(last_process_, launch.process) != launch.process) {
      write_nvprof_heading(out, *launch.process, printing_);
      write_trace_row({"Device", "Context", "Stream", "Kernel", "Correlation_ID"}, names);
      if (printing_.csv) write_trace_row(Cells(5), units);
    }
    write_trace_row({nvprof_device(launch.device, *launch.process), std::to_string(launch.context.value_or(1)),
                     std::to_string(launch.stream), nvprof_kernel(*launch.kernel, printing_),
                     std::to_string(launch.correlation.value_or(0))},
                    values);
  }

  void write_summary(const report::Process& process) {
    write_nvprof_heading(out, process, printing_);
    if (!printing_.quiet) out << nvprof_prefix(process, printing_) << "Metric result:\n";
    const Cells headings = {"Device", "Kernel", "Invocations", "Metric Name", "Metric Description",
                            "Min",    "Max",    "Avg"};
    printing_.csv ? write_csv_row(in_quotes(headings)) : write_summary_text(headings);
    for (const auto& [device, kernels] : summaries_[&process]) {
      if (!printing_.csv) out << "Device \"" << device << "\"\n";
      for (const auto& [kernel, extents] : kernels) {
        if (!printing_.csv) out << "    Kernel: " << kernel << '\n';
        for (size_t index = 0; index < metrics_.size(); ++index)
          write_metric(device, kernel, metrics_[index], extents[index]);
      }
    }
  }

  void write_metric(const std::string& device, const std::string& kernel, const NvprofMetric& metric,
                    const Extent& extent) {
    if (extent.count == 0) return;
    Cells cells = {device, kernel, "", metric.name, metric.description};
    if (printing_.csv) cells = in_quotes(cells);
    cells[2] = std::to_string(extent.count);
    for (const double value : {extent.least, extent.most, extent.mean()})
      cells.push_back(metric_text(metric, value, printing_.csv));
    printing_.csv ? write_csv_row(cells) : write_summary_text(cells);
  }

  void write_summary_text(const Cells& cells) {
    out << format("{:>11}  {:>40}  {:>40}  {:>10}  {:>10}  {:>10}\n", cells[2], cells[3], cells[4], cells[5], cells[6],
                  cells[7]);
  }

  const std::vector<NvprofMetric>& metrics_;
  const NvprofPrinting& printing_;
  std::map<const report::Process*, report::ByName<ByKernel>> summaries_;  // By device too.
  std::set<std::string> known_;
  const report::Process* last_process_ = nullptr;
};

}  // namespace

std::vector<NvprofMetric> nvprof_metrics_named(const std::vector<std::string>& names,
                                               std::vector<std::string>& unknown) {
  const auto all = import::nvprof_metrics();
  if (std::ranges::count(names, "all") > 0) return {all.begin(), all.end()};
  std::vector<NvprofMetric> named;
  for (const std::string& name : names) {
    const auto metric = std::ranges::find(all, name, &NvprofMetric::name);
    metric == all.end() ? unknown.push_back(name) : named.push_back(*metric);
  }
  return named;
}

std::vector<std::string> write_nvprof_metrics(const Printout& printout, const std::vector<NvprofMetric>& metrics,
                                              const NvprofPrinting& printing) {
  return NvprofMetricWriter(printout, metrics, printing).write();
}

}  // namespace wg::compat
