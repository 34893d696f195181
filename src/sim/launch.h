// Runs one kernel to its end.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/form.h"
#include "sim/counts.h"
#include "sim/memory.h"
#include "sim/module.h"

namespace wg::sim {

class TextureTable;
struct CacheRates;
struct ChildLaunch;
struct LaunchResult;
struct MachineCost;
struct ReportedCounts;

// The vector instructions that the fast paths may use. With `none`, every instruction takes its plain path.
enum class FastPaths : uint8_t { none, avx2 };
FastPaths best_fast_paths();

// When the commonest instructions become machine code, if there are fast paths.
enum class Jit : uint8_t { never, when_worthwhile, at_once };

struct LaunchProgress {
  uint64_t blocks_done;
  uint64_t blocks_planned;  // Fewer than the grid has, for a sample.
  bool polls;               // The kernel may be waiting for something.
};

// Blocks that run together, and may use each other's shared memory.
struct ClusterShape {
  Shape blocks{1, 1, 1};  // It divides the grid along each axis.
  bool is_explicit = false;

  uint32_t size() const { return blocks[0] * blocks[1] * blocks[2]; }
  Shape count_in(const Shape& grid) const { return {grid[0] / blocks[0], grid[1] / blocks[1], grid[2] / blocks[2]}; }
};

struct LaunchConfig {
  Shape grid{1, 1, 1};
  Shape block{1, 1, 1};  // At most 1024 threads.
  ClusterShape cluster;
  uint32_t dynamic_shared_bytes = 0;
  std::span<const std::byte> parameters;  // Laid out as Kernel::parameters says.

  uint32_t device = 0;  // Its ordinal, for memory that not every GPU may use.
  uint32_t architecture = 75;
  uint32_t multiprocessors = 1;
  uint32_t resident_blocks = 1024;  // How many blocks the GPU holds at once, and so may wait for each other.
  bool cooperative = false;         // Gives the kernel a workspace for grid barriers.
  bool runs_children = false;       // The caller runs LaunchResult::children. Otherwise such a launch is refused.
  uint64_t launch_number = 0;       // %gridid
  uint64_t heap_bytes = 8 << 20;    // For malloc in device code.
  const TextureTable* textures = nullptr;

  uint64_t l1_bytes = 96 << 10;  // What shared memory leaves of each multiprocessor's cache.
  uint64_t l2_bytes = 4 << 20;
  std::shared_ptr<const CacheRates> cache_rates;  // If given, they take the place of the cache model.
  // Those of an earlier launch of this kernel, with this shape on this GPU. They change no result, but may spare work.
  std::shared_ptr<const ReportedCounts> earlier_counts;

  // Of warps. A launch that would exceed it runs only a sample of its blocks.
  std::optional<uint64_t> instruction_budget;
  // How much of some other limit, such as time, has been used so far. The sample is sized by the nearer of the two.
  std::function<double()> share_used;

  // %globaltimer and %clock64 start here, and advance with the instructions that a warp executes.
  uint64_t start_ns = 0;
  double clock_ghz = 1.5;

  // Called one at a time. Any may be empty.
  std::function<void(std::string_view text)> print;  // Once for each thread's printf, from any of the launch's threads.
  // These two are called by the thread that launches. Returning true asks for `interim`, which follows as blocks
  // finish.
  std::function<bool(LaunchProgress)> progress;
  std::function<void(const LaunchResult& scaled)> interim;
  std::function<bool()> is_cancelled;  // Asked after `progress`. True stops the launch where it is.
  // Whether no other launch is running. That may change only within `progress` and `start_children`.
  std::function<bool()> is_alone;
  // Takes the children so far, to run them beside a launch that seems to wait for them. Tail launches are not among
  // them.
  std::function<void(std::vector<ChildLaunch>)> start_children;
  std::chrono::nanoseconds progress_interval = std::chrono::milliseconds(50);

