#pragma once

#include <map>
#include <mutex>
#include <string>

#include "capture/gpu/driver_api.h"
#include "capture/gpu/recording.h"
#include "capture/gpu/trace_api.h"

namespace wg::collector {

struct DeviceInfo {
  CUdevice ordinal;
  std::string name;
  std::map<std::string_view, int> attributes;

  int attribute(std::string_view which) const { return attributes.contains(which) ? attributes.at(which) : 0; }
  int architecture() const {
    return attribute("compute_capability_major") * 10 + attribute("compute_capability_minor");
  }
};

// Writes a Device record for each GPU when the program first uses it.
class Devices {
 public:
  Devices(Recording& recording, const DriverApi& driver, const TraceApi& api)
      : recording_(recording), driver_(driver), api_(api) {}

  // For API callbacks only. Throws cupti::Error.
  const DeviceInfo& of(CUcontext context);

 private:
  DeviceInfo describe(CUdevice ordinal);

  Recording& recording_;
  const DriverApi& driver_;
  const TraceApi& api_;
  std::mutex mutex_;
  std::map<CUdevice, DeviceInfo> devices_;
};

}  // namespace wg::collector
