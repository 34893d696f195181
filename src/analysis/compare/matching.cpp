#include "analysis/compare/matching.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace wg::analysis {
namespace {

// Two runs differ by more than the launches within one do: clocks, temperature and where memory lies all change.
constexpr double drift_of_measurements = 0.02;
constexpr double drift_with_few_launches = 0.05;
constexpr uint64_t few_launches = 3;
constexpr double timer_step_ns = 100;
constexpr double coarse_timer_step_ns = 1000;
// Estimates repeat exactly, but the model cannot tell this little apart.
constexpr double grain_of_estimates = 0.02;

using Groups = std::vector<const GroupSummary*>;
using KeyOf = std::function<std::string(const GroupSummary&, const std::string& name)>;

// Demanglers put spaces in different places.
std::string squeezed(std::string signature) {
  std::erase(signature, ' ');
  return signature;
}

// The bare names that several kernels have.
std::set<std::string> shared_names(std::span<const GroupSummary> groups) {
  report::ByName<const report::Kernel*> first;
  std::set<std::string> shared;
  for (const GroupSummary& group : groups) {
    if (first.try_emplace(group.kernel->name, group.kernel).first->second != group.kernel)
      shared.insert(group.kernel->name);
  }
  return shared;
}

void pair_unique(Matching& matching, const report::ByName<std::string>& renames, const KeyOf& key_of) {
  report::ByName<std::array<Groups, 2>> by_key;
  for (const GroupSummary* group : matching.only_before) {
    const auto renamed = renames.find(group->kernel->name);
    by_key[key_of(*group, renamed == renames.end() ? group->kernel->name : renamed->second)][0].push_back(group);
  }
  for (const GroupSummary* group : matching.only_after) by_key[key_of(*group, group->kernel->name)][1].push_back(group);
  std::set<const GroupSummary*> paired;
  for (const auto& [key, sides] : by_key) {
    if (sides[0].size() != 1 || sides[1].size() != 1) continue;
    matching.pairs.emplace_back(sides[0][0], sides[1][0]);
    paired.insert({sides[0][0], sides[1][0]});
  }
  for (Groups* side : {&matching.only_before, &matching.only_after}) {
    std::erase_if(*side, [&](const GroupSummary* group) { return paired.contains(group); });
  }
}

Change judged(report::Value before, report::Value after, double noise_of_measurement) {
  const double noise = after.origin == report::Origin::measured    ? noise_of_measurement
                       : after.origin == report::Origin::estimated ? grain_of_estimates * std::abs(before.number)
                                                                   : 0;
  const double gap = after.number - before.number;
  if (before.origin != after.origin) return {before, after, 0, Trend::not_comparable};
  if (gap == 0 && after.origin != report::Origin::measured) return {before, after, noise, Trend::same};
  return {before, after, noise, std::abs(gap) <= noise ? Trend::too_close : gap < 0 ? Trend::lower : Trend::higher};
}

std::optional<report::Value> total_of(std::string_view metric, std::span<const GroupSummary> groups) {
  if (groups.empty()) return std::nullopt;
  report::Value total{};
  for (const GroupSummary& group : groups) {
    const Spread* spread = group.find(metric);
    if (spread == nullptr || spread->count() != group.launches) return std::nullopt;
    total += spread->sum();
  }
  return total;
}

}  // namespace

Matching match_groups(std::span<const GroupSummary> before, std::span<const GroupSummary> after,
                      const report::ByName<std::string>& renames) {
  Matching matching;
  for (const GroupSummary& group : before) matching.only_before.push_back(&group);
  for (const GroupSummary& group : after) matching.only_after.push_back(&group);
  const auto shared = [shared_before = shared_names(before),
                       shared_after = shared_names(after)](const std::string& name) {
    return shared_before.contains(name) || shared_after.contains(name);
  };
  for (const bool by_shape : {true, false}) {
    pair_unique(matching, renames, [&](const GroupSummary& group, const std::string& name) {
      // Among instances of one template, a name says nothing.
      return format("{}\n{}\n{}", name, shared(name) ? squeezed(group.kernel->signature) : "",
                    by_shape ? group.shape_text() : "");
    });
  }
  // Both sides are in order of time, and so of address.
  std::ranges::sort(matching.pairs, {}, [](const auto& pair) { return pair.second; });
  return matching;
}

Change change_in(std::string_view metric, const Spread& before, const Spread& after) {
  const double drift =
      std::min(before.count(), after.count()) < few_launches ? drift_with_few_launches : drift_of_measurements;
  double noise =
      std::max(drift * std::abs(before.typical().number), std::hypot(before.uncertainty(), after.uncertainty()));
  if (metric == report::duration_metric) {
    noise = std::max(noise, before.is_coarse() && after.is_coarse() ? coarse_timer_step_ns : timer_step_ns);
  }
  // Registers, sizes and limits are read, not measured.
  if (metric.starts_with("launch__") || metric.starts_with("sm__maximum_")) noise = 0;
  return judged(before.typical(), after.typical(), noise);
}

std::optional<Change> change_in_total(std::string_view metric, std::span<const GroupSummary> before,
                                      std::span<const GroupSummary> after) {
  const auto total_before = total_of(metric, before);
  const auto total_after = total_of(metric, after);
  if (!total_before || !total_after) return std::nullopt;
  // Each launch is as uncertain as its group's typical one, and one launch may have been a slow first one.
  double noise = 0;
  for (const GroupSummary& group : before) {
    const Spread& spread = *group.find(metric);
    noise += change_in(metric, spread, spread).noise * static_cast<double>(group.launches);
  }
  for (const GroupSummary& group : after)
    noise += group.find(metric)->most().number - group.find(metric)->typical().number;
  return judged(*total_before, *total_after, std::max(noise, drift_with_few_launches * total_before->number));
}

std::string_view name_of_time_trend(Trend trend) {
  constexpr std::string_view names[] = {"same", "too close to call", "faster", "slower", "not comparable"};
  return names[static_cast<size_t>(trend)];
}

}  // namespace wg::analysis
