#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/catalogue.h"
#include "report/model.h"

namespace wg::analysis {

// How busy one unit of the GPU was.
struct Load {
  const MetricInfo* unit;
  report::Value percent;
};

// The catalogue's limit metrics that are known, the busiest first.
std::vector<Load> loads_in(const report::Metrics& metrics);

struct Verdict {
  std::string_view limit;  // A unit's label, or "too few blocks", "too little work" or "latency".
  Load busiest;
  bool is_unit;  // Whether `busiest` is busy enough to be the limit.
};

// What holds a launch back. Nothing if too little was measured to tell.
std::optional<Verdict> verdict_of(const report::Launch& launch, const report::Metrics& metrics);

// Nothing if the metric is not known.
std::optional<double> number_in(const report::Metrics& metrics, std::string_view name);

}  // namespace wg::analysis
