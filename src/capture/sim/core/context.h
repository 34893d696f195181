// All that the program has made on one device. cudaDeviceReset replaces it.
#pragma once

#include <map>

#include "capture/sim/core/allocator.h"
#include "capture/sim/core/device_state.h"
#include "capture/sim/core/kernel_runner.h"
#include "capture/sim/core/modules.h"
#include "capture/sim/core/streams.h"
#include "capture/sim/core/transfers.h"

namespace wg::capture {

class Machine;

struct GraphExec {
  Graph graph;
  uint32_t id;
  bool auto_free;  // Each launch frees what the last left allocated.
  JobRef last_launch;
};

class Context {
 public:
  Context(Machine& machine, uint32_t ordinal, Scheduler& scheduler);

  // Adds a command to a stream, or to the graph that it is being captured into. Returns its job, if it has one.
  JobRef enqueue(Stream& stream, Command command, uint64_t correlation);
  void launch(GraphExec& exec, Stream& stream, uint64_t correlation);

  // These show what kernels have printed, and throw ApiError if one has faulted.
  void wait(JobRef job);
  void wait_for_all();
  void synchronize();  // As the program asks for it, which no capture allows.
  bool has_ended(JobRef job);
  void free(const void* start, uint64_t correlation);
  void unload(const Fatbin& fatbin);

  // The error of a fault that the host has seen. It makes every later call fail.
  cudaError_t sticky_error() const { return sticky_error_; }

  DeviceState device;
  Scheduler& scheduler;
  Allocator allocator;
  Modules modules;
  Streams streams;
  std::map<cudaLimit, size_t> limits;
  cudaFuncCache cache_preference = cudaFuncCachePreferNone;

 private:
  JobRef submit(const Graph& graph, std::span<const JobRef> after, Source& source);
  JobRef submit(const Graph::Node& node, std::vector<JobRef> after, Source& source);
  Work watched_work_for(Command command, const Source& source, bool is_legacy_stream = false);
  Work work_for(Command command, Source source);
  bool can_run_at_once(const KernelCommand& command, bool is_admitted);
  uint64_t call_host(const HostCommand& command, uint64_t ready);
  void surface_output_and_fault();

  Machine& machine_;
  KernelRunner kernels_;
  TransferRunner transfers_;
  cudaError_t sticky_error_ = cudaSuccess;
  uint64_t waits_ = 0;
  bool has_queued_brief_launch_ = false;  // As its last.
};

}  // namespace wg::capture
