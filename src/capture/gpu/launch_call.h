#pragma once

#include <cupti.h>

#include <string_view>
#include <vector>

#include "capture/gpu/api_calls.h"
#include "capture/gpu/counters/graph_copy.h"
#include "capture/gpu/kernel_call.h"
#include "record/records.h"

namespace wg::collector {

// A call of any launch function, valid during its callback.
struct LaunchCall : KernelCall {
  LaunchCall(const KnownCall& call, const CUpti_CallbackData& data);

  bool is_graph() const { return hook == Hook::launch_graph; }
  bool has_shape() const { return is_runtime_launch(hook) || is_plain(); }
  bool is_plain() const { return hook >= Hook::launch && hook <= Hook::launch_cooperative; }
  bool is_cooperative() const;
  record::Shape cluster() const;  // Zeros unless an attribute gives one.

  // Launches the kernel again, as the program did, or runs the copy of its graph. Throws cupti::Error.
  void repeat(const DriverApi& driver) const;

  // This one, or those of the graph's copy.
  std::vector<KernelCall> kernel_calls() const;

  Hook hook;
  std::string_view call_name;
  std::string_view kernel;  // Mangled; empty for a graph.
  CUcontext context;
  uint32_t correlation;
  CUgraphExec graph = nullptr;
  std::shared_ptr<const GraphCopy> graph_copy;
  CUlaunchConfig config{};

  record::Shape grid() const { return {config.gridDimX, config.gridDimY, config.gridDimZ}; }
  record::Shape block() const { return {config.blockDimX, config.blockDimY, config.blockDimZ}; }
};

}  // namespace wg::collector
