#include "import/time_check.h"

#include <cmath>

namespace wg::import {
namespace {

// Rounding, and launches that may start before the one ahead ends, account for less.
constexpr int64_t slack_ns = 100'000;
constexpr size_t most_streams = 4096;

}  // namespace

// The kernels of one graph launch share a correlation, and may run side by side.
bool TimeCheck::Span::covers(const Span& later, double rounding) const {
  const int64_t slack = slack_ns + static_cast<int64_t>(rounding * static_cast<double>(start + duration));
  return start < later.start && start + duration - (later.start + later.duration) > slack &&
         (!correlation || correlation != later.correlation);
}

void TimeCheck::add(const report::LaunchRow& launch, std::string_view kernel) {
  if (!launch.stream || !launch.start_ns || !launch.duration_ns) return;
  if (latest_.size() == most_streams) judge(latest_.extract(latest_.begin()).mapped());
  Span& latest = latest_[{launch.process, launch.device, launch.context, launch.stream}];
  next_.start = *launch.start_ns;
  next_.duration = *launch.duration_ns;
  next_.correlation = launch.correlation;
  const bool is_first = latest.duration < 0;
  if (!is_first && latest.covers(next_, rounding_)) ++latest.outlasted;
  if (!is_first && next_.start + next_.duration <= latest.start + latest.duration) return;
  next_.kernel = kernel;
  next_.outlasted = !is_first && next_.covers(latest, rounding_) ? 1 : 0;
  judge(latest);
  std::swap(latest, next_);
}

// Two starts and two durations may each be out by half of the last digit.
void TimeCheck::allow_rounding_to(int digits) { rounding_ = 2 * std::pow(10.0, 1 - digits); }

void TimeCheck::add_untimed(std::string_view kernel) {
  if (untimed_++ == 0) first_untimed_ = kernel;
}

void TimeCheck::judge(const Span& span) {
  if (span.outlasted == 0) return;
  ++overlong_;
  if (span.duration > worst_.duration) worst_ = span;
}

void TimeCheck::write_evidence(report::Writer& writer) {
  for (const auto& [stream, span] : latest_) judge(span);
  if (untimed_ > 0) writer.add_evidence(evidence::TimesMissing{untimed_, first_untimed_});
  if (overlong_ == 0) return;
  writer.add_evidence(
      evidence::TimesOverlap{overlong_, worst_.kernel, static_cast<uint64_t>(worst_.duration), worst_.outlasted});
}

}  // namespace wg::import
