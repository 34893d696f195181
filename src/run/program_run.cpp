#include "run/program_run.h"

#include <filesystem>
#include <fstream>

#include "platform/self.h"
#include "run/application_replay.h"
#include "run/early_end.h"
#include "run/observations.h"
#include "run/outer_run.h"
#include "run/sample_service.h"

namespace wg::run {
namespace {

// For the program to inherit, and so that its relative paths mean the same to us.
class WorkingFolder {
 public:
  explicit WorkingFolder(const std::string& folder) {
    if (folder.empty()) return;
    earlier_ = std::filesystem::current_path();
    std::filesystem::current_path(folder);
  }
  WorkingFolder(const WorkingFolder&) = delete;
  WorkingFolder& operator=(const WorkingFolder&) = delete;
  ~WorkingFolder() {
    std::error_code deleted;
    if (!earlier_.empty()) std::filesystem::current_path(earlier_, deleted);
  }

 private:
  std::filesystem::path earlier_;
};

platform::Outcome run_program(Run& run, const Plan& plan) {
  // It came between two passes of application replay.
  if (platform::has_outlasted_a_signal()) return platform::interrupted_outcome();
  record::FilterOptions& filter = run.options.filter;
  const uint64_t opening = platform::wall_clock_ns() + static_cast<uint64_t>(plan.delay.value_or(0) * 1e9);
  if (plan.delay) filter.window_start = opening;
  if (plan.duration) filter.window_end = opening + static_cast<uint64_t>(*plan.duration * 1e9);
  if (plan.time_limit && run.options.deadline == 0) {
    run.options.deadline = platform::wall_clock_ns() + static_cast<uint64_t>(*plan.time_limit * 1e9);
  }
  record::save_options(run.folder, run.options);
  EarlyEnd early_end(run, plan);
  const auto on_tick = [&](uint32_t program) {
    run.listener.update_progress();
    early_end.on_tick(program);
  };
  platform::outlast_signals(run.listener.on_start());
  platform::Outcome outcome =
      platform::run_in_foreground({run.command, run.options.environment, on_tick, [&] { early_end.on_interrupt(); },
                                   [&] { run.listener.hide_progress(); }, run.mark()});
  early_end.finish(outcome);
  run.listener.hide_progress();
  return outcome;
}

}  // namespace

// Opened for each entry, so that the program does not inherit it and several runs can share it.
void append_to_log(const std::string& path, const std::string& text) {
  if (path.empty()) return;
  if (!(std::ofstream(path, std::ios::app) << text << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "--log " + path);
  }
}

platform::Outcome record_run(const Plan& plan, const std::string& program, const std::string& folder,
                             Listener& listener) {
  const bool is_on_gpu = plan.backend == record::Backend::gpu;
  const OuterRun outer;
  platform::Guests guests;
  record::Writer notes(folder);
  const WorkingFolder working_folder(plan.working_folder);
  Run run{folder, guests, plan.command, plan.options, notes, listener};
  note_start(run, plan);
  run.command.front() = program;
  is_on_gpu ? prepare_for_gpu(run) : prepare_for_simulator(run);
  if (!is_on_gpu) run.options.samples = {};
  const SampleService samples(run.options.samples, folder);
  run.set_variable(record::run_folder_variable, folder);
  // For the Python package's `capture`. The folder tells it from that of an outer run.
  if (!run.options.filter.from_start) run.set_variable("WARPGLASS_AWAITS_START", folder);
  guests.follow_children(run.options.environment);
  for (const std::string& entry : run.options.environment) append_to_log(plan.log, "environment: " + entry + "\n");
  const auto run_once = [&] { return run_program(run, plan); };
  const bool runs_again = is_on_gpu && run.options.counters.replay_mode == record::ReplayMode::application;
  platform::Outcome outcome = runs_again ? replay_application(run, run_once) : run_once();
  note_end(run, plan, outcome);
  if (guests.is_temporary() && !run.processes().empty()) guests.keep();
  outer.hand_over(run, plan.backend);
  return outcome;
}

}  // namespace wg::run
