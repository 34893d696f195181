// The part of CUPTI that describes chips and evaluates counters. It needs no GPU and no driver.
#pragma once

#include <cupti_profiler_host.h>

#include "cupti/call.h"

namespace wg::cupti {

struct HostApi {
  platform::Library library;

  WG_CALL(supported_chips, cuptiProfilerHostGetSupportedChips);
  WG_CALL(initialize, cuptiProfilerHostInitialize);
  WG_CALL(deinitialize, cuptiProfilerHostDeinitialize);
  WG_CALL(base_metrics, cuptiProfilerHostGetBaseMetrics);
  WG_CALL(properties, cuptiProfilerHostGetMetricProperties);
  WG_CALL(add_metrics, cuptiProfilerHostConfigAddMetrics);
  WG_CALL(image_size, cuptiProfilerHostGetConfigImageSize);
  WG_CALL(image, cuptiProfilerHostGetConfigImage);
  WG_CALL(passes, cuptiProfilerHostGetNumOfPasses);
  WG_CALL(evaluate, cuptiProfilerHostEvaluateToGpuValues);
};

}  // namespace wg::cupti
