// From the counts of some of a grid's blocks to an estimate for all of them.
#pragma once

#include "sim/launch.h"

namespace wg::sim {

// `blocks_counted` is in average blocks of the grid.
void scale_to_grid(LaunchResult& result, double blocks_counted, const LaunchConfig& config);

}  // namespace wg::sim
