#pragma once

#include "capture/sim/core/call.h"

namespace wg::capture {

void record_event(Call& call, cudaEvent_t event, cudaStream_t stream);

}  // namespace wg::capture
