// What a profiled process tells warpglass.
//
// Each record is a plain struct, perhaps followed by a tail of bytes. Recordings made on GPUs are kept as test
// fixtures, so kinds keep their numbers and structs only grow at the end; a reader takes a missing field as zero.
// Times are nanoseconds on the process's clock: the wall clock on a GPU, and in simulation the virtual clock, which
// starts from the wall clock. Records come in no particular order, but a Text precedes its first use.
#pragma once

#include <array>
#include <cstdint>

#include "record/modes.h"

namespace wg::record {

enum class Kind : uint16_t {
  padding = 1,
  text,
  process,
  device,
  launch,
  launch_metrics,
  site_metrics,
  cubin,
  api_call,
  transfer,
  allocation,
  range_start,
  range_end,
  unified_memory,
  evidence,
  assumed_metrics,
  source_file,
  site_base,
  sample,
  pause,
  stack,
  launch_stack,
};

// A string, stored once in each file. 0 is the empty string.
using TextId = uint32_t;
using Shape = std::array<uint32_t, 3>;

enum class Origin : uint32_t { measured, simulated, estimated };
constexpr auto names_of(Origin) { return enum_names("measured", "simulated", "estimated"); }

// Named as CUPTI names it, in base units.
struct Metric {
  TextId name;
  Origin origin;
  double value;
};

// Tail: the string.
struct Text {
  static constexpr Kind kind = Kind::text;
  TextId id;
};

// Tail: the command line, each word ended by a zero byte.
struct Process {
  static constexpr Kind kind = Kind::process;
  uint32_t pid;
  uint32_t parent_pid;
  uint64_t start;
};

// Tail: a Metric for each attribute, named as the columns of data/gpus.tsv are.
struct Device {
  static constexpr Kind kind = Kind::device;
  uint32_t ordinal;
  TextId name;
  TextId chip;
};

// Identifies a launch in its process, and sorts launches into the order in which they were made.
struct LaunchKey {
  uint64_t correlation;  // Shared with the API call that made it.
  uint64_t node;         // Tells the kernels of one graph launch apart; otherwise 0.

