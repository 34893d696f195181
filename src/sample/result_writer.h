#pragma once

#include <map>

#include "record/sample_protocol.h"
#include "sim/probe/probe.h"

namespace wg::sample {

// Puts counts into a SampleResult.
class ResultWriter {
 public:
  // With `are_estimates`, no count is exact.
  ResultWriter(record::SampleResult& result, bool are_estimates) : result_(result), are_estimates_(are_estimates) {}

  void add_totals(const std::vector<sim::Metric>& metrics) {
    for (const sim::Metric& metric : metrics) result_.totals.push_back(stored(metric));
  }

  void add_site(const sim::SiteCounts& counted, const sim::AccessEvidence& evidence, bool keeps_code) {
    const sim::PtxSite& site = *counted.site;
    record::SampledSite added{text(site.function), site.index, text(keeps_code ? site.instruction : std::string_view()),
                              text(site.file),     site.line,  text(site.calls ? std::string_view(*site.calls) : "")};
    std::vector<sim::Metric> metrics = sim::site_metrics(counted.counts);
    evidence.add_site(counted, metrics);
    for (const sim::Metric& metric : metrics) added.metrics.push_back(stored(metric));
    result_.sites.push_back(std::move(added));
  }

 private:
  record::SampledMetric stored(const sim::Metric& metric) {
    return {text(metric.name), metric.estimated || are_estimates_, metric.value};
  }

  uint32_t text(std::string_view content) {
    const auto [entry, is_new] = places_.try_emplace(content, result_.texts.size());
    if (is_new) result_.texts.emplace_back(content);
    return entry->second;
  }

  record::SampleResult& result_;
  bool are_estimates_;
  std::map<std::string_view, uint32_t> places_;
};

}  // namespace wg::sample
