#include "capture/gpu/launch_call.h"

#include <algorithm>
#include <span>

#include "base/containers.h"

namespace wg::collector {
namespace {

// A _ptsz function has the parameters of its twin.
template <class Params>
const Params& params_of(const CUpti_CallbackData& data) {
  return *static_cast<const Params*>(data.functionParams);
}

template <class Params>
void read_plain_launch(LaunchCall& call, const Params& params) {
  call.function = params.f;
  call.config = launch_config(params, params.hStream);
  call.arguments = params.kernelParams;
}

CUlaunchConfig config_of(dim3 grid, dim3 block, size_t shared_bytes) {
  return {grid.x, grid.y, grid.z, block.x, block.y, block.z, static_cast<unsigned>(shared_bytes)};
}

}  // namespace

LaunchCall::LaunchCall(const KnownCall& call, const CUpti_CallbackData& data)
    : hook(call.hook), call_name(call.name), context(data.context), correlation(data.correlationId) {
  if (!is_graph() && data.symbolName != nullptr) kernel = data.symbolName;
  if (data.functionParams == nullptr) {
    hook = Hook::none;
  } else if (hook == Hook::runtime_launch) {
    const auto& params = params_of<cudaLaunchKernel_v7000_params>(data);
    config = config_of(params.gridDim, params.blockDim, params.sharedMem);
  } else if (hook == Hook::runtime_launch_extended) {
    const cudaLaunchConfig_t* asked = params_of<cudaLaunchKernelExC_v11060_params>(data).config;
    if (asked != nullptr) config = config_of(asked->gridDim, asked->blockDim, asked->dynamicSmemBytes);
  } else if (hook == Hook::launch) {
    read_plain_launch(*this, params_of<cuLaunchKernel_params>(data));
    extra = params_of<cuLaunchKernel_params>(data).extra;
  } else if (hook == Hook::launch_cooperative) {
    read_plain_launch(*this, params_of<cuLaunchCooperativeKernel_params>(data));
  } else if (hook == Hook::launch_extended) {
    const auto& params = params_of<cuLaunchKernelEx_params>(data);
    function = params.f;
    if (params.config != nullptr) config = *params.config;
    arguments = params.kernelParams;
    extra = params.extra;
  } else if (hook == Hook::launch_legacy) {
    function = params_of<cuLaunch_params>(data).f;
  } else if (is_graph()) {
    graph = params_of<cuGraphLaunch_params>(data).hGraph;
    config.hStream = params_of<cuGraphLaunch_params>(data).hStream;
  }
  if (call.per_thread_stream && config.hStream == nullptr) config.hStream = CU_STREAM_PER_THREAD;
}

bool LaunchCall::is_cooperative() const {
  return hook == Hook::launch_cooperative ||
         std::ranges::any_of(std::span(config.attrs, config.numAttrs), [](const CUlaunchAttribute& attribute) {
           return attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && attribute.value.cooperative != 0;
         });
}

record::Shape LaunchCall::cluster() const {
  for (const auto& [id, padding, value] : std::span(config.attrs, config.numAttrs)) {
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      return {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
  }
  return {};
}

void LaunchCall::repeat(const DriverApi& driver) const {
  const auto [grid_x, grid_y, grid_z] = grid();
  const auto [block_x, block_y, block_z] = block();
  if (is_graph()) {
    graph_copy->run(config.hStream);
  } else if (hook == Hook::launch_extended) {
    driver.launch_extended(&config, function, arguments, extra);
  } else if (hook == Hook::launch_cooperative) {
    driver.launch_cooperative(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, config.sharedMemBytes,
                              config.hStream, arguments);
  } else {
    driver.launch(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, config.sharedMemBytes, config.hStream,
                  arguments, extra);
  }
}

std::vector<KernelCall> LaunchCall::kernel_calls() const {
  if (!is_graph()) return {*this};
  return base::transformed(graph_copy->kernels(), &GraphCopy::Kernel::call);
}

}  // namespace wg::collector
