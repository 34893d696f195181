#include "analysis/compare/time_range.h"

#include <algorithm>
#include <cmath>

namespace wg::analysis {
namespace {

// For an estimate that has no range of its own, as in a trace, how many times shorter or longer the time may be.
constexpr double usual_range = 1.25;

// Of an average launch.
struct TimeRange {
  double low = 0;
  double estimate = 0;
  double high = 0;
};

TimeRange range_of(const Groups& groups) {
  TimeRange range;
  const auto launches = static_cast<double>(launches_in(groups));
  for (const GroupSummary* group : groups) {
    const double share = static_cast<double>(group->launches) / launches;
    const double time = group->time.mean().number;
    const auto low = group->spread_of(metrics::duration_low), high = group->spread_of(metrics::duration_high);
    const bool is_known = low && high && low->count() == group->time.count();
    range.estimate += share * time;
    range.low += share * (is_known ? low->mean().number : time / usual_range);
    range.high += share * (is_known ? high->mean().number : time * usual_range);
  }
  return range;
}

}  // namespace

std::optional<Change> change_in_time(const Pair& pair) {
  std::optional<Change> change = change_in(metrics::duration, pair);
  if (!change || !change->has_moved() || change->after.origin != report::Origin::estimated) return change;
  const TimeRange before = range_of(pair.before), after = range_of(pair.after);
  // More or fewer launches of the same length are no matter of the model.
  if (std::abs(after.estimate - before.estimate) * change->before.number <= change->noise * before.estimate)
    return change;
  const double factor = change->trend == Trend::higher
                            ? std::min(before.high / before.estimate, after.estimate / after.low)
                            : std::max(before.low / before.estimate, after.estimate / after.high);
  change->noise = std::max(change->noise, std::abs(factor - 1) * change->before.number);
  if (std::abs(change->after.number - change->before.number) <= change->noise) change->trend = Trend::too_close;
  return change;
}

}  // namespace wg::analysis