  uint32_t threads = 0;  // 0: one for each core of the affinity mask.
  FastPaths fast_paths = best_fast_paths();
  Jit jit = Jit::when_worthwhile;
};

// Only for an observed launch: what the code around an instruction does with it.
struct SiteTraits {
  // Of loads and stores.
  bool is_volatile : 1 = false;
  bool bypasses_l1 : 1 = false;
  bool decides : 1 = false;          // A branch, or an atomic other than an addition, soon depends on the value.
  bool is_only_tested : 1 = false;   // And no arithmetic does.
  bool precedes_atomic : 1 = false;  // In the same space, with no barrier between.
  bool copies_global : 1 = false;    // It stores what was loaded from global memory.
  // Of barriers: all threads must wait at this very instruction.
  bool is_aligned : 1 = false;
  // Of shuffles.
  bool is_always_used : 1 = false;
  bool has_literal_mask : 1 = false;
  bool shifts_down : 1 = false;
  bool shifts_up : 1 = false;
};

enum class MatrixType : uint8_t { f16, bf16, tf32, f32, f64, e4m3, e5m2, s32, s8, u8, s4, u4, b1 };

// Of a tensor core product.
struct TensorUse {
  MatrixType input = MatrixType::f16;
  MatrixType sum = MatrixType::f32;
  uint32_t fma = 0;       // Multiply-adds of one warp's execution. 0 for any other instruction.
  bool is_async = false;  // wgmma
};

// One PTX instruction. Valid as long as its Module, and the same object in every unobserved launch of a kernel.
struct PtxSite {
  std::string_view function;  // Mangled.
  uint32_t index = 0;         // Among the function's instructions.
  std::string instruction;    // As in "st.global.f32 [%rd8], %f1".
  std::string_view file;      // The innermost place outside CUDA's headers; empty without line information.
  uint32_t line = 0;
  ptx::Form form;
  std::shared_ptr<const std::string> calls;  // As base/inlined_calls.h writes them. Null unless it was inlined.
  const MachineCost* machine = nullptr;
  SiteTraits traits;
  TensorUse tensor;
};

enum class FaultKind : uint8_t {
  illegal_address,
  misaligned_address,
  out_of_bounds,  // Only in LaunchResult::out_of_bounds.
  trap,
  assertion,
  deadlock,
  stack_overflow,
  unsupported,  // An instruction or function that we lack, or PTX that we cannot read.
};

struct Fault {
  FaultKind kind = FaultKind::trap;
  std::string message;            // As in "4-byte global read at 0x7f00a0000400".
  const PtxSite* site = nullptr;  // Null if the kernel could not be decoded.
  Shape block{};
  Shape thread{};
  uint64_t address = 0;
  bool is_in_global_memory = false;
  std::optional<Allocation> nearest;
  std::string printed;  // For an assertion, what CUDA prints: a line for each thread. The caller prints it.
};

struct SiteCounts {
  const PtxSite* site;
  CounterValues counts;

  friend bool operator==(const SiteCounts&, const SiteCounts&) = default;
};

// Memory is followed in pieces of this size, counted from the start of each allocation.
inline constexpr uint64_t chunk_bytes = 16 << 10;

struct ChunkUse {
  uint32_t index;
  bool is_read;
  bool is_written;
};

struct AllocationUse {
  Allocation allocation;
  std::vector<ChunkUse> chunks;  // Those that were touched, in order.
  uint64_t bytes_read = 0;       // These two as LaunchResult's distinct bytes.
  uint64_t bytes_written = 0;
  bool reads_what_it_writes = false;
};

struct AddressSpan {
  uint64_t begin;
  uint64_t end;
};

// A launch that device code made. The caller checks it against the GPU's limits.
struct ChildLaunch {
  const Kernel* kernel;
  Shape grid;
  Shape block;
  uint32_t dynamic_shared_bytes;
  uint64_t parent_block;
  bool is_tail = false;
  std::vector<std::byte> parameters;
};

struct LaunchResult {
  std::optional<Fault> fault;        // It ended the launch, and the counts are partial.
  bool is_cancelled = false;         // The counts are partial then too.
  std::vector<Fault> out_of_bounds;  // The first such access of each instruction that made one.

  CounterValues totals;
  std::vector<SiteCounts> sites;  // Each instruction that ran.

  // Global memory touched at least once, in whole sectors.
  uint64_t distinct_bytes_read = 0;
  uint64_t distinct_bytes_written = 0;
  uint64_t distinct_atomic_bytes = 0;  // Also among both of those.

  // The latest time since the start that a thread read from a clock, or slept until: the kernel lasts at least so long.
  uint64_t observed_ns = 0;

  // The kernel read what other blocks may have been writing, so its counts can differ between runs.
  bool order_dependent = false;
  // It may also wait for them, so that the order changes how much work there is, and not only who does it.
  bool may_wait = false;

  // If the blocks that were counted are fewer than the grid has, all counts are scaled up from them. Where none had
  // finished, the counts are of unfinished blocks, and so too low.
  uint64_t blocks_finished = 0;
  uint64_t instructions_executed = 0;  // By warps, never scaled.
  uint64_t heaviest_block = 0;         // The most of those in one block. 0 where blocks were not compared.
  std::shared_ptr<const CacheRates> cache_rates;
  std::shared_ptr<const ReportedCounts> counts;  // For a later launch. The earlier ones themselves, if they served.

  // All that the launch depended on and changed, unless it went out of bounds or is unrepeatable.
  std::vector<AllocationUse> memory;
  std::vector<AddressSpan> written;  // Whole sectors, and what lies between them where they are scattered.
  std::vector<uint64_t> textures;
  bool is_unrepeatable = false;  // It read a clock or its own number, or used the heap.

  // To run after it in this order, each with its own children before the next.
  std::vector<ChildLaunch> children;
};

// Several threads may launch at once. The caller has checked the shapes against the GPU's limits.
LaunchResult launch(const Kernel& kernel, const LaunchConfig& config);

}  // namespace wg::sim
