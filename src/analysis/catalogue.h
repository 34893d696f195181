// What metrics mean to people: data/metrics.tsv.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace wg::analysis {

struct MetricInfo {
  std::string name;
  std::string section;  // An id in sections.cpp.
  std::string part;     // A heading within the section, or empty.
  std::string unit;
  // What the verdict calls the hardware unit, if this metric is that unit's use as a percentage of its peak.
  std::string limit;
  std::string label;
  std::string meaning;  // One sentence.
};

// In the order in which they are shown.
std::span<const MetricInfo> catalogue();

// Null if the catalogue lacks it.
const MetricInfo* find_metric(std::string_view name);

// Outside the catalogue, this is what the name implies by CUPTI's conventions, or else empty.
std::string_view unit_of(std::string_view name);

}  // namespace wg::analysis
