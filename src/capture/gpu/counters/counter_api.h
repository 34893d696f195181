// CUPTI's calls that read counters on a GPU. Several crash unless `initialize` has succeeded.
#pragma once

#include <cupti_pcsampling.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_sass_metrics.h>
#include <cupti_target.h>

#include "cupti/call.h"

namespace wg::collector {

struct CounterApi {
  platform::Library library;

  WG_CALL(initialize, cuptiProfilerInitialize);
  WG_CALL(device_supported, cuptiProfilerDeviceSupported);
  WG_CALL(chip_name, cuptiDeviceGetChipName);
  WG_CALL(availability, cuptiProfilerGetCounterAvailability);
  WG_CALL(cubin_crc, cuptiGetCubinCrc);

  WG_CALL(range_enable, cuptiRangeProfilerEnable);
  WG_CALL(range_disable, cuptiRangeProfilerDisable);
  WG_CALL(range_data_size, cuptiRangeProfilerGetCounterDataSize);
  WG_CALL(range_data_initialize, cuptiRangeProfilerCounterDataImageInitialize);
  WG_CALL(range_data_info, cuptiRangeProfilerGetCounterDataInfo);
  WG_CALL(range_configure, cuptiRangeProfilerSetConfig);
  WG_CALL(range_start, cuptiRangeProfilerStart);
  WG_CALL(range_stop, cuptiRangeProfilerStop);
  WG_CALL(range_decode, cuptiRangeProfilerDecodeData);

  WG_CALL(sass_properties, cuptiSassMetricsGetProperties);
  WG_CALL(sass_configure, cuptiSassMetricsSetConfig);
  WG_CALL(sass_unconfigure, cuptiSassMetricsUnsetConfig);
  WG_CALL(sass_enable, cuptiSassMetricsEnable);
  WG_CALL(sass_disable, cuptiSassMetricsDisable);
  WG_CALL(sass_data_size, cuptiSassMetricsGetDataProperties);
  WG_CALL(sass_data, cuptiSassMetricsFlushData);

  WG_CALL(sampling_enable, cuptiPCSamplingEnable);
  WG_CALL(sampling_disable, cuptiPCSamplingDisable);
  WG_CALL(stall_reason_count, cuptiPCSamplingGetNumStallReasons);
  WG_CALL(stall_reasons, cuptiPCSamplingGetStallReasons);
  WG_CALL(sampling_configure, cuptiPCSamplingSetConfigurationAttribute);
  WG_CALL(sampling_start, cuptiPCSamplingStart);
  WG_CALL(sampling_stop, cuptiPCSamplingStop);
  WG_CALL(sampling_data, cuptiPCSamplingGetData);
};

}  // namespace wg::collector
