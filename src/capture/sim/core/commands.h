// What can be put into a stream or a graph. Each has been checked, and holds all that it needs to run later.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "capture/sim/core/api_error.h"
#include "record/records.h"

namespace wg::capture {

struct Function;
struct Graph;

struct KernelCommand {
  std::shared_ptr<const Function> function;
  const void* handle;  // As the program named the function.
  record::Shape grid;
  record::Shape block;
  uint32_t dynamic_shared_bytes;
  uint32_t resident_blocks;  // On one multiprocessor.
  bool cooperative;
  std::vector<std::byte> parameters;
  std::optional<record::Shape> cluster;
};

// A range of the memory that kernels may use.
struct Operand {
  uint64_t address;
  uint64_t bytes;
  bool is_read;     // Its contents can change the result.
  bool is_written;  // In whole or in part.
  bool has_gaps = false;
};

// A call of a closed library, which a stand-in computes on the host. It takes its turn among the kernels.
struct LibraryCommand {
  std::string name;  // Of its launch in the report.
  // Whatever sets the cost: sizes, types and layouts, but no addresses or scalars.
  std::string shape;
  // With the name, the shape and the operands' contents, all that the result depends on. Nothing if there is more.
  std::optional<std::string> arguments;
  uint64_t duration_ns;
  double operations;  // About how many multiply-adds the host needs for it.
  // Both are called when its turn comes, so they may read pointers and scalars from device memory. `run` touches no
  // device memory but the operands. `operands` throws ApiError for what would be a fault on a GPU.
  std::function<std::vector<Operand>()> operands;
  std::function<void()> run;
};

struct Extent {
  uint64_t row_bytes;
  uint64_t rows = 1;
  uint64_t slices = 1;

  uint64_t bytes() const { return row_bytes * rows * slices; }
  bool is_empty() const { return row_bytes == 0 || rows == 0 || slices == 0; }
};

// Where the rows of an Extent lie.
struct Region {
  uint64_t address;
  uint64_t row_pitch = 0;
  uint64_t slice_pitch = 0;
  record::Memory memory = record::Memory::unknown;

  uint64_t row(uint64_t index, const Extent& extent) const {
    return address + index / extent.rows * slice_pitch + index % extent.rows * row_pitch;
  }
  bool is_on_device() const { return memory == record::Memory::device || memory == record::Memory::array; }
};

struct CopyCommand {
  Region to;
  Region from;
  Extent extent;
  std::shared_ptr<std::vector<std::byte>> staging;  // Keeps `from` alive, where that is our copy of the source.
  bool between_devices = false;
  bool is_hidden = false;  // The simulator's own: it takes no time and leaves no record.
};

struct FillCommand {
  Region to;
  Extent extent;
  uint32_t value;
  uint32_t value_bytes = 1;
};

// The function receives the error that has ended the device's work, if any.
struct HostCommand {
  std::function<void(cudaError_t status)> function;
};

// A host function is not called after a fault.
inline HostCommand host_command(cudaHostFn_t function, void* data) {
  require(function != nullptr);
  return {[=](cudaError_t status) {
    if (status == cudaSuccess) function(data);
  }};
}

// Memory that a graph allocates, at the same address, each time that it is launched.
struct GraphAllocation {
  void* start = nullptr;
  bool is_live = false;  // A launch has allocated it, and nothing has freed it since.
  bool has_free_node = false;
};

struct AllocateCommand {
  std::shared_ptr<GraphAllocation> allocation;
};

// Keeps freed memory until the work before it is done, or in a graph for as long as the graph lasts.
struct ReleaseCommand {
  std::shared_ptr<void> memory;                 // Null if a graph may allocate it again after this one is gone.
  std::shared_ptr<GraphAllocation> allocation;  // If a graph allocated it.
};

struct GraphCommand {
  std::shared_ptr<const Graph> graph;
};

// Only in a graph, where the event is one that work outside it can see.
struct EventCommand {
  cudaEvent_t event;
  bool waits;
};

struct MarkerCommand {};

using Command = std::variant<MarkerCommand, KernelCommand, CopyCommand, FillCommand, HostCommand, ReleaseCommand,
                             GraphCommand, EventCommand, LibraryCommand, AllocateCommand>;

// Where a command came from, for its record.
struct Source {
  record::LaunchKey key;
  uint32_t stream;
  uint32_t graph = 0;
  uint64_t waits = 0;         // How often the host had waited for the device by then.
  bool is_awaited = false;    // By a kernel that is running.
  bool runs_at_once = false;  // As in Work.
};

}  // namespace wg::capture
