// Evidence for advice that counts cannot give. Where a launch's counts give a reason, one of its blocks has a short dry
// run afterwards, so the launch itself pays nothing for each access.
#pragma once

#include <functional>
#include <map>

#include "sim/launch.h"

namespace wg::sim {

// It holds shares, and so also serves later launches of the kernel.
class AccessEvidence {
 public:
  // Whether a probe could find anything.
  static bool is_wanted(const LaunchConfig& config, const LaunchResult& counted);

  AccessEvidence() = default;
  // `counted` is of a launch with this configuration. `should_stop` is as for a DryRunBudget.
  AccessEvidence(const Kernel& kernel, const LaunchConfig& config, const LaunchResult& counted,
                 std::function<bool()> should_stop = {});

  void add_totals(const LaunchConfig& config, const LaunchResult& counted, std::vector<Metric>& metrics) const;
  void add_site(const SiteCounts& counted, std::vector<Metric>& metrics) const;

 private:
  struct SiteEvidence {
    double repeated = 0;  // The share of its global requests.
    std::vector<Metric> array;
  };

  std::map<const PtxSite*, SiteEvidence> sites_;
  bool has_seen_stores_ = false;
};

}  // namespace wg::sim
