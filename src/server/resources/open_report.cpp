#include "server/resources/open_report.h"

#include "server/resources/resources.h"

namespace wg::server {

const std::vector<report::KernelTotals>& OpenReport::kernels() {
  if (!kernels_) kernels_ = report_->kernel_totals();
  return *kernels_;
}

std::string OpenReport::label(const report::Kernel& kernel) {
  constexpr size_t label_width = 64;
  if (labels_.empty()) labels_ = output::label_kernels(kernels(), label_width);
  return clip(labels_.try_emplace(&kernel, kernel.name).first->second, name_bytes);
}

const report::ZoomLevels& OpenReport::zoom() { return zoom_ ? *zoom_ : zoom_.emplace(*report_); }

report::Launch OpenReport::launch(report::Id id) const {
  if (!query("SELECT 1 FROM launch WHERE id = ?").with(id).step()) throw NoSuchResource();
  return report_->launch(id);
}

const analysis::LaunchProfile& OpenReport::profile(report::Id id) {
  if (profile_ && profile_->launch.id == id) return *profile_;
  listing_.reset();
  return profile_.emplace(analysis::profile_of(*report_, launch(id)));
}

const Listing& OpenReport::listing(report::Id launch) {
  const std::vector<report::Site>& sites = profile(launch).sites;
  return listing_ ? *listing_ : listing_.emplace(listing_of(*report_, sites));
}

}  // namespace wg::server
