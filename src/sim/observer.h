// How an analysis sees what a program does on the simulated GPU. It is attached to the DeviceMemory.
//
// An event comes before its effect unless it says otherwise. One host thread gives all events of a block, in order;
// those of different blocks, launches and copies come from several threads at once.
#pragma once

#include <cstring>

#include "sim/exec/lanes.h"
#include "sim/launch.h"

namespace wg::sim {

class AllocationCache;
class Operation;

// Lanes of one warp at one instruction, whose form has its opcode, its scope, and whether it acquires or releases.
struct Threads {
  const PtxSite* instruction;
  uint64_t block;  // Counted through the grid, x first.
  uint32_t warp;   // Within the block.
  Mask lanes;
};

enum class AccessKind : uint8_t { load, store, atomic, reduction };

// What makes an access. A thread's asynchronous operations are outside its program order.
enum class Engine : uint8_t { thread, async_copy, bulk_to_shared, bulk_to_global, wgmma };

// A place in the shared memory of one block of a cluster.
struct SharedAddress {
  uint64_t block;
  uint32_t offset;
};

// What each lane stores.
struct StoredValues {
  const std::byte* first = nullptr;  // Null but for st and cp.async.
  uint32_t pitch = 0;
};
using LaneBytes = std::array<std::byte, 32>;

// Most values are one word, which takes no call to compare.
inline bool are_equal(const std::byte* one, const std::byte* other, uint32_t bytes) {
  return bytes == 4 ? std::memcmp(one, other, 4) == 0 : std::memcmp(one, other, bytes) == 0;
}

// One request. It has passed the checks that a GPU makes, so it may still be a little out of bounds.
struct Access {
  // Not an aggregate, which GCC would first clear with a slow instruction.
  Access(Threads who, ptx::Space in, AccessKind its_kind, uint32_t lane_bytes, const PerLane<uint64_t>& its_addresses,
         const PerLane<std::byte*>& its_pointers, AllocationCache& known, uint32_t its_index = 0,
         std::optional<uint32_t> its_stride = {})
      : threads(who),
        space(in),
        kind(its_kind),
        bytes(lane_bytes),
        addresses(its_addresses),
        pointers(its_pointers),
        allocations(known),
        index(its_index),
        stride(its_stride),
        owner(who.block) {}

  Threads threads;
  ptx::Space space;  // Never generic.
  AccessKind kind;
  uint32_t bytes;  // For each lane.
  const PerLane<uint64_t>& addresses;
  const PerLane<std::byte*>& pointers;
  AllocationCache& allocations;
  uint32_t index;                  // Among the Program's accesses, for counting.
  std::optional<uint32_t> stride;  // If known: all lanes take part, so far apart, within one allocation.
  uint64_t owner;                  // The block whose shared memory it is.
  Engine engine = Engine::thread;
  bool is_volatile = false;        // Or relaxed, acquire or release.
  bool may_wait = false;           // It can be a part of a lock or a spin wait.
  std::optional<uint32_t> issuer;  // The lane that began a bulk copy or a wgmma, whose `lanes` only number its pieces.
  StoredValues stored;
  Mask unchanged = 0;   // The lanes that store the value that is there.
  uint32_t offset = 0;  // Of this instruction's part, where several were merged.
  const Operation* operation = nullptr;

  // In shared, local and parameter space, from the start of the block's, the thread's or the kernel's memory.
  uint64_t address(uint32_t lane) const { return addresses[lane] + offset; }
  // In local memory, only as far as the end of a word.
  const std::byte* old_value(uint32_t lane) const { return pointers[lane] + offset; }
  const std::byte* new_value(uint32_t lane) const {
    return has_values() ? stored.first + size_t{lane} * stored.pitch + offset : nullptr;
  }
  bool has_values() const { return stored.first != nullptr; }
};

struct BarrierUse {
  uint8_t id = 0;
  uint8_t warps = 0;  // 0: all that are alive.
  bool blocking = true;
};

// `track_copies` is cp.async.mbarrier.arrive: the phase also waits for the thread's copies so far.
enum class MbarrierAction : uint8_t {
  init,
  arrive,
  arrive_drop,
  expect_tx,
  complete_tx,
  track_copies,
  test_state,
  test_parity
};

constexpr uint32_t cluster_barrier_offset = UINT32_MAX;

// The name of the part of shared memory that the driver keeps, and clears.
constexpr std::string_view reserved_shared_name = "reserved shared memory";

struct SharedVariable {
  std::string_view name;  // Mangled.
  uint32_t offset;
  uint32_t bytes;
};

class Observer {
 public:
  virtual ~Observer() = default;

