#include "capture/sim/core/graph.h"

#include <algorithm>
#include <set>

namespace wg::capture {

cudaGraphNode_t Graph::add(Command command, std::vector<cudaGraphNode_t> after) {
  for (cudaGraphNode_t earlier : after) require(contains(earlier));
  nodes.push_back({reinterpret_cast<cudaGraphNode_t>(next_handle()), std::move(command), std::move(after)});
  return nodes.back().handle;
}

bool Graph::contains(cudaGraphNode_t handle) const {
  return std::ranges::binary_search(nodes, handle, {}, &Node::handle);
}

size_t Graph::index_of(cudaGraphNode_t handle) const {
  const auto found = std::ranges::lower_bound(nodes, handle, {}, &Node::handle);
  require(found != nodes.end() && found->handle == handle);
  return found - nodes.begin();
}

std::vector<size_t> Graph::order() const {
  std::vector<size_t> awaited(nodes.size());
  std::vector<std::vector<size_t>> dependents(nodes.size());
  std::set<size_t> ready;
  for (size_t index = 0; index < nodes.size(); ++index) {
    awaited[index] = nodes[index].after.size();
    for (cudaGraphNode_t earlier : nodes[index].after) dependents[index_of(earlier)].push_back(index);
    if (awaited[index] == 0) ready.insert(index);
  }
  std::vector<size_t> sorted;
  while (!ready.empty()) {
    sorted.push_back(ready.extract(ready.begin()).value());
    for (const size_t dependent : dependents[sorted.back()]) {
      if (--awaited[dependent] == 0) ready.insert(dependent);
    }
  }
  require(sorted.size() == nodes.size());
  return sorted;
}

}  // namespace wg::capture
