#include "analysis/compare/difference.h"

#include <algorithm>
#include <cmath>

#include "analysis/launch_profile.h"
#include "analysis/order_dependence.h"
#include "analysis/wording.h"
#include "base/containers.h"
#include "gpu/constants.h"

namespace wg::analysis {
namespace {

// A GPU's counters wander by small amounts that are large ratios where the count is near zero.
constexpr double least_share_of_instructions = 0.01;

constexpr std::string_view resources[] = {metrics::theoretical_occupancy, metrics::registers_per_thread,
                                          metrics::local_bytes_per_thread, metrics::thread_count};

double distance_moved(const Change& change) {
  return std::abs(change.after.number - change.before.number) /
         (std::abs(change.after.number) + std::abs(change.before.number));
}

// How much work a change adds or saves, in rough units that let instructions, sectors and wavefronts be ranked
// together.
double work_moved(const std::string& metric, const Change& change) {
  if (!metric.ends_with(".sum")) return 0;
  const bool is_by_lane = metrics::unit_of(metric) == "bytes" || metric.find("thread_inst") != std::string::npos;
  return std::abs(change.after.number - change.before.number) / (is_by_lane ? gpu::warp_size : 1);
}

// Rates, cycles and shares of a peak follow from the time; they do not explain it.
bool can_explain(const std::string& metric, const Change& change, double instructions) {
  if (std::ranges::count(resources, metric) > 0) return true;
  const metrics::MetricInfo* info = metrics::find_in_catalogue(metric);
  if (info == nullptr || info->hardware == HardwareUnit::derived || !metric.ends_with(".sum")) return false;
  return change.after.origin == report::Origin::simulated ||
         work_moved(metric, change) >= least_share_of_instructions * instructions;
}

std::vector<Advice> advice_only_in(const LaunchProfile& one, const LaunchProfile& other) {
  std::vector<Advice> found;
  for (const Advice& advice : one.advice) {
    const auto has_it = [&](const auto& list) { return std::ranges::count(list, advice.id, &Advice::id) > 0; };
    if (!has_it(other.advice) && !has_it(found)) found.push_back(advice);
  }
  return found;
}

bool has_same_numbers(const report::Metrics& one, const report::Metrics& other) {
  return std::ranges::equal(one, other, [](const auto& left, const auto& right) {
    return left.first == right.first && left.second.number == right.second.number;
  });
}

// The common case, which is told without deriving any metric.
bool has_same_figures(const Pair& pair) {
  if (!pair.is_launch_for_launch()) return false;
  const GroupSummary& before = *pair.before.front();
  const GroupSummary& after = *pair.after.front();
  const auto resources_in = [](const report::Launch& launch) {
    return std::tuple(launch.grid, launch.block, launch.duration, launch.registers_per_thread,
                      launch.static_shared_bytes, launch.dynamic_shared_bytes, launch.local_bytes_per_thread,
                      launch.device == nullptr ? "" : launch.device->name);
  };
  return std::ranges::equal(before.variants, after.variants, [&](const auto& one, const auto& other) {
    return one.count == other.count &&
           resources_in(before.report->launch(one.launch)) == resources_in(after.report->launch(other.launch)) &&
           has_same_numbers(before.report->metrics_of(one.launch), after.report->metrics_of(other.launch));
  });
}

// One side of a pair as a single group, so that the metrics of thousands of shapes are never all in memory. A metric
// that adds up is spread over every launch, and any other over those of the longest shape.
struct FoldedSide {
  explicit FoldedSide(const Groups& groups)
      : group(*groups.front()),
        profile(profile_of(*group.report, group.report->launch(group.best_known_launch))),
        spreads(group.spreads(&profile)) {
    group.launches = launches_in(groups);
    group.is_order_dependent = has_order_dependent(groups);
    for (const GroupSummary* other : std::span(groups).subspan(1)) {
      group.follows_order_dependent |= other->follows_order_dependent;
      for (const auto& [metric, spread] : other->spreads()) {
        if (is_additive(metric)) spreads[metric].add(spread.mean(), other->launches);
      }
    }
  }

