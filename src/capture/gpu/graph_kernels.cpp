#include "capture/gpu/graph_kernels.h"

namespace wg::collector {

void GraphKernels::instantiated(CUgraphExec executable, CUgraph graph) {
  auto names = std::make_shared<std::vector<std::string>>();
  list_kernels(graph, *names);
  const std::lock_guard lock(mutex_);
  graphs_[executable] = std::move(names);
}

void GraphKernels::destroyed(CUgraphExec executable) {
  const std::lock_guard lock(mutex_);
  graphs_.erase(executable);
}

GraphKernels::Names GraphKernels::of(CUgraphExec executable) const {
  const std::lock_guard lock(mutex_);
  const auto known = graphs_.find(executable);
  return known == graphs_.end() ? std::make_shared<std::vector<std::string>>() : known->second;
}

void GraphKernels::list_kernels(CUgraph graph, std::vector<std::string>& names) const {
  size_t count = 0;
  driver_.graph_nodes(graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) driver_.graph_nodes(graph, nodes.data(), &count);
  for (CUgraphNode node : nodes) {
    CUgraphNodeType type{};
    driver_.node_type(node, &type);
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
      names.push_back(name_of(node));
    } else if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      driver_.child_graph(node, &child);
      list_kernels(child, names);
    }
  }
}

// Empty with a driver older than CUDA 12.3, which cannot name a function.
std::string GraphKernels::name_of(CUgraphNode node) const {
  CUDA_KERNEL_NODE_PARAMS_v2 params{};
  driver_.kernel_node(node, &params);
  const char* name = nullptr;
  if (params.func != nullptr) driver_.function_name.attempt(&name, params.func);
  if (name == nullptr && params.kern != nullptr) driver_.kernel_name.attempt(&name, params.kern);
  return name == nullptr ? "" : name;
}

}  // namespace wg::collector
