// The metrics of one chip, and configurations that collect them. Failures throw cupti::Error.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cupti/host_api.h"

namespace wg::cupti {

using Image = std::vector<uint8_t>;
using HostObject = std::shared_ptr<CUpti_Profiler_Host_Object>;

struct MetricInfo {
  std::string name;
  CUpti_MetricType type;
  std::string unit;
  std::string description;
};

// Metrics that are collected together.
class Configuration {
 public:
  Configuration(const HostApi& api, HostObject host, std::vector<std::string> metrics);

  const std::vector<std::string>& metrics() const { return metrics_; }
  std::vector<const char*> metric_pointers() const;
  const Image& image() const { return image_; }
  size_t passes() const { return passes_; }

  // A value for each metric, NaN where the GPU gave none.
  std::vector<double> evaluate(std::span<const uint8_t> counter_data, size_t range) const;

 private:
  const HostApi* api_;
  HostObject host_;
  std::vector<std::string> metrics_;
  Image image_;
  size_t passes_;
};

class Chip {
 public:
  // `availability` says which counters a real device has; without it, all are assumed.
  Chip(const HostApi& api, std::string name, Image availability = {});

  const std::string& name() const { return name_; }

  // Takes a name with or without its suffix.
  std::optional<MetricInfo> describe(const std::string& metric) const;

  // Without suffixes, sorted.
  const std::vector<std::string>& base_metrics() const;

  Configuration configure(std::vector<std::string> metrics) const;

 private:
  HostObject new_host(bool use_availability) const;

  const HostApi& api_;
  std::string name_;
  Image availability_;
  HostObject queries_;
  mutable std::vector<std::string> base_metrics_;
};

std::vector<std::string> supported_chips(const HostApi& api);

// Counters of the whole device, such as PCIe's, cannot share a configuration with those of a context.
bool is_device_level(std::string_view metric);

}  // namespace wg::cupti
