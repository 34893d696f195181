#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "capture/gpu/driver_api.h"

namespace wg::collector {

// The kernels of each executable graph. A graph launch is one call, so this is how filters and replay know what it
// will run. The bodies of conditional nodes are not seen.
class GraphKernels {
 public:
  using Names = std::shared_ptr<const std::vector<std::string>>;

  explicit GraphKernels(const DriverApi& driver) : driver_(driver) {}

  void instantiated(CUgraphExec executable, CUgraph graph);
  void destroyed(CUgraphExec executable);

  // Mangled, in the order in which the nodes were added. Never null.
  Names of(CUgraphExec executable) const;

 private:
  void list_kernels(CUgraph graph, std::vector<std::string>& names) const;
  std::string name_of(CUgraphNode node) const;

  const DriverApi& driver_;
  mutable std::mutex mutex_;
  std::map<CUgraphExec, Names> graphs_;
};

}  // namespace wg::collector