  friend auto operator<=>(const LaunchKey&, const LaunchKey&) = default;
};

// How a launch's duration was obtained.
enum class Timing : uint32_t {
  none,       // It did not complete, or its times were lost.
  traced,     // On a GPU, undisturbed.
  replayed,   // On a GPU, alone and while counters were read. Its span on the timeline is not its duration.
  estimated,  // By the simulator's time model.
};
constexpr auto names_of(Timing) { return enum_names("", "traced", "replayed", "estimated"); }

// A kernel launch that passed the filters. A later record with the same key replaces an earlier one.
struct Launch {
  static constexpr Kind kind = Kind::launch;
  LaunchKey key;
  uint64_t start;
  uint64_t end;
  Timing timing;
  TextId mangled_name;
  uint32_t device;
  uint32_t context;
  uint32_t stream;
  uint32_t graph;  // 0 outside a graph.
  Shape grid;      // Zeros, like the block, for a call of a library that the simulator stands in for.
  Shape block;
  uint32_t registers_per_thread;  // 0 if unknown.
  uint32_t static_shared_bytes;
  uint32_t dynamic_shared_bytes;
  uint32_t local_bytes_per_thread;
  // An earlier launch whose metrics, for the whole and for each instruction, are this one's too; otherwise zeros.
  LaunchKey same_metrics_as;
  // While a long simulation runs, it records estimates for the case that the process is ended. Each has a higher
  // revision than the last, and its metrics have the same. Zero for a launch that is over.
  uint64_t revision;
  uint64_t blocks_finished;  // That such an estimate rests on.
};

// Tail: Metrics. Several records for one launch add to each other. The duration is end less start, unless
// gpu__time_duration.sum is given here.
struct LaunchMetrics {
  static constexpr Kind kind = Kind::launch_metrics;
  LaunchKey key;
  uint64_t revision;
};

// A launch that was not executed takes an earlier one's metrics, as estimates.
struct AssumedMetrics {
  static constexpr Kind kind = Kind::assumed_metrics;
  LaunchKey key;
  LaunchKey executed;
};

// Tail: Metrics, for one instruction of a launch.
struct SiteMetrics {
  static constexpr Kind kind = Kind::site_metrics;
  LaunchKey key;
  uint64_t cubin;      // On a GPU, the Cubin in which warpglass looks up the line and the instruction; otherwise 0.
  uint64_t offset;     // In `function`: bytes of machine code, or the index of a PTX instruction.
  TextId function;     // Mangled.
  TextId instruction;  // As in "st.global.f32 [%rd8], %f1".
  TextId file;         // The innermost place outside CUDA's headers; 0 without line information.
  uint32_t line, revision;
  TextId calls;  // Through which it was inlined, as base/inlined_calls.h writes them.
};

// A launch has an earlier one's metrics for each instruction for which it has no SiteMetrics of its own, with or
// without a tail. That launch has no base itself.
struct SiteBase {
  static constexpr Kind kind = Kind::site_base;
  LaunchKey key;
  LaunchKey base;
};

// Tail: the Metrics of a launch on a GPU, simulated from the memory that it was about to use. Its key has the call's
// correlation and a node that no launch has, and is also that of its SiteMetrics.
struct Sample {
  static constexpr Kind kind = Kind::sample;
  LaunchKey key;
  uint64_t blocks;    // That were simulated.
  uint64_t model_ns;  // The units' loads are shares of this time.
  TextId mangled_name;
  Shape grid;
  Shape block;
  uint32_t fits_in_l2;
};

// The collector held a thread in a launch, to take a Sample. A later record with the same thread and `waiting_since`
// replaces an earlier one.
struct Pause {
  static constexpr Kind kind = Kind::pause;
  uint64_t waiting_since;  // For the program's earlier work.
  uint64_t start;          // The GPU is idle from here on.
  uint64_t end;
  uint32_t thread;
  uint32_t stream;  // Of the collector's own copies; 0 if it is not known.
};

// Tail: machine code that SiteMetrics refer to.
struct Cubin {
  static constexpr Kind kind = Kind::cubin;
  uint64_t id;
};

// Tail: the text of a source file that SiteMetrics may name, as it was when its code was loaded.
struct SourceFile {
  static constexpr Kind kind = Kind::source_file;
  TextId path;
  uint32_t was_edited;  // After the build. Then there is no text, since it is not what was compiled.
};

// Of native code if it has a `binary`, and otherwise of Python.
struct StackFrame {
  uint64_t offset;  // In `binary`.
  TextId binary, function, file;
  uint32_t line;
  TextId source;  // That line's text.
  uint32_t unused;
};

// Tail: StackFrames, innermost first. A process gives offsets for native code, and warpglass adds a resolved copy.
struct Stack {
  static constexpr Kind kind = Kind::stack;
  uint64_t id;  // A digest of the frames, so the same in every process.
  uint64_t is_resolved;
};

// Who made the launches of one call.
struct LaunchStack {
  static constexpr Kind kind = Kind::launch_stack;
  uint64_t correlation, stack;
};

enum class Api : uint32_t { runtime, driver, library, unknown };
constexpr auto names_of(Api) { return enum_names("runtime", "driver", "library", "unknown"); }

struct ApiCall {
  static constexpr Kind kind = Kind::api_call;
  uint64_t correlation;
  uint64_t start;
  uint64_t end;
  TextId name;  // As the user writes it: "cudaMemcpy", with no suffix for a version or a default stream.
  Api api;
  uint32_t thread;
  uint32_t result;
};

enum class Direction : uint32_t { unknown, host_to_device, device_to_host, device_to_device, host_to_host, peer, set };
constexpr auto names_of(Direction) {
  return enum_names("", "host_to_device", "device_to_host", "device_to_device", "host_to_host", "peer", "set");
}

enum class Memory : uint32_t { unknown, pageable, pinned, device, array, managed };
constexpr auto names_of(Memory) { return enum_names("", "pageable", "pinned", "device", "array", "managed"); }

// A copy, or a memset.
struct Transfer {
  static constexpr Kind kind = Kind::transfer;
  uint64_t correlation;
  uint64_t start;
  uint64_t end;
  uint64_t bytes;
  Direction direction;
  Memory source;
  Memory destination;
  uint32_t device;
  uint32_t context;
  uint32_t stream;
};

struct Allocation {
  static constexpr Kind kind = Kind::allocation;
  uint64_t correlation;
  uint64_t time;
  uint64_t address;
  int64_t bytes;  // Negative when freed.
  Memory memory;
  uint32_t device;
};

// An NVTX range. One that never ends lasts until the process's last record; a mark ends when it starts.
struct RangeStart {
  static constexpr Kind kind = Kind::range_start;
  uint64_t id;
  uint64_t time;
  TextId name;
  TextId domain;
  uint32_t thread;
};

struct RangeEnd {
  static constexpr Kind kind = Kind::range_end;
  uint64_t id;
  uint64_t time;
};

enum class PageEvent : uint32_t { host_to_device, device_to_host, device_to_device, cpu_fault, gpu_fault };
constexpr auto names_of(PageEvent) {
  return enum_names("host_to_device", "device_to_host", "device_to_device", "cpu_fault", "gpu_fault");
}

struct UnifiedMemory {
  static constexpr Kind kind = Kind::unified_memory;
  uint64_t start;
  uint64_t end;
  uint64_t address;
  uint64_t amount;  // Bytes migrated, or faults.
  PageEvent event;
  uint32_t device;
};

// One of the structs of record/evidence.h. Tail: the names and values of its facts in turn, each ended by a zero byte.
struct Evidence {
  static constexpr Kind kind = Kind::evidence;
  uint64_t time;
  TextId topic;
};

}  // namespace wg::record
