#include "sim/count/pattern.h"

#include <algorithm>
#include <span>

namespace wg::sim {
namespace {

void find_clusters(Pattern& pattern, uint32_t cluster_lanes) {
  pattern.is_clustered = true;
  for (uint32_t first = 0; first < warp_size; first += cluster_lanes) {
    const auto [lowest, highest] = std::ranges::minmax(std::span(pattern.offsets).subspan(first, cluster_lanes));
    pattern.is_clustered &= static_cast<uint32_t>(highest - lowest) / 4 < cluster_lanes;
    pattern.cluster_starts[first / cluster_lanes] = lowest;
    for (uint32_t lane = first; lane < first + cluster_lanes; ++lane) {
      pattern.word_in_cluster[lane] = (pattern.offsets[lane] - lowest) / 4;
    }
  }
}

void find_runs(Pattern& pattern, int32_t bytes) {
  PerLane<int32_t> sorted = pattern.offsets;
  std::ranges::sort(sorted);
  pattern.run_count = pattern.distinct_bytes = 0;
  for (uint32_t i = 0; i < warp_size; ++i) {
    if (i > 0 && sorted[i] == sorted[i - 1]) continue;
    if (i == 0 || sorted[i] != sorted[i - 1] + bytes) pattern.runs[pattern.run_count++].begin = sorted[i];
    pattern.runs[pattern.run_count - 1].end = sorted[i] + bytes;
    pattern.distinct_bytes += bytes;
  }
}

}  // namespace

void Pattern::study(uint32_t bytes, AccessKind kind, uint32_t cluster_lanes) {
  constexpr int64_t furthest = 1 << 29;
  state = State::unusable;
  uint32_t source = first_lane(lanes);
  for (uint32_t lane = 0; lane < warp_size; ++lane) {
    if (has_lane(lanes, lane)) source = lane;
    const int64_t offset =
        in_shared ? static_cast<int32_t>(seen_in_shared[source]) : static_cast<int64_t>(seen_in_global[source]);
    if (offset < -furthest || offset > furthest || (offset & (bytes - 1)) != 0) return;
    offsets[lane] = offset;
  }
  state = State::usable;
  begin = std::ranges::min(offsets);
  end = std::ranges::max(offsets) + bytes;
  find_clusters(*this, cluster_lanes);
  if (in_shared) {
    banks = shared_traffic(seen_in_shared, lanes, bytes, kind);
  } else {
    find_runs(*this, bytes);
  }
}

}  // namespace wg::sim
