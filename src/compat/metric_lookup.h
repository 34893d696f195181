// Scripts ask for metrics by names that a report may lack, though it holds what they follow from.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"

namespace wg::compat {

class MetricLookup {
 public:
  MetricLookup(const report::Report& report, const report::Launch& launch);

  // The report's own value, or else one from data/metric_formulas.tsv or from the name's suffix. The table's rough
  // formulas are for simulated launches only, and give estimates.
  std::optional<report::Value> find(std::string_view name) const { return find(name, 0); }

  // Names, numbers, + - * / and brackets, all with spaces between. Dividing by 0 gives 0, as it does in both tools.
  std::optional<report::Value> evaluate(std::string_view formula) const { return evaluate(formula, 0); }

  // With the device's attributes.
  const report::Metrics& stored() const { return metrics_; }

 private:
  class Formula;

  std::optional<report::Value> find(std::string_view name, int depth) const;
  std::optional<report::Value> evaluate(std::string_view formula, int depth) const;

  report::Metrics metrics_;
  bool is_simulated_;
};

std::vector<std::string> names_in(std::string_view formula);

// Those that the table has formulas for.
std::vector<std::string> computable_metrics();

}  // namespace wg::compat
