#pragma once

#include <optional>
#include <vector>

#include "analysis/launch_profile.h"

namespace wg::analysis {

// One piece of advice, for all the launches of a kernel or for the whole program.
struct Finding {
  Advice advice;
  std::optional<report::Launch> launch;  // Whose counts it quotes; none if it is about the whole program.
  double saving_ns;                      // At most.
};

struct KernelProfile {
  std::optional<LaunchProfile> sample;  // Of the shape with counters that takes the most time.
  std::vector<Finding> findings;        // The largest saving first.
  double left_out_ns = 0;               // The time of the shapes that were not analysed.
  bool is_order_dependent = false;      // In any shape that was.
};

KernelProfile profile_of(const report::Report& report, const report::Kernel& kernel, size_t most_shapes);

}  // namespace wg::analysis
