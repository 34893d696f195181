#include "capture/gpu/sampling/graph_samples.h"

#include <algorithm>

#include "base/containers.h"
#include "capture/gpu/graph_nodes.h"

namespace wg::collector {
namespace {

constexpr size_t most_kernels_of_a_graph = 256;

std::vector<CUgraphNode> roots_of(const DriverApi& driver, CUgraph graph) {
  size_t count = 0;
  if (driver.graph_roots.attempt(graph, nullptr, &count) != CUDA_SUCCESS || count == 0) return {};
  std::vector<CUgraphNode> roots(count);
  return driver.graph_roots.attempt(graph, roots.data(), &count) == CUDA_SUCCESS ? roots : std::vector<CUgraphNode>();
}

}  // namespace

void GraphSamples::instantiated(CUgraphExec executable, CUgraph graph) {
  auto kernels = std::make_shared<std::vector<SampledLaunch>>();
  try {
    if (!schedule_.is_exhausted()) list_kernels(graph, false, *kernels);
  } catch (const cupti::Error&) {
    // Listing its kernels for the trace has failed in the same way, and says so.
  }
  const std::lock_guard lock(mutex_);
  // An update leaves the memory of earlier launches.
  graphs_[executable].kernels = std::move(kernels);
}

void GraphSamples::list_kernels(CUgraph graph, bool is_nested, std::vector<SampledLaunch>& kernels) {
  const std::vector<CUgraphNode> roots = is_nested ? std::vector<CUgraphNode>() : roots_of(driver_, graph);
  for (CUgraphNode node : nodes_of(driver_, graph)) {
    const CUgraphNodeType type = driver_.node_type.get(node);
    if (type == CU_GRAPH_NODE_TYPE_GRAPH) list_kernels(driver_.child_graph.get(node), true, kernels);
    if (type != CU_GRAPH_NODE_TYPE_KERNEL || kernels.size() == most_kernels_of_a_graph) continue;
    const CUDA_KERNEL_NODE_PARAMS_v2 params = driver_.kernel_node.get(node);
    const KernelCall call = kernel_call_of(params);
    SampledLaunch added{.kernel = kernel_name_of(driver_, params),
                        .grid = {params.gridDimX, params.gridDimY, params.gridDimZ},
                        .block = {params.blockDimX, params.blockDimY, params.blockDimZ},
                        .dynamic_shared_bytes = params.sharedMemBytes,
                        .call = {call.function},
                        .follows_other_nodes = std::ranges::count(roots, node) == 0};
    const auto is_alike = [&](const SampledLaunch& other) {
      return other.grid == added.grid && other.block == added.block && other.kernel == added.kernel;
    };
    if (added.kernel.empty() || std::ranges::any_of(kernels, is_alike) || schedule_.is_finished(added.shape()))
      continue;
    const auto arguments = call.argument_bytes(driver_);
    if (!arguments) {
      schedule_.note(added.shape(), SampleObstacle::arguments);
      continue;
    }
    added.copied_arguments.emplace(arguments->begin(), arguments->end());
    CUlaunchAttributeValue value{};
    driver_.node_attribute.attempt(node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &value);
    added.is_cooperative = value.cooperative != 0;
    value = {};
    driver_.node_attribute.attempt(node, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &value);
    added.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
    kernels.push_back(std::move(added));
  }
}

void GraphSamples::node_changed(CUgraphExec executable) {
  const std::lock_guard lock(mutex_);
  const auto known = graphs_.extract(executable);
  if (!known) return;
  for (const SampledLaunch& kernel : *known.mapped().kernels) {
    if (!schedule_.is_finished(kernel.shape())) schedule_.note(kernel.shape(), SampleObstacle::arguments);
  }
}

void GraphSamples::forget(CUgraphExec executable) {
  const std::lock_guard lock(mutex_);
  graphs_.erase(executable);
}

GraphSamples::Graph GraphSamples::launched(CUgraphExec executable) {
  const std::lock_guard lock(mutex_);
  const auto known = graphs_.find(executable);
  if (known == graphs_.end()) return {};
  return {known->second.kernels, std::exchange(known->second.was_launched, true)};
}

}  // namespace wg::collector
