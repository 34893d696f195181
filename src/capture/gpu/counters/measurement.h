#pragma once

#include <string>
#include <vector>

#include "capture/gpu/counters/device_counters.h"
#include "record/records.h"

namespace wg::collector {

// All that is to be measured of one launch. Later launches of the same shape may have to stand in for it.
struct Measurement {
  bool is_finished() const { return !steps.empty() && findings.steps_done >= steps.size(); }

  std::string shape;
  std::string kernel;  // Mangled; a graph's first.
  uint64_t occurrence = 0;
  Findings findings;
  bool is_graph = false;
  Passes passes = Passes::replayed;
  std::vector<Step> steps;
  std::vector<record::LaunchKey> owners;  // The first launch's kernels, which get the totals.
};

}  // namespace wg::collector
