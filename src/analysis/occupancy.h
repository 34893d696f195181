// How many of a launch's warps fit on an SM, and what would let more fit.
#pragma once

#include <optional>
#include <string>

#include "gpu/occupancy.h"
#include "report/model.h"

namespace wg::analysis {

// Attributes that the report lacks are 0.
gpu::Gpu gpu_of(const report::Launch& launch);

// Nothing if the report says too little of the GPU.
std::optional<gpu::Occupancy> occupancy_of(const report::Launch& launch);

struct OccupancyStep {
  enum Resource { registers, shared_memory, block_size };

  Resource resource;
  uint64_t from;
  uint64_t to;
  double percent;  // The theoretical occupancy after the change.

  std::string text() const;  // "64 registers for a thread instead of 72"
};

// The smallest change to one resource that raises theoretical occupancy, if any does.
std::optional<OccupancyStep> nearest_occupancy_step(const report::Launch& launch);

}  // namespace wg::analysis
