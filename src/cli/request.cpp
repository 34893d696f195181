#include "cli/request.h"

#include <filesystem>
#include <iostream>
#include <stdexcept>

#include "base/format.h"
#include "cli/console.h"
#include "cli/remote/offer.h"
#include "cli/remote/server.h"
#include "cli/report_files.h"
#include "gpu/catalogue.h"
#include "gpu/description.h"
#include "output/formats.h"
#include "platform/child.h"
#include "platform/machine.h"
#include "platform/self.h"
#include "record/launch_filter.h"
#include "run/program_survey.h"
#include "run/project_start.h"

namespace wg::cli {
namespace {

// Takes what follows a % from the start of `rest`, and returns what it stands for.
std::string take_pattern(std::string_view& rest) {
  if (rest.starts_with("q{") && rest.find('}') != std::string_view::npos) {
    const std::string name(rest.substr(2, rest.find('}') - 2));
    rest.remove_prefix(name.size() + 3);
    // Taking it for empty would send every rank of a job to one file.
    if (auto value = platform::environment_variable(name)) return *value;
    throw std::invalid_argument(format("%q{{{}}}: that variable is not set", name));
  }
  const char letter = rest.empty() ? '\0' : rest.front();
  rest = rest.substr(rest.empty() ? 0 : 1);
  if (letter == 'p') return std::to_string(platform::process_id());
  if (letter == 'h') return platform::host_name();
  if (letter == '%') return "%";
  throw std::invalid_argument("in a file name, % must begin %p, %h, %q{VARIABLE} or %%");
}

void settle_backend(Request& request) {
  const uint64_t count = request.options.simulated_gpu_count;
  if (count == 0 || count > 16) throw std::invalid_argument("--gpu-count must be from 1 to 16");
  if (!request.gpu_name.empty() || count > 1) {
    if (request.backend == record::Backend::gpu) {
      throw std::invalid_argument("--gpu and --gpu-count are for simulation, so they exclude --backend gpu");
    }
    request.backend = record::Backend::sim;
  }
  if (request.options.checks == record::Checks::all) {
    if (request.backend == record::Backend::gpu)
      throw std::invalid_argument("--checks all is for simulation, so it excludes --backend gpu");
    request.backend = record::Backend::sim;
  }
  if (!request.gpu_name.empty()) request.options.simulated_gpu = gpu::to_text(gpu::choose(request.gpu_name));
  if (request.backend == record::Backend::unknown) {
    request.backend = platform::has_nvidia_gpu() ? record::Backend::gpu : record::Backend::sim;
  }
}

// From here on, whatever stops the run leaves the earlier reports marked as outdated.
void settle_output(Request& request) {
  note_run_under_way("", "");
  request.job = run::place_in_job();
  if (request.job) {
    request.settings.emplace_back("ranks", std::to_string(request.job->size));
    if (!request.job->digest.empty()) request.settings.emplace_back("job", request.job->digest);
  }
  // Ranks cannot share the last run's file, so each has its own, unless the run is only for what it prints.
  if (request.job && !(request.output.empty() && request.present)) {
    request.output = run::pattern_for_rank(request.output, *request.job, request.keeps_output_name ? "" : ".wgr");
  }
  request.output = request.keeps_output_name ? expanded(request.output) : report_path(request.output);
  disown_killed_runs(request.output);
  if (request.force) note_run_under_way(request.output, "");
}

}  // namespace

std::string expanded(std::string_view pattern) {
  std::string_view rest = pattern;
  std::string path;
  while (!rest.empty()) {
    const char letter = rest.front();
    rest.remove_prefix(1);
    path += letter == '%' ? take_pattern(rest) : std::string(1, letter);
  }
  return path;
}

// The extension is judged before expansion, since a host's name may hold dots.
std::string report_path(const std::string& pattern) {
  if (pattern.empty()) return {};
  const std::filesystem::path name = std::filesystem::path(pattern).filename();
  if (name.empty() || name == "." || name == "..") throw std::invalid_argument(format("-o {}: name a file", pattern));
  return expanded(pattern) + (name.has_extension() ? "" : ".wgr");
}

void note_failed_request(Request& request) noexcept try {
  if (!request.command.empty() || !request.output.empty()) settle_output(request);
} catch (const std::exception&) {
  // The first error is the one to give.
}

void settle_request(Request& request) {
  if (request.served.folder.empty()) settle_output(request);
  const record::FilterOptions& filter = request.options.filter;
  // These throw now what would otherwise be thrown inside the program.
  const record::LaunchCounter counter(filter);
  const record::OpenRanges ranges(filter);
  if (filter.count == 0) throw std::invalid_argument("--launch-count must be at least 1");
  if (request.duration == 0.0) throw std::invalid_argument("--duration must be more than 0");
  if (request.time_limit == 0.0) throw std::invalid_argument("--time-limit must be more than 0");
  request.log = expanded(request.log);
  request.keep_records = expanded(request.keep_records);
  settle_backend(request);
  if (request.command.empty() || !request.remote.host.empty()) return;
  run::take_from_project(request, say);
  run::refuse_misfit(
      platform::find_program(platform::as_shell_finds_it(request.command[0])).value_or(request.command[0]));
}

void add_backend_options(CommandLine& line, Request& request) {
  using enum record::Backend;
  line.choice("--backend", {unknown, gpu, sim}, request.backend, "auto simulates only where there is no GPU");
  line.option("--gpu", "NAME|FILE", request.gpu_name, "Simulate this GPU: t4, rtx3090, a100, h100, ...");
}

bool read_request(CommandLine& line, Request& request) {
  record::FilterOptions& filter = request.options.filter;
  std::string from_start = "on";
  std::string format_name = "text";
  line.option("-o,--output", "FILE", request.output, "The report file; %p, %h and %q{VARIABLE} expand");
  line.flag("-f,--force", request.force, "Replace the report file if it exists");
  add_backend_options(line, request);
  line.option("--gpu-count", "N", request.options.simulated_gpu_count, "Simulate N such GPUs");
  line.option("-k,--kernel", "NAME|regex:R", filter.kernel, "Only kernels with this function name");
  line.option("-s,--launch-skip", "N", filter.skip, "Skip the first N launches that match");
  line.option("-c,--launch-count", "N", filter.count, "At most N launches in each process");
  line.option("--nvtx-include", "RANGE", filter.nvtx_range, "Only launches made while this NVTX range is open");
  line.choice("--profile-from-start", {"on", "off"}, from_start, "off waits for cudaProfilerStart");
  line.seconds("--delay", request.delay, "Start recording after this time");
  line.seconds("--duration", request.duration, "Record for this long; the program runs on");
  line.seconds("--time-limit", request.time_limit, "End the run after this long, with the answer so far");
  line.flag("--fast", request.options.fast, "Simulate each kernel and shape once, and a sample of a huge grid");
  line.choice("--checks", {record::Checks::off, record::Checks::standard, record::Checks::all}, request.options.checks,
              "How hard the simulator looks for bugs. all looks at every launch, and at streams");
  line.flag("--no-reuse", request.options.no_reuse, "Execute and count even a launch that repeats an earlier one");
  line.flag("--no-source", request.options.no_source, "Leave source files, PTX and machine code out of the report");
  line.option("--configuration", "NAME", request.configuration, "Of a .vcxproj; by default, the one built last");
  line.choice("--format", {"text", "msbuild"}, format_name, "msbuild gives the verdict as Visual Studio's errors");
  line.option("--log", "FILE", request.log, "Append a diagnostic log of every process");
  line.option("--keep-records", "DIR", request.keep_records, "Keep the raw records in this new folder");
  remote::add_options(line, request);
  remote::add_served_options(line);
  line.program(request.command);
  try {
    if (!line.parse()) return false;
  } catch (const std::exception&) {
    note_failed_request(request);
    throw;
  }

  filter.from_start = from_start == "on";
  request.settings = line.given();
  remote::take_served_options(line, request);
  settle_request(request);
  remote::settle_options(request);
  if (format_name == "msbuild") {
    request.present = [](const report::Report& report, bool) { output::write_msbuild(std::cerr, report, {}); };
  }
  return true;
}

}  // namespace wg::cli
