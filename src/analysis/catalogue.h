// What metrics mean to people: data/metrics.tsv.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace wg::analysis {

// The section of the metrics that compete for the verdict. Each is the use of one unit, as a percentage of its peak.
inline constexpr std::string_view limit_section = "limit";

struct MetricInfo {
  std::string name;
  std::string section;
  std::string unit;
  std::string label;
};

// In the order in which they are shown.
std::span<const MetricInfo> catalogue();

// Null if the catalogue lacks it.
const MetricInfo* find_metric(std::string_view name);

// Outside the catalogue, this is what the name implies by CUPTI's conventions, or else empty.
std::string_view unit_of(std::string_view name);

}  // namespace wg::analysis
