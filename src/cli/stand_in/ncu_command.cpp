// Nsight Compute's command line, by its public manual. docs/ncu-and-nvprof.md has a row for each option.
#include <filesystem>
#include <iostream>

#include "analysis/wording.h"
#include "cli/commands.h"
#include "cli/stand_in/ncu_config.h"
#include "cli/stand_in/stand_in.h"
#include "compat/ncu_output.h"
#include "output/page.h"
#include "platform/self.h"
#include "record/launch_filter.h"
#include "run/plan.h"

namespace wg::cli {
namespace {

// None of these changes which launches are profiled. One that does is refused, as an unknown option.
constexpr IgnoredOption ignored_by_ncu[] = {
    {"--app-replay-buffer"},
    {"--app-replay-match"},
    {"--app-replay-mode"},
    {"--cache-control"},
    {"--call-stack", false},
    {"--call-stack-type"},
    {"--check-exit-code"},
    {"--chips"},
    {"--clock-control"},
    {"--graph-profiling"},
    {"--open-in-ui", false},
    {"--pipeline-boost-state"},
    {"--pm-sampling-buffer-size"},
    {"--pm-sampling-interval"},
    {"--pm-sampling-max-passes"},
    {"--print-fp", false},
    {"--print-metric-instances"},
    {"--print-rule-details", false},
    {"--rule"},
    {"--section-folder"},
    {"--section-folder-recursive"},
    {"--source-folders"},
    {"--verbose", false},
    {"--sampling-buffer-size,--warp-sampling-buffer-size"},
    {"--sampling-interval,--warp-sampling-interval"},
    {"--sampling-max-passes,--warp-sampling-max-passes"},
};

struct NcuOptions {
  std::string set;
  std::vector<std::string> sections;
  std::vector<std::string> metrics;
  std::string kernel_regex;
  std::string kernel_id;
  std::string processes = "all";
  record::ReplayMode replay_mode = record::ReplayMode::guarded;
  std::string details = "header";
  bool all_details = false;
  bool nvtx = false;
  bool imports_source = true;
  bool reads_config = true;
  std::string config_path;
  bool quiet = false;
  bool lists_sets = false;
  bool lists_sections = false;
  bool lists_metrics = false;
  std::string query_mode;
  compat::NcuPrinting printing;

