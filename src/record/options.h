// What warpglass tells a profiled process.
//
// A run has a private folder, named in the variable WARPGLASS_RUN. It holds the options, and each process's records.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/fields.h"
#include "record/modes.h"

namespace wg::record {

inline constexpr const char* run_folder_variable = "WARPGLASS_RUN";

// Of warps, for each launch that --fast executes.
inline constexpr uint64_t fast_instruction_budget = 100'000'000;

// Which launches enter the report. Each process counts its own launches.
struct FilterOptions {
  std::string kernel;  // A bare function name, or "regex:" and a pattern to search it for.
  uint64_t skip = 0;
  uint64_t count = UINT64_MAX;
  std::string nvtx_range;
  bool from_start = true;
  uint64_t window_start = 0;  // From --delay and --duration, as times.
  uint64_t window_end = UINT64_MAX;

  // What the ncu and nvprof command lines add.
  std::string name_base;    // What `kernel` is matched against: "demangled", "mangled", or else the bare name.
  std::string invocations;  // A regular expression for the numbers, from 1, of each kernel's launches.
  uint64_t skip_before_match = 0;
  std::vector<std::string> included_ranges;  // As record/open_ranges.h reads them.
  std::vector<std::string> excluded_ranges;
  uint64_t only_child_of = 0;          // The process id of warpglass, if the program's own children are to be left out.
  std::vector<std::string> processes;  // Names of programs, each perhaps after "regex:" or "exclude:".
  std::string count_by;  // "per-gpu" or "per-launch-config": `skip` and `count` apply to each of those by itself.
  bool ignores_start_stop = false;

  friend bool operator==(const FilterOptions&, const FilterOptions&) = default;
  WG_FIELDS(kernel, skip, count, nvtx_range, from_start, window_start, window_end, name_base, invocations,
            skip_before_match, included_ranges, excluded_ranges, only_child_of, processes, count_by,
            ignores_start_stop);
};

// What the collector measures on a GPU.
struct CounterOptions {
  MetricSet set = MetricSet::none;
  std::vector<std::string> metrics;
  bool all_launches = false;
  bool measure_graphs = false;
  ReplayMode replay_mode = ReplayMode::none;
  uint64_t application_pass = 0;

  // By name, with or without its suffix.
  bool asks_for(std::string_view metric) const {
    return std::ranges::any_of(metrics,
                               [&](const auto& name) { return metric == name || metric.starts_with(name + "."); });
  }

  friend bool operator==(const CounterOptions&, const CounterOptions&) = default;
  WG_FIELDS(set, metrics, all_launches, measure_graphs, replay_mode, application_pass);
};

// What may be spent on simulating launches on a GPU that counters will not cover.
struct SampleOptions {
  uint64_t kernel_ns = 0;
  uint64_t run_ns = 0;
  uint64_t bytes = 0;   // Read from the GPU, in the whole run.
  std::string service;  // Where warpglass starts helpers.

  bool is_wanted() const { return kernel_ns > 0 && run_ns > 0 && bytes > 0; }

  friend bool operator==(const SampleOptions&, const SampleOptions&) = default;
  WG_FIELDS(kernel_ns, run_ns, bytes, service);
};

// What a trace on a GPU may leave out, to cost less.
struct TraceOptions {
  bool no_launch_calls = false;
  bool whole_graphs = false;  // One record for each graph launch, and none for its nodes.

  friend bool operator==(const TraceOptions&, const TraceOptions&) = default;
  WG_FIELDS(no_launch_calls, whole_graphs);
};

// Where the collector looks for CUPTI. warpglass works this out, since the program may have lost its environment.
struct CuptiOptions {
  std::vector<std::string> patterns;
  bool chosen = false;  // By the user, so that even one that the program has loaded comes second.

  friend bool operator==(const CuptiOptions&, const CuptiOptions&) = default;
  WG_FIELDS(patterns, chosen);
};

struct Options {
  bool trace_only = false;
  FilterOptions filter;
  CounterOptions counters;
  SampleOptions samples;
  CuptiOptions cupti;
  TraceOptions trace;
  std::string simulated_gpu;  // A GPU's description in full; empty to suit the program's architecture.
  uint64_t simulated_gpu_count = 1;
  Checks checks = Checks::standard;
  bool fast = false;
  bool no_reuse = false;
  bool no_source = false;
  bool call_stacks = false;
  uint64_t deadline = 0;  // From --time-limit, on the wall clock; 0 if there is none.
  // What a descendant needs in its environment to be profiled, as NAME=VALUE.
  std::vector<std::string> environment;

  friend bool operator==(const Options&, const Options&) = default;
  WG_FIELDS(trace_only, filter, counters, samples, cupti, trace, simulated_gpu, simulated_gpu_count, checks, fast,
            no_reuse, no_source, call_stacks, deadline, environment);
};

std::string options_path(const std::string& run_folder);
void save_options(const std::string& run_folder, const Options& options);
Options load_options(const std::string& run_folder);

// A daemon may first call CUDA when its run is over and the folder is gone. This variable tells it its GPUs.
inline constexpr const char* simulated_gpus_variable = "WARPGLASS_SIMULATED_GPUS";
std::string simulated_gpus_in(const Options& options);
Options options_after_run(std::string simulated_gpus);

// The run that this process belongs to, if any.
std::optional<std::string> current_run_folder();

}  // namespace wg::record
