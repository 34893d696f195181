// A launch's metrics, as ncu and nvprof may print them.
#pragma once

#include "metrics/formula.h"
#include "report/report.h"

namespace wg::compat {

class MetricLookup {
 public:
  MetricLookup(const report::Report& report, const report::Launch& launch);
  MetricLookup(const MetricLookup&) = delete;

  std::optional<report::Value> find(std::string_view name) const { return if_printable(evaluator_.find(name)); }
  std::optional<report::Value> evaluate(const metrics::Formula& formula) const {
    return if_printable(evaluator_.evaluate(formula));
  }

  // Those that need not be asked for, with the device's attributes.
  const report::Metrics& stored() const { return metrics_; }

 private:
  // The output of a measured run has no place in which to mark an estimate.
  std::optional<report::Value> if_printable(std::optional<report::Value> value) const {
    return is_simulated_ || (value && value->origin == report::Origin::measured) ? value : std::nullopt;
  }

  report::Metrics metrics_;
  metrics::Evaluator evaluator_;
  bool is_simulated_;
};

}  // namespace wg::compat
