#include "analysis/launch_profile.h"

#include <cstdlib>

#include "analysis/rerun.h"

namespace wg::analysis {
namespace {

const std::string& recorded_command(const report::Launch& launch) {
  return launch.process->run->command.empty() ? launch.process->command : launch.process->run->command;
}

// Other profilers often record the name of a process, and not how it was started.
bool is_name_alone(const report::Launch& launch) {
  return launch.process->run->backend == record::Backend::imported &&
         recorded_command(launch).find(' ') == std::string::npos;
}

std::string program_of(const report::Launch& launch) {
  const std::string& command = recorded_command(launch);
  if (command.empty()) return "PROGRAM";
  if (!is_name_alone(launch)) return command;
  const size_t slash = command.find_last_of("/\\");
  const std::string_view name = std::string_view(command).substr(slash + 1);
  for (const std::string_view interpreter : {"python", "julia", "java"}) {
    if (name.starts_with(interpreter)) return command + " ARGUMENTS";
  }
  return slash == std::string::npos ? "./" + command : command;
}

}  // namespace

std::string command_for_details(const report::Launch& launch) {
  const report::Run& run = *launch.process->run;
  return warpglass_for(run) + " " + run.shell_line({"--set", "full", "-k", launch.kernel->name}) + " " +
         program_of(launch);
}

std::string note_on_command(const report::Launch& launch) {
  if (launch.process->run->backend != record::Backend::imported) return "";
  const char* lack = recorded_command(launch).empty() ? "The file lacks the program and its arguments. "
                     : is_name_alone(launch)          ? "The file lacks the program's arguments, if it had any. "
                                                      : "";
  return format("{}If it launched this kernel before the recording began, add those launches to -s.", lack);
}

std::string command_for_launch(const report::Report& report, const report::Launch& launch) {
  const report::Run& run = *launch.process->run;
  std::vector<std::string> words = {"--set", "full"};
  // These decide which launches count.
  for (const char* name : {"--gpu", "--gpu-count", "--nvtx-include", "--profile-from-start", "--delay"}) {
    if (!run.setting(name).empty()) words.insert(words.end(), {name, run.setting(name)});
  }
  // The report does not say which kernels a run skipped, so such a run's own filter must go on counting.
  const uint64_t skipped = std::strtoull(run.setting("--launch-skip").c_str(), nullptr, 10);
  const std::string kernel = skipped == 0 ? launch.kernel->name : run.setting("--kernel");
  if (!kernel.empty()) words.insert(words.end(), {"-k", kernel});
  // Filters count within each process.
  if (const uint64_t skip = skipped + report.launches_before(launch, skipped == 0)) {
    words.insert(words.end(), {"-s", std::to_string(skip)});
  }
  words.insert(words.end(), {"-c", "1", "--"});
  return warpglass_for(run) + " " + run.shell_line(words) + " " + program_of(launch);
}

}  // namespace wg::analysis
