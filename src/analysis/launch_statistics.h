#pragma once

#include "report/model.h"

namespace wg::analysis {

// Adds what follows from the launch's own row and its device, and so needs no counters: the duration, the launch__*
// metrics and theoretical occupancy. A value that is already there stays.
void add_launch_statistics(const report::Launch& launch, report::Metrics& metrics);

}  // namespace wg::analysis