  // These two may not call the DeviceMemory, which is locked. Memory that the heap hands out is an allocation too.
  virtual void on_allocate(const Allocation& /*allocation*/) {}
  virtual void on_free(const Allocation& /*allocation*/) {}
  // The host's copies and memsets, a row at a time.
  virtual void on_copy(uint64_t /*to*/, uint64_t /*from*/, uint64_t /*bytes*/) {}
  virtual void on_fill(uint64_t /*to*/, uint64_t /*bytes*/) {}
  // Somewhere in this range, by a library's call or by a launch that only repeats the effects of an earlier one.
  virtual void on_unsimulated_write(uint64_t /*address*/, uint64_t /*bytes*/) {}

  // Work that the program asked for is not done, so memory no longer holds what it would on a GPU.
  virtual void on_launch_left_out() {}

  // Gives the observer of the events below. With null the launch runs at full speed, and its result tells what it used.
  virtual Observer* on_launch_begin(const Kernel& /*kernel*/, const LaunchConfig& /*config*/) { return this; }
  virtual void on_launch_end(const LaunchConfig& /*config*/, const LaunchResult& /*result*/) {}

  // Dynamic shared memory follows the variables. A block that a fault stops has no end. A cluster's blocks all begin
  // before any runs, and end together.
  virtual void on_block_begin(uint64_t /*block*/, std::span<const SharedVariable> /*variables*/) {}
  virtual void on_block_end(uint64_t /*block*/) {}
  // Only in a dry run in parts, where each host thread has its own observers. Later blocks do not see what the part
  // wrote. In the end, the first thread's observer takes over what the others of its class have seen.
  virtual void on_part_end() {}
  virtual void absorb(Observer& /*other*/) {}
  // Just before they exit: where these threads last did more than make for the exit.
  virtual void on_last_instruction(const Threads& /*threads*/) {}
  virtual void on_exit(const Threads& /*threads*/) {}
  // A device function's frame in local memory is new, but for the parameters before `variables`.
  virtual void on_call(const Threads& /*threads*/, uint32_t /*frame*/, uint32_t /*variables*/, uint32_t /*end*/) {}

  // Only in a dry run, and once some observer has called Operation::trace_from_here.
  virtual void on_operation(const Operation& /*operation*/) {}
  virtual void on_access(const Access& /*access*/) {}
  virtual void on_fence(const Threads& /*threads*/) {}

  virtual void on_barrier_arrive(const Threads& /*threads*/, BarrierUse /*use*/) {}
  virtual void on_barrier_release(uint64_t /*block*/, uint32_t /*id*/) {}
  // __syncwarp, and any other instruction that waits for lanes: the threads go on once all `members` have arrived or
  // exited.
  virtual void on_warp_barrier(const Threads& /*threads*/, Mask /*members*/) {}
  virtual void on_shuffle(const Threads& /*threads*/, const PerLane<Mask>& /*members*/,
                          const PerLane<uint32_t>& /*source_lanes*/) {}
  // After their action, which is no Access. `completed`: the last of them ended the phase, or their test found that it
  // had ended. A cluster's barrier is told as an mbarrier at `cluster_barrier_offset` in its first block.
  virtual void on_mbarrier(const Threads& /*threads*/, MbarrierAction /*action*/, SharedAddress /*address*/,
                           bool /*completed*/) {}

  // An asynchronous copy is the load and the store of a cp, which are made at once. Each engine has its own groups.
  virtual void on_async_commit(const Threads& /*threads*/, Engine /*engine*/) {}
  virtual void on_async_wait(const Threads& /*threads*/, Engine /*engine*/, uint32_t /*groups_left_pending*/) {}
};

}  // namespace wg::sim