  bool names_metrics() const { return !set.empty() || !sections.empty() || !metrics.empty(); }
};

void add_ncu_options(CommandLine& line, StandIn& tool, NcuOptions& options) {
  record::FilterOptions& filter = tool.request.options.filter;
  compat::NcuPrinting& printing = options.printing;
  const std::vector<std::string> bases = {"function", "demangled", "mangled"};
  line.option("-o,--export", "FILE", tool.request.output, "Write a report, in warpglass's format");
  line.flag("-f,--force-overwrite", tool.request.force, "Replace the report if it exists");
  line.option("-i,--import", "FILE", tool.imported, "Print a report, or any file that show opens");
  line.option("-k,--kernel-name", "NAME|regex:R", filter.kernel, "Only kernels with this name");
  line.option("--kernel-regex", "R", options.kernel_regex, "The older form of -k regex:R");
  line.choice("--kernel-name-base,--kernel-regex-base", bases, filter.name_base, "Which name -k and --kernel-id go by");
  line.option("--kernel-id", "ID", options.kernel_id, "CONTEXT:STREAM:[regex:]NAME:INVOCATION");
  line.option("-c,--launch-count", "N", filter.count, "At most N launches");
  line.option("-s,--launch-skip", "N", filter.skip, "Skip the first N launches that match");
  line.option("--launch-skip-before-match", "N", filter.skip_before_match, "Skip the first N launches of any kernel");
  line.flag("--nvtx", options.nvtx, "Taken, but NVTX ranges are always recorded");
  line.repeated("--nvtx-include", "RANGES", filter.included_ranges, "Only launches within these ranges");
  line.repeated("--nvtx-exclude", "RANGES", filter.excluded_ranges, "No launches within these ranges");
  line.choice("--target-processes", {"all", "application-only"}, options.processes, "Whether children are profiled");
  line.list("--target-processes-filter", filter.processes,
            "Only programs of these names, or regex:R; not exclude:NAME");
  line.choice("--filter-mode", {"global", "per-gpu", "per-launch-config"}, filter.count_by,
              "What -s and -c count within");
  line.flag("--disable-profiler-start-stop", filter.ignores_start_stop,
            "Ignore cudaProfilerStart and cudaProfilerStop");
  line.yes_or_no("--kill", tool.request.ends_at_count, "End the program once -c launches are profiled");
  line.option("--set", "SET", options.set, "A set of sections; basic by default");
  line.list("--section", options.sections, "These sections");
  line.list("--metrics", options.metrics, "These metrics");
  line.choice("--replay-mode", {record::ReplayMode::kernel, record::ReplayMode::application}, options.replay_mode,
              "Repeat each kernel, or the whole program");
  line.yes_or_no("--import-source", options.imports_source, "Keep source files in the report");
  line.choice("--page", {"details", "raw", "source", "session"}, printing.page,
              "Labels by section, metrics by name, counts by instruction, or the run");
  line.choice("--print-details", {"header", "body", "all"}, options.details,
              "Which tables of each section are printed");
  line.flag("--details-all", options.all_details, "The older form of --print-details all");
  line.choice("--print-source", {"sass", "ptx", "cuda", "cuda,sass"}, printing.source,
              "Whether the source page has lines");
  line.choice("--print-nvtx-rename", {"none", "kernel"}, printing.nvtx_rename,
              "Name a kernel after the NVTX range around it");
  line.flag("--csv", printing.csv, "Print comma-separated values");
  line.choice("--print-units,--units", {"auto", "base"}, printing.units, "Whether units are scaled");
  line.choice("--print-summary,--summary", {"none", "per-kernel", "per-gpu"}, printing.summary,
              "Sum up each kernel and shape");
  line.choice("--print-kernel-base", bases, printing.kernel_base, "Which name is printed");
  line.choice("--print-metric-name", {"label", "name", "label-name"}, printing.metric_name, "How rows are named");
  line.yes_or_no("--apply-rules", printing.advice, "Print advice after the sections");
  line.flag("--quiet", options.quiet, "Leave out the ==PROF== lines");
  line.yes_or_no("--config-file", options.reads_config, "Take further options from config.ncu-cfg");
  line.option("--config-file-path", "FILE", options.config_path, "Take them from this file");
  line.flag("--list-sets", options.lists_sets, "List the sets");
  line.flag("--list-sections", options.lists_sections, "List the sections");
  line.flag("--query-metrics", options.lists_metrics, "List the metrics that warpglass describes");
  line.choice("--query-metrics-mode", {"base", "suffix", "all"}, options.query_mode,
              "Whether their suffixes are listed");
  line.flag("-v,--version", tool.wants_version, "Name the release");
  tool.add_options(ignored_by_ncu);
}

// False if no list was asked for.
bool print_lists(const StandIn& tool, const NcuOptions& options) {
  const bool lists_metrics = options.lists_metrics || !options.query_mode.empty();
  if (tool.wants_version) std::cout << run::release_name << ", standing in for ncu\n";
  if (options.lists_sets) compat::write_ncu_sets(std::cout);
  if (options.lists_sections) compat::write_ncu_sections(std::cout);
  if (lists_metrics) {
    tool.warn("this list is the same for every chip. For all that one chip can measure: warpglass metrics --chip CHIP");
    compat::write_ncu_metric_names(std::cout, !options.query_mode.empty() && options.query_mode != "base");
  }
  return tool.wants_version || options.lists_sets || options.lists_sections || lists_metrics;
}

// Scripts open NAME.ncu-rep afterwards. %i is the lowest number that names no file yet.
std::string ncu_report_pattern(std::string pattern) {
  if (!pattern.ends_with(".ncu-rep") && !pattern.ends_with(".wgr")) pattern += ".ncu-rep";
  const size_t mark = pattern.find("%i");
  if (mark == std::string::npos) return pattern;
  for (uint64_t number = 1;; ++number) {
    std::string numbered = std::string(pattern).replace(mark, 2, std::to_string(number));
    if (!std::filesystem::exists(expanded(numbered))) return numbered;
  }
}

// ncu writes numbers as the locale does, so scripts set this one to be rid of the commas.
bool asks_for_plain_numbers() {
  std::string locale;
  for (const char* name : {"LC_ALL", "LC_NUMERIC", "LANG"}) {
    if (locale.empty()) locale = platform::environment_variable(name).value_or("");
  }
  return locale == "C" || locale == "POSIX" || locale.starts_with("C.");
}

void settle_filter(StandIn& tool, const NcuOptions& options) {
  record::FilterOptions& filter = tool.request.options.filter;
  if (!options.kernel_regex.empty()) filter.kernel = "regex:" + options.kernel_regex;
  if (!options.kernel_id.empty()) {
    const std::string name = tool.read_kernel_id(options.kernel_id, "--kernel-id");
    if (!name.empty() && !filter.kernel.empty()) throw std::invalid_argument("-k and --kernel-id both name kernels");
    if (!name.empty()) filter.kernel = name;
  }
  if (options.processes != "all") filter.only_child_of = platform::process_id();
  if (filter.count_by == "global") filter.count_by.clear();
  for (const std::string& entry : filter.processes) {
    if (entry.starts_with("exclude-tree:"))
      throw std::invalid_argument("--target-processes-filter: exclude-tree: is not supported");
    record::admits_program({entry}, "");  // It throws for a bad pattern.
  }
  if (tool.request.ends_at_count && !filter.count_by.empty()) {
    throw std::invalid_argument(
        format("--kill cannot know when --filter-mode {} has had its last launch", filter.count_by));
  }
  if (!tool.imported.empty() && !(filter.included_ranges.empty() && filter.excluded_ranges.empty())) {
    throw std::invalid_argument("--nvtx-include and --nvtx-exclude are not supported with -i");
  }
}

void print_ncu_report(const StandIn& tool, const NcuOptions& options, const compat::NcuMetrics& asked,
                      const compat::Printout& printout) {
  const auto& [out, report, choice] = printout;
  const bool was_run = tool.imported.empty();
  for (const auto& [id, process] : report.processes()) {
    if (!was_run || options.quiet || (process.api_calls == 0 && process.tallies.empty())) continue;
    out << format("==PROF== Connected to process {} ({})\n==PROF== Disconnected from process {}\n", process.pid,
                  output::printable(process.command), process.pid);
  }
  uint64_t launches = report.kernel_totals().size();
  if (tool.request.output.empty() || !options.printing.page.empty() || options.printing.summary != "none") {
    const bool as_recorded = !was_run && !options.names_metrics();
    compat::NcuMetrics metrics = as_recorded ? compat::NcuMetrics::as_recorded(report.run()) : asked;
    metrics.set_details(options.details);
    const compat::NcuPrinted printed = compat::write_ncu(printout, metrics, options.printing);
    if (printed.launches_without_source > 0) {
      tool.warn(format("{} no counts for each instruction{}.",
                       analysis::counted(printed.launches_without_source, "launch") +
                           (printed.launches_without_source == 1 ? " has" : " have"),
                       options.printing.source.starts_with("cuda") ? ", or no lines, which need -lineinfo" : ""));
    }
    if (options.printing.nvtx_rename == "kernel" && report.activity_count("nvtx_range") == 0) {
      tool.warn("--print-nvtx-rename has no effect: the report has no NVTX range.");
    }
    launches = printed.launches;
    tool.warn_of_missing({printed.unknown_metrics.begin(), printed.unknown_metrics.end()});
  }
  if (launches == 0) out << "==WARNING== No kernels were profiled.\n";
  if (!options.quiet) tool.name_saved_report("==PROF== Report: ");
}

}  // namespace

int ncu_command(CommandLine& line) {
  StandIn tool(line, std::cout, "==WARNING== warpglass: ");
  tool.name_report = ncu_report_pattern;
  NcuOptions options;
  add_ncu_options(line, tool, options);
  if (!line.parse() || print_lists(tool, options)) return 0;
  if (options.reads_config) line.parse_with_defaults(ncu_config_options(options.config_path, !tool.imported.empty()));

  if (options.all_details) options.details = "all";
  compat::NcuMetrics asked(options.set, options.sections, options.metrics);
  asked.set_details(options.details);
  for (const std::string& request : asked.left_out()) tool.warn(request + " is not supported, and prints nothing.");
  settle_filter(tool, options);
  Request& request = tool.request;
  request.options.counters = asked.counters();
  if (options.printing.page == "source") request.options.counters.set = record::MetricSet::full;
  request.options.counters.replay_mode = options.replay_mode;
  request.options.no_source = !options.imports_source;
  options.printing.is_import = !tool.imported.empty();
  options.printing.groups_digits = !asks_for_plain_numbers();
  options.printing.raw_has_everything = options.metrics.empty() || asked.has_sections();
  return tool.run([&](const compat::Printout& printout) { print_ncu_report(tool, options, asked, printout); });
}

}  // namespace wg::cli
