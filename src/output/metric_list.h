// What `warpglass metrics` prints.
#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "output/page.h"

namespace wg::output {

struct MetricList {
  struct Entry {
    std::string name;
    std::string type;
    std::string unit;
    std::string description;
  };

  std::string chip;
  std::string set;
  std::optional<size_t> passes;  // Empty for the list of all that a chip has.
  std::vector<Entry> metrics;
};

void write_metrics(Page& page, const MetricList& list);
void write_metrics_json(std::ostream& out, const MetricList& list);

void write_chips(Page& page, const std::vector<std::string>& chips);
void write_chips_json(std::ostream& out, const std::vector<std::string>& chips);

}  // namespace wg::output
