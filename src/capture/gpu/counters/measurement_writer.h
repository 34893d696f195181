#pragma once

#include <vector>

#include "capture/gpu/counters/cubin_store.h"
#include "capture/gpu/counters/measurement.h"
#include "capture/gpu/launch_ledger.h"

namespace wg::collector {

// Writes a launch that took part in a measurement, and what is known so far. `runs` has one for each of its kernels.
void write_measurement(Recording& recording, LaunchLedger& ledger, CubinStore& cubins, std::vector<KernelRun> runs,
                       Measurement& measurement);

}  // namespace wg::collector
