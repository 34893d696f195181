#include "analysis/compare/difference.h"

#include <algorithm>
#include <cmath>

#include "analysis/launch_profile.h"

namespace wg::analysis {
namespace {

// A GPU's counters wander by small amounts that are large ratios where the count is near zero.
constexpr double least_share_of_instructions = 0.01;

constexpr std::string_view resources[] = {"sm__maximum_warps_per_active_cycle_pct", "launch__registers_per_thread",
                                          "launch__local_mem_per_thread", "launch__thread_count"};

bool has_moved(const Change& change) { return change.trend == Trend::lower || change.trend == Trend::higher; }

double distance_moved(const Change& change) {
  return std::abs(change.after.number - change.before.number) /
         (std::abs(change.after.number) + std::abs(change.before.number));
}

// How much work a change adds or saves, in rough units that let instructions, sectors and wavefronts be ranked
// together.
double work_moved(const std::string& metric, const Change& change) {
  if (!metric.ends_with(".sum")) return 0;
  const bool is_by_lane = unit_of(metric) == "bytes" || metric.find("thread_inst") != std::string::npos;
  return std::abs(change.after.number - change.before.number) / (is_by_lane ? 32 : 1);
}

// Rates, cycles and shares of a peak follow from the time; they do not explain it.
bool can_explain(const std::string& metric, const Change& change, double instructions) {
  if (std::ranges::count(resources, metric) > 0) return true;
  if (find_metric(metric) == nullptr || metric.starts_with("derived__") || !metric.ends_with(".sum")) return false;
  return change.after.origin == report::Origin::simulated ||
         work_moved(metric, change) >= least_share_of_instructions * instructions;
}

std::vector<Advice> advice_only_in(const LaunchProfile& one, const LaunchProfile& other) {
  std::vector<Advice> found;
  for (const Advice& advice : one.advice) {
    const auto has_it = [&](const std::vector<Advice>& list) {
      return std::ranges::count(list, advice.id, &Advice::id) > 0;
    };
    if (!has_it(other.advice) && !has_it(found)) found.push_back(advice);
  }
  return found;
}

PairDifference pair_difference(const GroupSummary& before, const GroupSummary& after) {
  PairDifference pair{&before, &after};
  for (const auto& [metric, spread] : after.metrics) {
    const Spread* old_spread = before.find(metric);
    if (old_spread == nullptr) continue;
    const Change change = change_in(metric, *old_spread, spread);
    if (metric == report::duration_metric) {
      pair.time = change;
    } else if (has_moved(change)) {
      pair.changes.emplace_back(metric, change);
    }
  }
  std::ranges::stable_sort(pair.changes, std::greater(),
                           [](const auto& named) { return distance_moved(named.second); });
  const Spread* instructions = before.find("smsp__inst_executed.sum");
  for (const auto& [metric, change] : pair.changes) {
    if (can_explain(metric, change, instructions == nullptr ? 0 : instructions->typical().number)) {
      pair.reasons.emplace_back(metric, change);
    }
  }
  std::ranges::stable_sort(pair.reasons, std::greater(),
                           [](const auto& named) { return work_moved(named.first, named.second); });
  return pair;
}

void compare_advice(PairDifference& pair, const LaunchProfile& before, const LaunchProfile& after) {
  if (before.verdict) pair.limit_before = before.verdict->limit;
  if (after.verdict) pair.limit_after = after.verdict->limit;
  // Advice also comes and goes with the counters that were collected.
  const auto has_counters_of = [](const LaunchProfile& one, const LaunchProfile& other) {
    const auto is_shared = [&](const MetricInfo& metric) {
      return !metric.name.ends_with(".sum") || one.metrics.contains(metric.name) ||
             !other.metrics.contains(metric.name);
    };
    return one.verdict && std::ranges::all_of(catalogue(), is_shared);
  };
  if (has_counters_of(after, before)) pair.mended = advice_only_in(before, after);
  if (has_counters_of(before, after)) pair.arisen = advice_only_in(after, before);
}

bool is_all_replayed(std::span<const GroupSummary> groups) {
  return std::ranges::all_of(groups, [](const GroupSummary& one) { return one.group.replayed == one.group.launches; });
}

std::vector<std::string> caveats_for(const Side& before, const Side& after) {
  if ((before.report.run().backend == "sim") != (after.report.run().backend == "sim")) {
    return {"One was simulated and the other measured, so their times and counts are not compared."};
  }
  std::vector<std::string> caveats;
  if (source_of(before.report) != source_of(after.report))
    caveats.emplace_back("The GPUs differ, and so would the same code's times.");
  if (is_all_replayed(before.groups) != is_all_replayed(after.groups)) {
    caveats.emplace_back("Only one has its times from replay, where caches start empty and clocks may be held low.");
  }
  return caveats;
}

double time_moved(const PairDifference& pair) {
  if (!pair.time || !has_moved(*pair.time)) return 0;
  return std::abs(pair.time->after.number - pair.time->before.number) * static_cast<double>(pair.after->launches);
}

}  // namespace

bool Difference::has_regression(double tolerance) const {
  return std::ranges::any_of(pairs, [tolerance](const PairDifference& pair) {
    return pair.time && pair.time->trend == Trend::higher &&
           pair.time->after.number > pair.time->before.number * (1 + tolerance);
  });
}

Difference difference_between(const Side& before, const Side& after, const report::ByName<std::string>& renames) {
  Matching matching = match_groups(before.groups, after.groups, renames);
  Difference difference{.source_before = source_of(before.report),
                        .source_after = source_of(after.report),
                        .caveats = caveats_for(before, after),
                        .only_before = std::move(matching.only_before),
                        .only_after = std::move(matching.only_after),
                        .total_time = change_in_total(report::duration_metric, before.groups, after.groups)};
  for (const auto& [old_group, new_group] : matching.pairs) {
    PairDifference& pair = difference.pairs.emplace_back(pair_difference(*old_group, *new_group));
    if (!old_group->group.counted_launch || !new_group->group.counted_launch) continue;
    compare_advice(pair, profile_of(before.report, old_group->group), profile_of(after.report, new_group->group));
  }
  std::ranges::stable_sort(difference.pairs, std::greater(), time_moved);
  return difference;
}

}  // namespace wg::analysis
