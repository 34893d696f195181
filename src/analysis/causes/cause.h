// The causes of an empty, partial or misleading profile.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace wg::analysis {

class Diagnosis;

// What a cause does to the run. All but the first can explain an empty profile.
enum class Effect {
  degrades,  // The launches are there, but lack counters or mislead.
  excludes,  // Launches did not run, or were kept out.
  fails,     // A kernel faulted, or the simulator met what it cannot execute. The exit status is 3.
  loses,     // Data was lost. The report is not complete.
};

enum CauseTrait : unsigned {
  program_bug = 1,     // It fails `check` unless --allow names it, and is never shown beside "Nothing to fix".
  early_exit = 2,      // A program that gave up before its first CUDA call may have it.
  stops_counters = 4,  // It says why counters are missing better than a lack of launches does.
  explains_status = 8  // Its message accounts for the program's exit status.
};

namespace rules {

using Rule = void(Diagnosis&);

// A line for each file of this folder.
Rule program_unreadable, no_cuda_code, no_launch, unknown;
Rule never_started, filtered_out;
Rule cupti_missing, other_profiler, collector_failed, device_graphs_untraced, launch_calls_left_out;
Rule counters_denied, counters_busy, gpu_unsupported, metric_unavailable;
Rule gpu_lacks_code, unnamed_launch_rejected, gpu_kernel_fault;
Rule replay_failed, too_few_launches, counters_capped, replay_unsafe, launch_untimed, graph_only_timed, replay_mismatch;
Rule not_simulated;
Rule file_damaged, import_empty, import_partial, impossible_times;
Rule records_lost;
Rule stub_driver, no_driver, driver_mismatch, devices_hidden;
Rule uninitialised_read, host_access;
Rule report_outdated;
Rule cannot_start, escaped, program_died;
Rule other_ranks_died, ranks_missing;
Rule launch_rejected, launch_call_failed;
Rule data_race;
Rule sampled, time_limit;
Rule simulated_kernel_fault, out_of_bounds;
Rule out_of_memory;
Rule simulator_lacks_code, no_ptx, unsupported_library, unsupported_api, unsupported_ptx, jax_not_simulated;
Rule runtime_stripped;
Rule debug_build;
Rule two_gpus, launches_batched;

template <Rule*... several>
void in_turn(Diagnosis& diagnosis) {
  (several(diagnosis), ...);
}

struct Row {
  std::string_view id;  // Also the heading, and so the anchor, of its section in docs/troubleshooting.md.
  Effect effect;        // Unless its rule knows better.
  Rule* rule;
  unsigned traits = 0;
};

using enum Effect;

// Causes are found and listed in this order, so each comes after all those whose consequences its rule might see.
inline constexpr Row table[] = {
    // The file gives less than it should.
    {"report-outdated", loses, report_outdated},
    {"file-damaged", loses, file_damaged},
    {"import-empty", excludes, import_empty},
    {"import-partial", degrades, import_partial},
    {"impossible-times", degrades, impossible_times},

    // The program cannot get to a GPU.
    {"cannot-start", excludes, cannot_start, early_exit | explains_status},
    {"escaped", loses, escaped},
    {"stub-driver", excludes, stub_driver},
    {"no-driver", excludes, no_driver},
    {"driver-mismatch", excludes, driver_mismatch},
    {"runtime-stripped", excludes, runtime_stripped},
    {"devices-hidden", excludes, devices_hidden},
    {"cupti-missing", loses, cupti_missing},
    {"other-profiler", loses, other_profiler},

    // Any failure below may come from this.
    {"sampled", degrades, sampled},

    // Its kernels do not run.
    {"no-code-for-gpu", excludes, in_turn<gpu_lacks_code, simulator_lacks_code>, program_bug},
    {"no-ptx", fails, no_ptx},
    {"unsupported-library", fails, unsupported_library},
    {"unsupported-api", fails, unsupported_api},
    {"unsupported-ptx", fails, unsupported_ptx},
    {"jax-not-simulated", excludes, jax_not_simulated},
    {"two-gpus", excludes, two_gpus},
    {"out-of-memory", degrades, out_of_memory, program_bug},
    {"launch-rejected", excludes, in_turn<launch_rejected, unnamed_launch_rejected, launch_call_failed>, program_bug},
    {"kernel-fault", fails, in_turn<gpu_kernel_fault, simulated_kernel_fault>, program_bug | stops_counters},

    // They ran, but the report lacks them.
    {"host-access", loses, host_access, program_bug | explains_status},
    {"time-limit", loses, time_limit},
    {"program-died", loses, in_turn<program_died, other_ranks_died>, program_bug | early_exit | explains_status},
    {"collector-failed", loses, collector_failed, stops_counters},
    {"never-started", excludes, never_started},
    {"filtered-out", excludes, filtered_out},
    {"records-lost", loses, records_lost},
    {"ranks-missing", degrades, ranks_missing},

    // The report has them, but lacks counters or misleads.
    {"gpu-unsupported", degrades, gpu_unsupported},
    {"counters-denied", degrades, counters_denied, stops_counters},
    {"counters-busy", degrades, counters_busy, stops_counters},
    {"replay-failed", degrades, replay_failed, stops_counters},
    {"too-few-launches", degrades, too_few_launches},
    {"counters-capped", degrades, counters_capped},
    {"replay-unsafe", degrades, replay_unsafe},
    {"launch-untimed", degrades, launch_untimed},
    {"graph-only-timed", degrades, in_turn<graph_only_timed, device_graphs_untraced>},
    {"replay-mismatch", degrades, replay_mismatch},
    {"not-simulated", degrades, not_simulated},
    {"metric-unavailable", degrades, metric_unavailable},
    {"out-of-bounds", degrades, out_of_bounds, program_bug},
    {"data-race", degrades, data_race, program_bug},
    {"uninitialised-read", degrades, uninitialised_read, program_bug},
    {"debug-build", degrades, debug_build},
    {"launches-batched", degrades, launches_batched},

    // Nothing else explains an empty report.
    {"program-unreadable", degrades, program_unreadable, early_exit},
    {"no-cuda-code", excludes, no_cuda_code, early_exit},
    {"no-launch", excludes, in_turn<launch_calls_left_out, no_launch>, early_exit},
    {"unknown", excludes, unknown},
};

}  // namespace rules

// An id that is not in the table does not compile.
struct CauseId : std::string_view {
  consteval CauseId(const char* id) : std::string_view(id), row(std::ranges::find(rules::table, id, &rules::Row::id)) {
    if (row == std::end(rules::table)) throw std::invalid_argument("no such cause");
  }
  explicit CauseId(const rules::Row& row) : std::string_view(row.id), row(&row) {}
  const rules::Row* row;
};

// Where in the program's code a bug is.
struct CausePlace {
  std::string file;
  uint32_t line = 0;  // 0 without line information.
  std::string instruction;
  std::string kernel;  // Mangled. Empty for the host.
  std::string role;    // "thread 5 of block 0 writes"
  std::string key;     // Equal for equal places.
};

struct Cause {
  CauseId id;
  std::string message;  // What happened, with the evidence.
  std::string fix;
  std::string command;  // To paste, if there is one. It is shown after the fix, on a line of its own.
  Effect effect = id.row->effect;
  std::vector<CausePlace> places;  // The one to fix first; then those that bear on it.

  bool has(CauseTrait trait) const { return (id.row->traits & trait) != 0; }
  bool is_bug() const { return has(program_bug); }
  bool is_severe() const { return effect != Effect::degrades || is_bug(); }
  std::string fix_with_command() const { return command.empty() ? fix : fix + " " + command; }
};

}  // namespace wg::analysis
