#pragma once

#include <string_view>

#include "capture/sim/core/device_state.h"
#include "sim/launch.h"

namespace wg::capture {

// Leaves evidence of it. Any but an access out of bounds also ends the context's work.
void report_fault(DeviceState& device, std::string_view kernel, const sim::Fault& fault);

}  // namespace wg::capture
