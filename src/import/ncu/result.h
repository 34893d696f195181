#pragma once

#include <string>

#include "import/numbers.h"
#include "import/sink.h"

namespace wg::import {

// One profiled launch, as Nsight Compute's reports, CSV and text all give it: nearly everything is a metric.
struct NcuResult {
  Event event;
  std::string kernel;
  std::array<Maybe, 3> grid;
  std::array<Maybe, 3> block;
  MetricValues metrics;
  bool is_simulated = false;  // In a file that `warpglass ncu` wrote.
  // For a summary, whose metrics are means.
  int64_t invocations = 1;
  std::optional<double> shortest, longest;
};

// The metric that a printed row stands for, which is noted in `run`. A label that is not known becomes a metric's name,
// with its section.
std::string metric_labelled(std::string_view section, std::string_view label, std::string_view unit, Sink::Run& run);

// A metric's name starts in lower case, unless a spreadsheet has changed it.
std::string in_usual_case(std::string_view name);

// A metric with instances is printed as "total (first; second)" or "total {count}".
std::optional<Number> metric_value_in(std::string_view cell);

// "(128, 1, 1)"
std::array<Maybe, 3> shape_in_text(std::string_view cell);

// From "8.6".
void add_compute_capability(NcuResult& result, std::string_view text);

// Moves the duration and the device's attributes out of the metrics, and stores the launch.
Id add_ncu_launch(Sink& sink, NcuResult& result);

// Stores the metrics that are left.
void add_ncu_metrics(Sink& sink, Id launch, NcuResult& result, const MetricValues& site_sums);

}  // namespace wg::import
