// nvprof's command line, by its public manual. docs/ncu-and-nvprof.md has a row for each option.
#include <algorithm>
#include <iostream>

#include "analysis/wording.h"
#include "cli/commands.h"
#include "cli/stand_in/stand_in.h"
#include "compat/nvprof_output.h"
#include "output/page.h"
#include "run/plan.h"

namespace wg::cli {
namespace {

constexpr IgnoredOption ignored_by_nvprof[] = {
    {"--aggregate-mode"},
    {"--annotate-mpi"},
    {"--concurrent-kernels"},
    {"--context-name"},
    {"--continuous-sampling-interval"},
    {"--cpu-profiling"},
    {"--cpu-thread-tracing"},
    {"--dependency-analysis", false},
    {"--device-buffer-size"},
    {"--device-cdp-buffer-size"},
    {"-e,--events"},
    {"--event-collection-mode"},
    {"--openacc-profiling"},
    {"--openmp-profiling"},
    {"--print-openacc-summary", false},
    {"--print-summary-per-gpu", false},
    {"--process-name"},
    {"--profile-api-trace"},
    {"--profiling-semaphore-pool-size"},
    {"--stream-name"},
    {"--system-profiling"},
    {"--trace"},
    {"--track-memory-allocations"},
    {"--unified-memory-profiling"},
};

struct NvprofOptions {
  std::vector<std::string> metrics;
  std::string kernels;
  record::ReplayMode replay_mode = record::ReplayMode::guarded;
  bool summary = false;
  bool follows_children = false;
  bool analysis_metrics = false;
  bool lists_metrics = false;
  compat::NvprofPrinting printing;
};

void add_nvprof_options(CommandLine& line, StandIn& tool, NvprofOptions& options) {
  compat::NvprofPrinting& printing = options.printing;
  line.option("-o,--export-profile,--output-profile", "FILE", tool.request.output,
              "Write a report, in warpglass's format");
  line.flag("-f,--force-overwrite", tool.request.force, "Replace the report if it exists");
  line.option("-i,--import-profile", "FILE", tool.imported, "Print a report, or any file that show opens");
  line.flag("-s,--print-summary", options.summary, "Sum up GPU activities and API calls; the default");
  line.flag("--print-gpu-summary", printing.gpu_summary, "Sum up kernels and copies");
  line.flag("--print-api-summary", printing.api_summary, "Sum up API calls");
  line.flag("--print-gpu-trace", printing.gpu_trace, "List each kernel and copy");
  line.flag("--print-api-trace", printing.api_trace, "List each API call");
  line.list("-m,--metrics", options.metrics, "These metrics, by nvprof's names, or all");
  line.flag("--analysis-metrics", options.analysis_metrics, "Collect all counters, for the report");
  line.option("--kernels", "NAME|ID", options.kernels, "Only these: a pattern, or CONTEXT:STREAM:NAME:INVOCATION");
  line.choice("--replay-mode", {record::ReplayMode::kernel, record::ReplayMode::application}, options.replay_mode,
              "Repeat each kernel, or the whole program");
  line.flag("--profile-child-processes", options.follows_children, "Taken, but children are always profiled");
  line.flag("--csv", printing.csv, "Print comma-separated values");
  line.choice("-u,--normalized-time-unit", {"auto", "col", "s", "ms", "us", "ns"}, printing.time_unit,
              "The unit of times");
  line.yes_or_no("--demangling", printing.demangles, "Print signatures, and not mangled names");
  line.flag("--quiet", printing.quiet, "Leave out the lines that start with ==");
  line.flag("--query-metrics", options.lists_metrics, "List the metrics");
  line.flag("-V,--version", tool.wants_version, "Name the release");
  tool.add_options(ignored_by_nvprof);
}

void list_nvprof_metrics() {
  std::vector<std::string> none;
  std::cout << format("Available Metrics:\n{:>40}   Description\nDevice 0 (any GPU):\n", "Name");
  for (const compat::NvprofMetric& metric : compat::nvprof_metrics_named({"all"}, none)) {
    std::cout << format("{:>40}:  {}\n", metric.name, metric.description);
  }
}

std::vector<compat::NvprofMetric> settle_metrics(StandIn& tool, const NvprofOptions& options) {
  std::vector<std::string> unknown;
  std::vector<compat::NvprofMetric> metrics = compat::nvprof_metrics_named(options.metrics, unknown);
  if (!unknown.empty()) {
    const std::string problem =
        format("--metrics {}: not supported. --query-metrics lists those that are", analysis::listed(unknown, 99));
    if (metrics.empty()) throw std::invalid_argument(problem);
    tool.warn(problem + ".");
  }
  record::Options& run = tool.request.options;
  run.trace_only = metrics.empty() && !options.analysis_metrics;
  run.counters = {.set = options.analysis_metrics ? record::MetricSet::full : record::MetricSet::none,
                  .all_launches = true,
                  .replay_mode = options.replay_mode};
  for (const compat::NvprofMetric& metric : metrics) {
    for (std::string& name : metric.formula.names()) run.counters.metrics.push_back(std::move(name));
  }
  return metrics;
}

void print_nvprof_report(const StandIn& tool, const NvprofOptions& options,
                         const std::vector<compat::NvprofMetric>& metrics, const compat::Printout& printout) {
  compat::NvprofPrinting printing = options.printing;
  std::string prefix = "======== ";
  for (const auto& [id, process] : printout.report.processes()) {
    if (printing.is_import || printing.quiet || process.api_calls == 0) continue;
    prefix = compat::nvprof_prefix(process, printing);
    printout.out << format("{}NVPROF is profiling process {}, command: {}\n", prefix, process.pid,
                           output::printable(process.command));
  }
  const bool names_a_view =
      options.summary || printing.gpu_summary || printing.api_summary || printing.gpu_trace || printing.api_trace;
  if (options.summary || !names_a_view) printing.gpu_summary = printing.api_summary = true;
  if (names_a_view || tool.request.output.empty()) {
    if (metrics.empty()) {
      compat::write_nvprof_times(printout, printing);
    } else {
      tool.warn_of_missing(compat::write_nvprof_metrics(printout, metrics, printing));
    }
  }
  if (!printing.quiet) tool.name_saved_report(prefix + "Generated result file: ");
}

}  // namespace

int nvprof_command(CommandLine& line) {
  StandIn tool(line, std::cerr, "======== Warning: warpglass: ");
  tool.request.keeps_output_name = true;
  NvprofOptions options;
  add_nvprof_options(line, tool, options);
  if (!line.parse()) return 0;
  if (tool.wants_version) std::cout << run::release_name << ", standing in for nvprof\n";
  if (options.lists_metrics) list_nvprof_metrics();
  if (tool.wants_version || options.lists_metrics) return 0;

  tool.warns_among_csv = options.printing.csv;
  const std::vector<compat::NvprofMetric> metrics = settle_metrics(tool, options);
  if (!metrics.empty() && (options.printing.api_trace || options.printing.api_summary)) {
    tool.warn("API calls are not printed together with --metrics.");
  }
  const std::string& kernels = options.kernels;
  const bool is_id =
      std::ranges::count(kernels, ':') >= 3 && kernels.find_first_not_of("0123456789") == kernels.find(':');
  if (const std::string name = is_id ? tool.read_kernel_id(kernels, "--kernels") : kernels; !name.empty()) {
    tool.request.options.filter.kernel = "regex:" + name;
    tool.request.options.filter.name_base = "demangled";
  }
  options.printing.is_import = !tool.imported.empty();
  return tool.run([&](const compat::Printout& printout) { print_nvprof_report(tool, options, metrics, printout); });
}

}  // namespace wg::cli
