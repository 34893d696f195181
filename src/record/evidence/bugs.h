// Bugs that the simulator's checks found in the program. How much they looked at is in record::Tally.
#pragma once

#include "record/evidence/topic.h"
#include "record/records.h"

namespace wg::evidence {

// A `kernel` is one whose thread is not known.
enum class Actor : uint8_t { thread, kernel, copy, fill, library, host };
constexpr auto names_of(Actor) { return enum_names("thread", "kernel", "copy", "fill", "library", "host"); }

// The asynchronous ones are the two halves of a cp.async. `none` is for a party that is not known.
enum class Action : uint8_t {
  // clang-format off
  none, read, write, atomic, async_read, async_write, barrier, warp_barrier, shuffle, exit, allocate, free, fault, use
  // clang-format on
};
constexpr auto names_of(Action) {
  return enum_names("", "read", "write", "atomic", "async-read", "async-write", "barrier", "warp-barrier", "shuffle",
                    "exit", "allocate", "free", "fault", "use");
}

// One side of a bug: who did what, and where in the code.
struct Party {
  Actor actor;
  Action action;
  MangledName function;  // The kernel, or the host's function.
  FilePath file;         // Empty without line information.
  uint32_t line;
  PrivateText instruction;
  std::optional<uint32_t> instruction_index;  // As PtxSite::index. It tells places apart where there are no lines.
  record::Shape block, thread;
  PublicText call;  // Of CUDA or a library, as in "cudaMemcpyAsync".
  std::optional<uint32_t> stream;
  std::optional<uint64_t> stack;  // Of host code. The HostLine with the same has its function, file and line.
  WG_FIELDS(actor, action, function, file, line, instruction, instruction_index, block, thread, call, stream, stack);

  // Equal for equal places: all instances of a template share their lines.
  std::string place_key() const {
    if (!file.empty()) return format("{}:{}", file, line);
    return format("{} {} {} {}", function, call, serialise(instruction_index), serialise(stack));
  }
};

enum class Memory : uint8_t { unknown, shared, local, device, managed, pinned, heap };
constexpr auto names_of(Memory) { return enum_names("", "shared", "local", "device", "managed", "pinned", "heap"); }

// The bytes that a bug is about.
struct Target {
  Memory memory;
  PrivateText variable;           // Mangled. Empty for an allocation, and for dynamic shared memory.
  std::optional<uint64_t> bytes;  // Of the variable or allocation.
  int64_t offset;                 // From its start.
  std::optional<uint64_t> address;
  std::optional<uint64_t> allocation;  // Counted from 1, among the program's calls that allocate.
  std::optional<uint32_t> parameter;   // Counted from 1: the kernel's that points into it.
  WG_FIELDS(memory, variable, bytes, offset, address, allocation, parameter);
};

enum class RaceKind : uint8_t {
  unknown,
  lanes,              // Of one warp.
  warps,              // Of one block.
  blocks,             // Of one launch.
  async_copy,         // `first` is the copy, and `second` came before its wait.
  divergent_barrier,  // `first` waits at it. `second` is where another thread went instead, or exited.
  shuffle_mask,       // `first` shuffles. `second.thread` is its source, which is outside `mask`.
  streams,
  host,   // `first` is the device's work, and `second` the host's access.
  wgmma,  // `first` reads shared memory, and `second` came before its wait.
};
constexpr auto names_of(RaceKind) {
  return enum_names("", "lanes", "warps", "blocks", "async-copy", "divergent-barrier", "shuffle-mask", "streams",
                    "host", "wgmma");
}

struct DataRace {
  RaceKind kind;
  Party first, second;  // In the order in which the simulator ran them.
  Target target;
  std::optional<uint32_t> mask;
  WG_TOPIC("data-race", kind, first, second, target, mask);
};

// What a value that nothing has written was used for.
enum class ValueUse : uint8_t { unknown, result, copy, branch, address, atomic, print };
constexpr auto names_of(ValueUse) { return enum_names("", "result", "copy", "branch", "address", "atomic", "print"); }

struct UninitialisedRead {
  Party read;
  Party use;
  ValueUse used_for;
  Party origin;  // What made the memory, if that is known.
  Target target;
  WG_TOPIC("uninitialised-read", read, use, used_for, origin, target);
};

struct HostAccess {
  Party access;
  Party origin, freed;
  Target target;
  WG_TOPIC("host-access", access, origin, freed, target);
};

// From a guest: the calls that led to a place in host code.
struct HostStack {
  using Frames = std::vector<std::pair<std::string, uint64_t>>;  // Files and offsets, innermost first.

  uint64_t stack;
  PrivateText frames;  // Serialised.
  WG_TOPIC("host-stack", stack, frames);
};

// From warpglass: the innermost of them that is the program's own.
struct HostLine {
  uint64_t stack;
  MangledName function;
  FilePath file;
  uint32_t line;
  WG_TOPIC("host-line", stack, function, file, line);
};

using BugTopics = TopicList<DataRace, UninitialisedRead, HostAccess, HostStack, HostLine>;

}  // namespace wg::evidence
