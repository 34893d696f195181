#pragma once

#include <optional>

#include "capture/gpu/driver_api.h"
#include "capture/gpu/recording.h"
#include "capture/gpu/trace_api.h"
#include "cupti/installations.h"

namespace wg::collector {

struct Subscription {
  cupti::Installation installation;
  TraceApi api;
  CUpti_SubscriberHandle subscriber;
};

// Loads the CUPTI that best suits this process, its driver and its GPUs, and subscribes to it. If that cannot be done,
// the result is empty and the evidence says why.
std::optional<Subscription> subscribe_to_cupti(Recording& recording, const DriverApi& driver,
                                               CUpti_CallbackFunc callback);

}  // namespace wg::collector