  GroupSummary group;
  LaunchProfile profile;
  report::ByName<Spread> spreads;
};

void compare_metrics(const FoldedSide& before, const FoldedSide& after, bool is_by_total, Explanation& explanation) {
  const Pair folded{{&before.group}, {&after.group}};
  const SpreadOf spread_of = [&](const GroupSummary& group, std::string_view metric) {
    return base::value_at((&group == &before.group ? before : after).spreads, metric);
  };
  double instructions = 0;
  for (const auto& [metric, spread] : after.spreads) {
    const auto change = (is_by_total && is_additive(metric) ? change_in_total : change_in)(metric, folded, spread_of);
    if (!change || metric == metrics::duration) continue;
    if (metric == metrics::warp_instructions) instructions = change->before.number;
    if (change->has_moved()) explanation.changes.emplace_back(metric, *change);
  }
  std::ranges::stable_sort(explanation.changes, std::greater(),
                           [](const auto& named) { return distance_moved(named.second); });
  for (const auto& [metric, change] : explanation.changes) {
    // The size of one launch explains nothing once their number differs.
    if (is_by_total && metric == metrics::thread_count) continue;
    if (can_explain(metric, change, instructions)) explanation.reasons.emplace_back(metric, change);
  }
  std::ranges::stable_sort(explanation.reasons, std::greater(),
                           [](const auto& named) { return work_moved(named.first, named.second); });
}

void compare_advice(const LaunchProfile& before, const LaunchProfile& after, Explanation& explanation) {
  // Advice also comes and goes with the counters that were collected.
  const auto has_counters_of = [](const LaunchProfile& one, const LaunchProfile& other) {
    const auto is_shared = [&](const metrics::MetricInfo& metric) {
      return !metric.name.ends_with(".sum") || one.metrics.contains(metric.name) ||
             !other.metrics.contains(metric.name);
    };
    return one.verdict && std::ranges::all_of(metrics::catalogue(), is_shared);
  };
  if (has_counters_of(after, before)) explanation.fixed = advice_only_in(before, after);
  if (has_counters_of(before, after)) explanation.arisen = advice_only_in(after, before);
}

bool is_all_replayed(const Groups& groups) {
  return std::ranges::all_of(groups, [](const GroupSummary* one) { return one->replayed == one->launches; });
}

std::vector<std::string> caveats_for(const Groups& before, const Groups& after, const Matching& matching) {
  const report::Report& old_report = *before.front()->report;
  const report::Report& new_report = *after.front()->report;
  if (old_report.run().is_simulated() != new_report.run().is_simulated()) {
    return {"One was simulated and the other measured, so their times and counts are not compared."};
  }
  std::vector<std::string> caveats = notes_on_order(matching);
  std::vector<std::string> varying;
  for (const KernelMatch& kernel : matching.kernels) {
    if (kernel.whole.varies_by_order()) varying.push_back(kernel.whole.after.front()->kernel->name);
  }
  if (!varying.empty()) {
    caveats.insert(caveats.begin(), format("Order-dependent, so not compared and left out of the total: {}, whose {}.",
                                           listed(varying), meaning_of_order_dependence));
  }
  if (source_of(old_report) != source_of(new_report))
    caveats.emplace_back("The GPUs differ, and so would the same code's times.");
  if (is_all_replayed(before) != is_all_replayed(after)) {
    caveats.emplace_back("Only one has its times from replay, where caches start empty and clocks may be held low.");
  }
  return caveats;
}

double time_moved(const PairDifference& difference) {
  const auto& [pair, time] = difference;
  if (!time || !time->has_moved()) return 0;
  return std::abs(time->after.number - time->before.number) *
         static_cast<double>(time->is_total ? 1 : launches_in(pair.after));
}

}  // namespace

bool Difference::has_regression(double tolerance) const {
  const auto is_slower = [tolerance](const std::optional<Change>& time) {
    return time && time->trend == Trend::higher && time->after.number > time->before.number * (1 + tolerance);
  };
  return std::ranges::any_of(pairs, is_slower, &PairDifference::time) || (!has_same_launches && is_slower(total_time));
}

Difference difference_between(const Groups& before, const Groups& after, const report::ByName<std::string>& renames) {
  const Matching matching = match_kernels(before, after, renames);
  Difference difference{.source_before = source_of(*before.front()->report),
                        .source_after = source_of(*after.front()->report),
                        .caveats = caveats_for(before, after, matching),
                        .only_before = matching.unmatched.before,
                        .only_after = matching.unmatched.after,
                        .total_time = change_in_total(metrics::duration, matching.comparable_launches()),
                        .has_same_launches = matching.has_same_launches()};
  for (const KernelMatch& kernel : matching.kernels) {
    for (const Pair& pair : kernel.pairs_for_sums()) difference.pairs.push_back(PairDifference::of(pair));
  }
  std::ranges::stable_sort(difference.pairs, std::greater(), time_moved);
  // What cannot be told of any kernel cannot be told of their sum.
  std::optional<Change>& total = difference.total_time;
  const auto is_unclear = [](const PairDifference& one) { return one.time && !one.time->has_moved(); };
  if (total && total->has_moved() && total->after.origin == report::Origin::estimated &&
      difference.only_before.empty() && difference.only_after.empty() &&
      std::ranges::all_of(difference.pairs, is_unclear)) {
    total->trend = Trend::too_close;
  }
  return difference;
}

std::string_view limit_of(const GroupSummary& group) {
  const report::Launch launch = group.report->launch(group.best_known_launch);
  const auto verdict = verdict_of(launch, all_metrics_of(*group.report, launch));
  return verdict ? verdict->limit : "";
}

Explanation explanation_of(const Pair& pair, bool needs_limits) {
  Explanation explanation;
  if (has_same_figures(pair)) {
    if (needs_limits) explanation.limit_before = explanation.limit_after = limit_of(*pair.after.front());
    return explanation;
  }
  const FoldedSide before(pair.before);
  const FoldedSide after(pair.after);
  compare_metrics(before, after, !pair.is_launch_for_launch(), explanation);
  if (before.profile.verdict) explanation.limit_before = before.profile.verdict->limit;
  if (after.profile.verdict) explanation.limit_after = after.profile.verdict->limit;
  // Advice on an order-dependent kernel may come and go by chance.
  if (!pair.varies_by_order() && before.profile.has_counters && after.profile.has_counters) {
    compare_advice(before.profile, after.profile, explanation);
  }
  return explanation;
}

}  // namespace wg::analysis
