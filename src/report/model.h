// What a report holds, as analysis and output see it. docs/report-format.md explains the fields.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/containers.h"
#include "base/format.h"
#include "metrics/metrics.h"
#include "platform/words.h"
#include "record/records.h"
#include "report/rows.h"

namespace wg::report {

using metrics::Value;
using record::Origin;
using record::Shape;
using wg::name_of;

template <class Value>
using ByName = std::map<std::string, Value, std::less<>>;

// The setting of a report that holds neither source nor the text of instructions.
inline constexpr std::string_view no_source_setting = "--no-source";
inline constexpr std::string_view system_setting = "system";

using Metrics = ByName<Value>;

struct Run : RunRow {
  ByName<std::string> settings;  // Options by their long names, as in "--launch-skip", and CUDA's variables.

  // "rank 3", or failing that the host, for a run among several.
  std::string label() const { return rank ? format("rank {}", *rank) : host.empty() ? "a run" : host; }

  bool is_simulated() const { return backend == record::Backend::sim; }
  std::string setting(std::string_view name) const { return base::value_at(settings, name).value_or(""); }

  // The one that its commands are written for. Reports without the setting are from Linux, or were just imported.
  platform::System system() const {
    return enum_named<platform::System>(setting(system_setting))
        .value_or(backend == record::Backend::imported ? platform::this_system : platform::System::gnu_linux);
  }
  bool is_on_windows() const { return system() == platform::System::windows; }
  std::string shell_line(const std::vector<std::string>& words) const { return platform::shell_line(words, system()); }

  // Of the times of calls, copies and ranges.
  Origin origin_of_times() const { return is_simulated() ? Origin::estimated : Origin::measured; }
};

struct LaterRun {
  bool has_started = false;  // Its program did, so the run was killed or is still under way.
  std::string records;       // Its folder, if that is still there.

  std::string_view fate() const { return has_started ? "was killed, or is still running" : "failed at its start"; }
};

struct Process {
  const Run* run;
  int64_t pid;
  std::string command;
  ByName<uint64_t> tallies;
  uint64_t api_calls;
  std::string last_call;
  Id id = 0;
};

struct Device {
  int64_t ordinal;
  std::string name;
  std::string chip;
  ByName<double> attributes;
  const Run* run = nullptr;

  // As in "8.6"; empty if it is not known.
  std::string compute_capability() const {
    const auto major = attributes.find("compute_capability_major");
    const auto minor = attributes.find("compute_capability_minor");
    return major == attributes.end() || minor == attributes.end() ? "" : format("{}.{}", major->second, minor->second);
  }
};

struct Kernel {
  Id id;
  std::string name;
  std::string signature;
  std::string mangled;  // The signature again, where an imported file has only that.
};

struct Launch {
  Id id;
  const Process* process;
  const Kernel* kernel;
  const Device* device;  // May be null.
  int64_t stream;
  std::optional<int64_t> start;
  std::optional<int64_t> duration;
  record::Timing timing;
  Shape grid;
  Shape block;
  std::optional<int64_t> registers_per_thread;
  std::optional<int64_t> static_shared_bytes;
  std::optional<int64_t> dynamic_shared_bytes;
  std::optional<int64_t> local_bytes_per_thread;
  std::optional<int64_t> end;
  std::optional<int64_t> context;
  std::optional<int64_t> correlation;
  std::optional<Id> same_metrics_as;

  bool is_simulated() const { return process->run->is_simulated(); }

  // A call that the simulator stood in for. It has a time, and no grid, block or counters.
  bool is_library_call() const { return timing == record::Timing::estimated && grid[0] == 0; }
};

struct Place {
  Id file_id = 0;  // 0 without line information.
  std::string file;
  int64_t line = 0;

  friend auto operator<=>(const Place&, const Place&) = default;
};

// One instruction, with its counts in one launch.
struct Site {
  std::string function;
  int64_t position;
  std::string instruction;
  Place place;
  Metrics metrics;
  bool is_ptx = false;
};

struct LaunchTotals {
  uint64_t launches = 0;
  uint64_t completed = 0;
  uint64_t timed = 0;
  uint64_t replayed = 0;
  uint64_t estimated = 0;
  double total_ns = 0;

  static LaunchTotals of_one(std::string_view timing, Maybe duration_ns) {
    return {1,
            !timing.empty(),
            duration_ns.has_value(),
            timing == "replayed",
            timing == "estimated",
            static_cast<double>(duration_ns.value_or(0))};
  }

  Origin origin() const { return estimated > 0 ? Origin::estimated : Origin::measured; }  // Of the time.

  LaunchTotals& operator+=(const LaunchTotals& other) {
    launches += other.launches;
    completed += other.completed;
    timed += other.timed;
    replayed += other.replayed;
    estimated += other.estimated;
    total_ns += other.total_ns;
    return *this;
  }
};

struct KernelTotals : LaunchTotals {
  const Kernel* kernel;
};

// The launches of one kernel with one grid and block.
struct LaunchGroup : LaunchTotals {
  std::optional<int64_t> shortest_ns;
  std::optional<int64_t> longest_ns;
  Id first_launch;
  std::optional<Id> counted_launch;   // The one with the most metrics, and then the longest.
  std::optional<Id> detailed_launch;  // Likewise among those with counts for each instruction.

  WG_COLUMNS(launch_group, launches, completed, timed, replayed, estimated, total_ns, shortest_ns, longest_ns,
             first_launch, counted_launch, detailed_launch)
};

// How much of one kernel one run of a joined report launched.
struct RunShare {
  const Run* run;
  const Kernel* kernel;
  uint64_t launches;
  double total_ns;

  WG_COLUMNS(run_summary, run, kernel, launches, total_ns)
};

// The kind of the rows of activity_summary that say where time went between each process's first and last work on a
// GPU. docs/report-format.md lists their names.
inline constexpr std::string_view gpu_time_kind = "gpu_time";

struct Activity {
  std::string name;
  uint64_t count;
  double total_ns;
  double longest_ns;
  double amount;  // Bytes, or faults.

  static Activity of_one(double time_ns, double amount = 0) { return {{}, 1, time_ns, time_ns, amount}; }

  Activity& operator+=(const Activity& other) {
    count += other.count;
    total_ns += other.total_ns;
    longest_ns = std::max(longest_ns, other.longest_ns);
    amount += other.amount;
    return *this;
  }

  bool counts_faults() const { return name.ends_with("_fault"); }
  WG_COLUMNS(activity_summary, name, count, total_ns, longest_ns, amount)
};

struct MemoryPeak {
  const Process* process;
  const Device* device;  // May be null.
  std::string memory;
  uint64_t allocations;
  double peak_bytes;

  WG_COLUMNS(memory_summary, process, device, memory, allocations, peak_bytes)
};

// One process's calls of one function that returned one error.
struct Failure {
  const Process* process;
  std::string name;  // The function's.
  std::string api;
  int64_t result;
  uint64_t count;

  WG_COLUMNS(failure_summary, process, name, api, result, count)
};

struct Evidence {
  std::string topic;
  const Process* process;     // Null for what warpglass saw from outside.
  ByName<std::string> facts;  // evidence::from_facts gives them their types.
};

}  // namespace wg::report
