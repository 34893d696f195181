#include "sim/exec/pattern.h"

#include <algorithm>

namespace wg::sim {
namespace {

constexpr int32_t vector_size = chunk_lanes * sizeof(uint32_t);

// Fills in where each chunk starts, if the lanes lie like this.
bool lies_as(Pattern& pattern, LaneLayout layout, int32_t bytes) {
  const int32_t stride = layout == LaneLayout::consecutive ? bytes : 0,
                slack = layout == LaneLayout::within_vector ? vector_size - bytes : 0;
  for (uint32_t chunk = 0; chunk < chunks; ++chunk) {
    const Mask members = pattern.lanes & lowest_bits(chunk_lanes) << chunk * chunk_lanes;
    int32_t lowest = members == 0 ? 0 : INT32_MAX, highest = members == 0 ? 0 : INT32_MIN;
    for (const uint32_t lane : Lanes(members)) {
      const int32_t start = pattern.offsets.bytes[lane] - static_cast<int32_t>(lane % chunk_lanes) * stride;
      lowest = std::min(lowest, start);
      highest = std::max(highest, start);
    }
    if (highest - lowest > slack) return false;
    pattern.starts[chunk] = lowest;
    for (const uint32_t lane : Lanes(members)) pattern.offsets.words[lane] = (pattern.offsets.bytes[lane] - lowest) / 4;
  }
  pattern.layout = layout;
  pattern.padded_begin = static_cast<int32_t>(std::ranges::min(pattern.starts));
  pattern.padded_size = std::ranges::max(pattern.starts) - pattern.padded_begin + (chunk_lanes - 1) * stride + slack;
  return true;
}

}  // namespace

Pattern::Pattern(const AccessGroup& group, Mask its_lanes, const PerLane<int32_t>& given) : lanes(its_lanes) {
  offsets.bytes = given;
  for (uint32_t lane = 0; lane < warp_size; ++lane) seen_wide[lane] = seen_narrow[lane] = given[lane] / group.unit;
  highest_seen = std::ranges::max(seen_narrow);
  size = std::ranges::max(given) + group.span;

  const auto bytes = static_cast<int32_t>(group.bytes);
  const bool loads = group.kind == AccessKind::load;
  const bool is_regular = lies_as(*this, LaneLayout::consecutive, bytes) ||
                          (loads && lies_as(*this, LaneLayout::uniform, bytes)) ||
                          (loads && bytes == 4 && lies_as(*this, LaneLayout::within_vector, bytes));
  padded_size = is_regular ? padded_size + group.span : size;
}

}  // namespace wg::sim
