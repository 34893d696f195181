#include "analysis/advice/gain.h"

#include <algorithm>

namespace wg::analysis {
namespace {

constexpr double least_worthwhile_speedup = 1.15;
// No launch is faster than an empty one, and few are faster than the second of these.
constexpr double shortest_launch_ns = 1000, usual_short_launch_ns = 1500;

// `busiest_after` is the least work that stays, in percent of today's time.
Gain within_reach(const RuleInput& input, Gain gain, double busiest_after) {
  const double duration = number_in(input.totals, metrics::duration).value_or(1e12);
  const double most = std::max(1.0, std::min(gain.most, 1 / (busiest_after / 100 + shortest_launch_ns / duration)));
  return {std::clamp(std::min(gain.likely, duration / usual_short_launch_ns), 1.0, most), most};
}

double percent_in_use(const RuleInput& input, const Load& load) {
  const double blocks = input.count(metrics::grid_size);
  const auto multiprocessors = static_cast<double>(input.gpu.multiprocessor_count);
  const bool is_in_sm = load.is_compute() || load.is_in(HardwareUnit::l1);
  if (!is_in_sm || blocks == 0 || blocks >= multiprocessors) return load.percent.number;
  return std::min(100.0, load.percent.number * multiprocessors / blocks);
}

}  // namespace

bool Gain::is_worthwhile() const { return likely >= least_worthwhile_speedup; }

Gain Gain::surely() const { return {std::max(likely, std::min(most, least_worthwhile_speedup)), most}; }

double percent_of(const RuleInput& input, const Hardware& hardware) {
  double percent = 0;
  for (const Load& load : input.loads)
    percent = std::max(percent, load.is_in(hardware) ? percent_in_use(input, load) : 0);
  return percent;
}

double busiest_in_use(const RuleInput& input) {
  double percent = 0;
  for (const Load& load : input.loads) percent = std::max(percent, percent_in_use(input, load));
  return percent;
}

Gain gain_with(const RuleInput& input, const std::vector<Relief>& reliefs) {
  const double busiest = busiest_in_use(input);
  double busiest_after = 0, least_remaining = 1;
  bool relieves_a_limit = false;
  for (const Load& load : input.loads) {
    const auto relief = std::ranges::find_if(reliefs, [&](const Relief& one) { return load.is_in(one.hardware); });
    const double percent = percent_in_use(input, load), remaining = relief == reliefs.end() ? 1 : relief->remaining;
    busiest_after = std::max(busiest_after, percent * remaining);
    if (percent > 0) least_remaining = std::min(least_remaining, remaining);
    // Units overlap imperfectly, so one that is nearly the busiest holds the kernel back too.
    relieves_a_limit |= percent >= std::max(40.0, 0.8 * busiest) && remaining <= 0.8;
  }
  const double share_saved = (busiest - std::max(busiest_after, 1.0)) / std::max(busiest, saturated_percent);
  const Gain gain = within_reach(input, {1 / (1 - share_saved), 1 / std::max(least_remaining, 1e-6)}, busiest_after);
  const bool is_long = input.count(metrics::duration) >= short_launch_ns;
  return relieves_a_limit && is_long && gain.most >= 1.25 ? gain.surely() : gain;
}

bool may_be_waiting(const RuleInput& input) {
  return input.busiest_percent() < saturated_percent && input.count(metrics::duration) >= short_launch_ns;
}

Gain gain_with_parallelism(const RuleInput& input, double factor) {
  return within_reach(input, {factor, factor}, input.busiest_percent());
}

Gain gain_with_full_warps(const RuleInput& input, double share, bool waits) {
  if (!waits) return gain_with(input, {{HardwareUnit::sm, share}, {metrics::l1_data_utilization, share}});
  // Each wait then serves more threads, until memory, which does the same work as before, is saturated.
  const double memory = std::max(percent_of(input, HardwareUnit::dram), share * percent_of(input, HardwareUnit::l2));
  // An average over instructions understates the idle lanes of those that take longest.
  return within_reach(input, {1 / share, 1.1 / share}, memory);
}

std::vector<Advice> if_worthwhile(const RuleInput& input, Advice advice, Gain gain) {
  if (!input.ignores_gain && !gain.is_worthwhile()) return {};
  advice.speedup = gain.most;
  advice.likely_speedup = gain.likely;
  return {std::move(advice)};
}

}  // namespace wg::analysis
