#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "analysis/causes/diagnosis.h"
#include "analysis/compare/report_comparison.h"
#include "analysis/source/line_costs.h"
#include "output/kernel_labels.h"
#include "report/zoom_levels.h"
#include "server/viewer.h"

namespace wg::server {

// A report, with what has been worked out from it so far. Nothing is, until a resource needs it.
class OpenReport {
 public:
  explicit OpenReport(const NamedReport& named) : name_(named.name), report_(&named.report) {}

  const std::string& name() const { return name_; }
  const report::Report& report() const { return *report_; }

  const std::vector<report::KernelTotals>& kernels();
  std::string label(const report::Kernel& kernel);
  // In kernels(), or else after those.
  size_t place_of(report::Id kernel);
  const report::ZoomLevels& zoom();
  const analysis::Diagnosis& diagnosis();

  OpenReport* baseline = nullptr;

  // These throw NoSuchResource. What the last two return lasts until a few other launches have been asked for.
  const analysis::ReportComparison& comparison();  // With the baseline.
  OpenReport& report_numbered(int64_t number);     // This one for 0, and its baseline for 1.
  report::Launch launch(report::Id id) const;
  const analysis::LaunchProfile& profile(report::Id launch);
  const analysis::SourceCosts& source_costs(report::Id launch);

  // Keeps a profile that was made elsewhere, since a long kernel's takes a while.
  void remember(analysis::LaunchProfile profile);

 private:
  struct Known {
    analysis::LaunchProfile profile;
    std::optional<analysis::SourceCosts> source_costs;
  };

  Known& known(report::Id launch);

  std::string name_;
  const report::Report* report_;
  std::optional<std::vector<report::KernelTotals>> kernels_;
  output::KernelLabels labels_;
  std::map<report::Id, size_t> places_;
  std::optional<report::ZoomLevels> zoom_;
  std::optional<analysis::Diagnosis> diagnosis_;
  std::optional<analysis::ReportComparison> comparison_;
  std::list<Known> recent_;  // The latest first.
};

}  // namespace wg::server
