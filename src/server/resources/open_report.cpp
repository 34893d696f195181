#include "server/resources/open_report.h"

#include "server/resources/resources.h"

namespace wg::server {

const std::vector<report::KernelTotals>& OpenReport::kernels() {
  report::LaunchTotals flushes;
  return kernels_ ? *kernels_ : kernels_.emplace(analysis::kernels_of_program(*report_, flushes));
}

std::string OpenReport::label(const report::Kernel& kernel) {
  constexpr size_t label_width = 64;
  if (labels_.empty()) {
    labels_ = output::label_kernels(kernels(), label_width);
    output::label_operations(labels_, analysis::Callers(*report_).totals(), label_width);
  }
  return clip(labels_.try_emplace(&kernel, kernel.name).first->second, name_bytes);
}

size_t OpenReport::place_of(report::Id kernel) {
  if (places_.empty()) {
    for (const report::KernelTotals& totals : kernels()) places_.emplace(totals.kernel->id, places_.size());
  }
  return places_.try_emplace(kernel, places_.size()).first->second;
}

const analysis::Diagnosis& OpenReport::diagnosis() { return diagnosis_ ? *diagnosis_ : diagnosis_.emplace(*report_); }

const report::ZoomLevels& OpenReport::zoom() { return zoom_ ? *zoom_ : zoom_.emplace(*report_); }

const analysis::ReportComparison& OpenReport::comparison() {
  if (baseline == nullptr) throw NoSuchResource();
  return comparison_ ? *comparison_ : comparison_.emplace(baseline->report(), *report_);
}

OpenReport& OpenReport::report_numbered(int64_t number) {
  if (number > (baseline == nullptr ? 0 : 1)) throw NoSuchResource();
  return number == 0 ? *this : *baseline;
}

report::Launch OpenReport::launch(report::Id id) const {
  if (const auto found = report_->find_launch(id)) return *found;
  throw NoSuchResource();
}

const analysis::LaunchProfile& OpenReport::profile(report::Id launch) { return known(launch).profile; }

const analysis::SourceCosts& OpenReport::source_costs(report::Id launch) {
  auto& [profile, costs] = known(launch);
  return costs ? *costs : costs.emplace(*report_, profile.sites);
}

void OpenReport::remember(analysis::LaunchProfile profile) {
  constexpr size_t most_recent = 4;
  recent_.push_front({std::move(profile)});
  if (recent_.size() > most_recent) recent_.pop_back();
}

OpenReport::Known& OpenReport::known(report::Id id) {
  const auto found = std::ranges::find(recent_, id, [](const Known& some) { return some.profile.launch.id; });
  if (found == recent_.end()) {
    remember(analysis::profile_of(*report_, launch(id)));
  } else {
    recent_.splice(recent_.begin(), recent_, found);
  }
  return recent_.front();
}

}  // namespace wg::server
