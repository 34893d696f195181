// Comparisons, in the form that `warpglass diff --format json` gives them. The analysis makes every judgement.
#include "server/resources/resources.h"

namespace wg::server {
namespace {

constexpr int64_t pairs_in_page = 100;
constexpr int64_t changes_in_page = 500;
constexpr int64_t most_reasons = 6;
constexpr int64_t most_changed_advice = 20;

Json side_json(OpenReport& open, const analysis::Groups& groups) {
  Json side = clipped(json_of(groups), name_bytes);
  side["label"] = open.label(*groups.front()->kernel);
  side["launch"] = groups.front()->best_known_launch;
  return side;
}

// Two launches of one report are compared by themselves, and those of two reports with the others of their pair.
struct ChosenPair {
  ChosenPair(OpenReport& open, const report::Launch& launch, int64_t base_report, report::Id base) {
    if (&open.report_numbered(base_report) != &open) {
      const analysis::ReportComparison& comparison = open.comparison();
      difference = comparison.pair_of(open.baseline->launch(base), launch);
    } else {
      singles = {analysis::summarise(open.report(), open.launch(base)), analysis::summarise(open.report(), launch)};
      difference = analysis::PairDifference::of({{&singles.front()}, {&singles.back()}});
    }
  }

  std::vector<analysis::GroupSummary> singles;
  analysis::PairDifference difference;
};

analysis::Explanation explanation_in(OpenReport& open, Arguments& arguments) {
  const report::Launch launch = open.launch(arguments.number());
  const int64_t base_report = arguments.number();
  return analysis::explanation_of(ChosenPair(open, launch, base_report, arguments.number()).difference.pair, false);
}

Json change_json(const analysis::NamedChanges::value_type& named) {
  Json row = json_of(named.second);
  row.update({{"name", clip(named.first, 2 * name_bytes)}, {"unit", metrics::unit_of(named.first)}});
  return row;
}

}  // namespace

// The pairs, and then the launches that only one report has.
Json diff_resource(OpenReport& open, Arguments& arguments) {
  const analysis::Difference& difference = open.comparison().difference();
  const auto& pairs = difference.pairs;
  const analysis::Groups &added = difference.only_after, &removed = difference.only_before;
  const auto total = static_cast<int64_t>(pairs.size() + added.size() + removed.size());
  Json page = ListPage(total, pairs_in_page, arguments.number()).by_index([&](size_t index) {
    Json row;
    const auto put_side = [&](const char* key, OpenReport& report, const analysis::Groups& groups) {
      Json& side = row[key] = side_json(report, groups);
      put_known(side, "limited_by", analysis::limit_of(*groups.front()));
      if (index >= pairs.size() && groups[0]->time.count() > 0) side["time"] = value_json(groups[0]->time.typical());
    };
    if (index < pairs.size()) {
      put_side("a", *open.baseline, pairs[index].pair.before);
      put_side("b", open, pairs[index].pair.after);
      if (const auto& time = pairs[index].time) row["time"] = output::json_of_time(*time);
    } else if (const size_t rest = index - pairs.size(); rest < added.size()) {
      put_side("b", open, {added[rest]});
    } else {
      put_side("a", *open.baseline, {removed[rest - added.size()]});
    }
    return row;
  });
  page["caveats"] = first_of(difference.caveats, pairs_in_page, [](auto& text) { return clip(text, paragraph_bytes); });
  if (difference.total_time) page["total_time"] = output::json_of_time(*difference.total_time);
  return page;
}

// If no baseline is named, it is the launch's counterpart in the baseline report. Null if there is none.
Json pair_resource(OpenReport& open, Arguments& arguments) {
  const report::Launch launch = open.launch(arguments.number());
  const int64_t base_report = arguments.is_empty() ? 1 : arguments.number();
  const auto base = arguments.is_empty() ? open.comparison().counterpart_of(launch) : arguments.number();
  if (!base) return nullptr;
  const ChosenPair chosen(open, launch, base_report, *base);
  const auto& [pair, time] = chosen.difference;
  Json item = {{"a", side_json(base_report == 0 ? open : *open.baseline, pair.before)},
               {"b", side_json(open, pair.after)}};
  item["baseline"] = *base;
  if (time) item["time"] = output::json_of_time(*time);
  return item;
}

// The metrics that moved beyond their noise: those that can explain a change in time, and then the others.
Json changes_resource(OpenReport& open, Arguments& arguments) {
  const analysis::Explanation explanation = explanation_in(open, arguments);
  analysis::NamedChanges changes = explanation.reasons;
  std::ranges::copy_if(explanation.changes, std::back_inserter(changes), [&](const auto& named) {
    return std::ranges::count(explanation.reasons, named.first, &analysis::NamedChanges::value_type::first) == 0;
  });
  return page_of(changes, changes_in_page, arguments.number(), change_json);
}

Json explanation_resource(OpenReport& open, Arguments& arguments) {
  const analysis::Explanation explanation = explanation_in(open, arguments);
  const auto advice_json = [](const analysis::Advice& advice) {
    return clipped({{"id", advice.id}, {"message", advice.message}}, line_bytes);
  };
  return {{"reasons", first_of(explanation.reasons, most_reasons, change_json)},
          {"fixed", first_of(explanation.fixed, most_changed_advice, advice_json)},
          {"arisen", first_of(explanation.arisen, most_changed_advice, advice_json)}};
}

}  // namespace wg::server
