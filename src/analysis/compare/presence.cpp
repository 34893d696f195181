#include "analysis/compare/presence.h"

#include <algorithm>

#include "analysis/launch_profile.h"
#include "base/containers.h"

namespace wg::analysis {
namespace {

struct RuleSearch {
  const AdviceRule* rule;
  std::vector<Advice> found;
  bool is_ruled_out_once = false;
};

void search_launch(const report::Report& report, report::Id id, std::vector<RuleSearch>& searches) {
  const report::Launch launch = report.launch(id);
  const report::Metrics metrics = all_metrics_of(report, launch);
  const std::vector<report::Site> sites = report.sites_of(id);
  const std::vector<Load> loads = loads_in(metrics);
  const RuleInput input{report, launch, metrics, loads, sites, false, true};
  for (RuleSearch& search : searches) {
    if (!search.found.empty()) continue;
    search.found = search.rule->advice_for(input);
    // A GPU counts only some launches of each shape, which stand for the others.
    search.is_ruled_out_once = search.is_ruled_out_once || search.rule->can_rule_out(input);
  }
}

}  // namespace

std::vector<std::string> all_advice_ids() {
  auto ids = base::transformed(advice_rules(), [](const AdviceRule& rule) { return std::string(rule.id); });
  std::ranges::move(program_advice_ids(), std::back_inserter(ids));
  return ids;
}

Presence presence_in(const GroupSummary& group, const std::vector<std::string>& ids) {
  std::vector<RuleSearch> searches;
  for (const AdviceRule& rule : advice_rules()) {
    if (std::ranges::count(ids, rule.id) > 0) searches.push_back({&rule});
  }
  if (searches.empty()) return {};
  // It may have only counts by instruction, and then be no variant of its own.
  search_launch(*group.report, group.best_known_launch, searches);
  for (const GroupSummary::Variant& variant : group.variants) {
    if (variant.launch != group.best_known_launch) search_launch(*group.report, variant.launch, searches);
  }
  Presence presence;
  for (const auto& [rule, found, is_ruled_out_once] : searches) {
    for (const Advice& advice : found) {
      const report::Place& place = advice.place;
      presence.found.push_back(format("{}{} ({})", place.line == 0 ? "" : format("{}:{}: ", place.file, place.line),
                                      advice.message, advice.id));
    }
    if (found.empty()) (is_ruled_out_once ? presence.absent : presence.unknown).emplace_back(rule->id);
  }
  return presence;
}

}  // namespace wg::analysis
