#include "analysis/overview.h"

#include <algorithm>

namespace wg::analysis {

Overview overview_of(const report::Report& report, size_t longest) {
  Overview overview;
  const std::vector<report::KernelTotals> kernels = report.kernel_totals();
  for (const report::KernelTotals& kernel : kernels) overview.all += kernel;
  for (const report::KernelTotals& kernel : kernels) {
    const bool matters =
        overview.kernels.size() < longest || kernel.total_ns > least_share_saved * overview.all.total_ns;
    overview.kernels.push_back({kernel, matters ? profile_of(report, *kernel.kernel) : KernelProfile{}});
    for (const auto& [advice, launch, saving_ns] : overview.kernels.back().profile.advice) {
      overview.findings.push_back({advice, launch, saving_ns});
    }
  }
  for (const auto& [id, message, fix, saving_ns, speedup, origin] : advice_for_program(report)) {
    const Advice advice{.id = id, .message = message, .fix = fix, .speedup = speedup, .origin = origin};
    overview.findings.push_back({advice, std::nullopt, saving_ns});
  }
  std::ranges::stable_sort(overview.findings, std::greater(), &Finding::saving_ns);
  return overview;
}

}  // namespace wg::analysis
