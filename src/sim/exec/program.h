// A kernel and all that it may call, ready to run. All threads share it, and only NativeCode changes it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ptx/opcodes.h"
#include "sim/exec/op.h"
#include "sim/observer.h"

namespace wg::sim {

// What executing an instruction adds to the counts, beyond what its memory accesses do.
struct SiteCost {
  ptx::Pipe pipe = ptx::Pipe::none;
  ptx::Latency latency = ptx::Latency::pipe;
  std::optional<Counter> per_thread;
  std::optional<Counter> per_warp;
  uint32_t per_warp_amount = 1;
  uint32_t per_thread_amount = 1;
};

// A segment is a run of Ops that a set of lanes always finishes together, so only its last Op counts executions.
struct SitePlan {
  PtxSite site;
  SiteCost cost;
  uint32_t issued_by = 0;   // The segment of all lanes that reach the instruction.
  uint32_t enabled_by = 0;  // That of the lanes that pass its guard.
};

struct AccessPlan {
  uint32_t site = 0;
  AccessKind kind = AccessKind::load;
  Engine engine = Engine::thread;
  bool counted = true;
  bool outside_lsu = false;  // Textures and bulk copies reach the caches, but are no requests of threads.
  bool uses_l1 = true;
  bool ordered = false;
  bool racy = false;                   // It may see what another block writes meanwhile.
  bool may_wait = false;               // It can be a part of a lock or a spin wait.
  bool only_shared = false;            // Of an atomic.
  uint8_t summed_bytes = 0;            // Of an atomic addition of integers whose result nothing reads.
  bool is_increment = false;           // Such an addition, of 1 to a word.
  std::vector<uint32_t> merged_sites;  // Of each element, if it was made of several.
};

struct Constant {
  Slot slot;
  uint32_t bytes;  // Of the slot.
  uint64_t bits;
};

// A device function. Its registers have one place in the warp; its variables are in a frame of local memory.
struct Routine {
  struct Span {
    uint32_t offset;
    uint32_t bytes;
  };

  uint32_t function = 0;  // In the Image.
  uint32_t entry = 0;
  uint32_t frame_bytes = 0;
  Slot frame = 0;      // Each lane's frame address.
  Slot call_site = 0;  // For each lane, the index of the Op that called.
  std::vector<Span> results;
  std::vector<Span> parameters;
  std::vector<Span> saved_registers;  // Empty unless it is recursive.
};

// An access whose requests in shared memory are counted under its group's index.
struct GroupMember {
  uint32_t group;
  uint32_t access;
};

namespace native {
class NativeCode;
}

class SpareAccessCaches;
struct JitInput;
struct Request;
struct Targets;

// Does the work of `locate` for the usual requests. False, with nothing counted, for any other.
using QuickLocator = bool (*)(Warp& warp, const Request& request, Targets& targets);

struct Program {
  std::vector<Op> ops;
  std::vector<Op> prologue;  // Computes what is the same in every block, once for each warp's registers.
  std::vector<Constant> constants;
  std::vector<Routine::Span> uninitialised_registers;  // Which a thread may read before it writes them.
  std::vector<Routine> routines;                       // The kernel is the first.
  std::vector<std::shared_ptr<const void>> details;
  std::shared_ptr<const JitInput> jit_input;
  std::shared_ptr<native::NativeCode> native_code;  // Null if it is to have none.
  std::shared_ptr<SpareAccessCaches> spare_caches;

  std::vector<SitePlan> sites;
  std::vector<AccessPlan> accesses;
  std::vector<GroupMember> group_members;
  std::vector<Allocation> constants_read;  // At fixed addresses, which no access reports.
  std::vector<SharedVariable> shared_variables;
  uint32_t segments = 0;

  uint32_t register_bytes = 0;
  uint32_t deferred_word_bytes = 0;  // For DeferredSums.
  bool has_global_atomics = false;
  uint32_t dynamic_shared_offset = 0;
  QuickLocator quick_locator = nullptr;
  KernelResources resources;
  bool polls = false;  // It may wait for other blocks.
};

}  // namespace wg::sim
