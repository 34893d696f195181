#include "cli/stand_in/stand_in.h"

#include <filesystem>
#include <iostream>

#include "analysis/causes/diagnosis.h"
#include "analysis/compare/summary.h"
#include "analysis/wording.h"
#include "base/text.h"
#include "cli/launcher.h"
#include "cli/report_files.h"
#include "cli/report_target.h"
#include "output/page.h"
#include "record/launch_filter.h"

namespace wg::cli {
namespace {

std::optional<int64_t> id_in(std::string_view text, const char* option) {
  if (text.empty()) return std::nullopt;
  if (const auto id = base::parse_number<int64_t>(text)) return id;
  throw std::invalid_argument(format("{}: '{}' is not supported there; only a number is", option, text));
}

}  // namespace

StandIn::~StandIn() {
  if (std::uncaught_exceptions() == 0 || is_settled_ || !imported.empty()) return;
  request.present = [](const report::Report&, bool) {};
  try {
    if (!request.output.empty()) request.output = name_report(request.output);
  } catch (const std::exception&) {
    request.output.clear();
  }
  note_failed_request(request);
}

void StandIn::add_options(std::span<const IgnoredOption> ignored) {
  line_.list("--devices", devices_, "Only launches on these GPUs");
  line_.yes_or_no("--profile-from-start", request.options.filter.from_start, "off waits for cudaProfilerStart");
  line_.option("--log-file", "FILE", log_file_, "Print to this file");
  add_backend_options(line_, request);
  for (const auto& [names, takes_value] : ignored) line_.ignore(names, takes_value);
  line_.program(request.command, false);
  line_.allow_abbreviations();
}

std::string StandIn::read_kernel_id(const std::string& id, const char* option) {
  // A name may hold colons itself.
  const size_t first = id.find(':');
  const size_t second = first == std::string::npos ? first : id.find(':', first + 1);
  const size_t last = id.rfind(':');
  if (second == std::string::npos || last == second) {
    throw std::invalid_argument(
        format("{} {}: write it as CONTEXT:STREAM:NAME:INVOCATION, as in ::gemm:2", option, id));
  }
  choice_.context = id_in(id.substr(0, first), option);
  choice_.stream = id_in(id.substr(first + 1, second - first - 1), option);
  request.options.filter.invocations = id.substr(last + 1);
  return id.substr(second + 1, last - second - 1);
}

void StandIn::warn(const std::string& message) const {
  std::cerr << warning_ + output::printable(warns_among_csv ? base::replaced(message, ",", ";") : message) + "\n";
}

void StandIn::warn_of_missing(const std::vector<std::string>& metrics) const {
  if (!metrics.empty()) warn(format("there is no value for {}.", analysis::listed(metrics, SIZE_MAX)));
}

void StandIn::name_saved_report(const std::string& start) const {
  if (!has_saved_) return;
  *out_ << start << output::printable(std::filesystem::absolute(request.output).string()) << '\n';
  warn("the report is in warpglass's format. Open it with warpglass show, or with -i.");
}

// Only once the program has ended, so that it does not inherit the file.
void StandIn::open_log() {
  if (log_path_.empty()) return;
  log_.open(log_path_);
  if (!log_) throw std::system_error(errno, std::generic_category(), "--log-file " + log_path_);
  out_ = &log_;
}

void StandIn::present(const report::Report& report, const Print& print) {
  if (report.run().is_simulated()) {
    warn(format("these numbers come from a {}, and were not measured. Times are estimates.",
                analysis::source_of(report)));
  }
  const analysis::Diagnosis diagnosis(report);
  for (const analysis::Cause& cause : diagnosis.causes())
    warn(format("{}: {} {}", cause.id, cause.message, cause.fix_with_command()));
  open_log();
  print({*out_, report, choice_});
  if (!out_->flush()) throw std::runtime_error("cannot write the output");
}

void StandIn::prepare_run() {
  record::FilterOptions& filter = request.options.filter;
  // Inside the program a launch's device and stream are not known, so the counting waits until they are.
  if (choice_.names_a_place()) {
    choice_.filter = {.skip = std::exchange(filter.skip, 0),
                      .count = std::exchange(filter.count, UINT64_MAX),
                      .invocations = std::exchange(filter.invocations, ""),
                      .count_by = std::exchange(filter.count_by, "")};
    if (request.ends_at_count) warn("--kill has no effect together with a choice of device, context or stream.");
    if (!request.output.empty())
      warn("the choice of device, context or stream applies to what is printed, not to the report file.");
  }
  for (auto& [name, value] : line_.given()) {
    // Causes quote the filter under warpglass's own name for it.
    request.settings.emplace_back(name == "--kernel-name" || name == "--kernels" ? "--kernel" : name, value);
  }
  if (!request.output.empty()) request.output = name_report(request.output);
  is_settled_ = true;
  settle_request(request);
}

int StandIn::run(const Print& print) {
  if (imported.empty() == request.command.empty()) {
    throw std::invalid_argument(imported.empty() ? "no program was given, and no file with -i"
                                                 : "give a program or -i, not both");
  }
  for (const auto& [name, value] : line_.ignored()) {
    if (name == "--clock-control" && value == "none") continue;
    warn(format("{}{}{} is not supported, and has no effect.", name, value.empty() ? "" : " ", value));
  }
  for (const std::string& device : devices_) {
    if (device != "all") choice_.devices.push_back(id_in(device, "--devices").value_or(0));
  }
  const record::LaunchCounter throws_for_a_bad_pattern(request.options.filter);
  if (log_file_ == "stdout" || log_file_ == "%1") {
    out_ = &std::cout;
  } else if (log_file_ == "stderr" || log_file_ == "%2") {
    out_ = &std::cerr;
  } else if (!log_file_.empty()) {
    const std::optional<run::JobPlace> job = imported.empty() ? run::place_in_job() : std::nullopt;
    log_path_ = expanded(job ? run::pattern_for_rank(log_file_, *job, "") : log_file_);
    refuse_to_destroy(log_path_, imported.empty() ? request.command : std::vector{imported});
    if (!std::ofstream(log_path_, std::ios::app))
      throw std::system_error(errno, std::generic_category(), "--log-file " + log_path_);
  }
  if (imported.empty()) {
    request.present = [&](const report::Report& report, bool is_kept) {
      has_saved_ = is_kept && !request.output.empty();
      present(report, print);
    };
    prepare_run();
    return launch(request);
  }
  if (!request.output.empty())
    throw std::invalid_argument("-o is not supported with -i. To convert a file: warpglass merge -o OUT FILE");
  choice_.filter = request.options.filter;
  with_report(imported, [&](const report::Report& report) { present(report, print); });
  return 0;
}

}  // namespace wg::cli
