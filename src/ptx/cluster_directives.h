#pragma once

#include <array>
#include <cstdint>

namespace wg::ptx {

// What a kernel says about the clusters of its launches.
struct ClusterDirectives {
  std::array<uint32_t, 3> required{};  // .reqnctapercluster; zeros if not given.
  uint32_t most_blocks = 0;            // .maxclusterrank
  bool is_explicit = false;            // .explicitcluster
  bool grid_counts_clusters = false;   // .blocksareclusters
};

}  // namespace wg::ptx
