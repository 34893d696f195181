#include "analysis/advice/waste.h"

#include <algorithm>
#include <map>

#include "analysis/advice/location.h"
#include "analysis/wording.h"
#include "base/containers.h"
#include "base/format.h"
#include "base/paths.h"

namespace wg::analysis {
namespace {

constexpr size_t most_places_named = 3;
// A place is named only if it wastes at least this share of what the worst one does.
constexpr double least_share_of_worst = 0.2;

struct Waste {
  Operation operation;
  Work work;
  report::Place place;
  std::string instruction;  // The worst of those at the place.
};

// All the work of one kind, and the part of it that is wasteful.
struct Survey {
  double total = 0;
  std::vector<Waste> places;

  double excess() const {
    double sum = 0;
    for (const Waste& waste : places) sum += waste.work.excess();
    return sum;
  }
};

Survey survey_totals(const report::Metrics& totals, const WasteModel& model) {
  Survey survey;
  for (const Operation operation : loads_and_stores) {
    const auto work = model.work_in(totals, access_metrics(model.space, operation));
    if (!work) continue;
    survey.total += work->actual;
    if (model.is_wasteful(*work)) survey.places.push_back({operation, *work});
  }
  return survey;
}

// Unrolling spreads one line's waste over many instructions, so they are taken together. Without line information,
// all loads are one place and all stores another.
Survey survey_sites(std::span<const report::Site> sites, const WasteModel& model) {
  Survey survey;
  for (const Operation operation : loads_and_stores) {
    std::map<report::Place, Waste> by_place;
    std::map<report::Place, double> worst_excess;
    for (const report::Site& site : sites) {
      const auto work = model.work_in(site.metrics, access_metrics(model.space, operation));
      if (!work) continue;
      survey.total += work->actual;
      if (!model.is_wasteful(*work)) continue;
      Waste& waste = by_place.try_emplace(site.place, Waste{operation, {}, site.place}).first->second;
      waste.work += *work;
      if (work->excess() <= worst_excess[site.place]) continue;
      worst_excess[site.place] = work->excess();
      waste.instruction = instruction_text(site);
    }
    for (auto& [place, waste] : by_place) survey.places.push_back(std::move(waste));
  }
  return survey;
}

Gain gain_without(const Survey& survey, const RuleInput& input, const WasteModel& model) {
  const double excess = survey.excess();
  return gain_with(input, base::transformed(model.affected_units, [&](const AffectedUnit& unit) {
                     const double rest = unit.ideal_weight * (survey.total - excess) + unit.other_work;
                     return Relief{unit.hardware, std::max(unit.least_remaining, rest / (rest + excess))};
                   }));
}

// As in ", with more of it in the stores at scan.cu:12".
std::string likeness_text(const Waste& worst, std::span<const Waste> others) {
  std::vector<std::string> texts;
  for (const Waste& waste : others) {
    const report::Place& place = waste.place;
    const std::string what = waste.operation == worst.operation ? "" : format("the {}s", noun_for(waste.operation));
    const std::string where = format("{}:{}", base::file_name(place.file), place.line);
    const bool is_elsewhere = place.line != 0 && place != worst.place;
    if (what.empty() && !is_elsewhere) continue;
    texts.push_back(what.empty() ? where : is_elsewhere ? format("{} at {}", what, where) : what);
  }
  return texts.empty() ? "" : format(", with more of it in {}", listed(texts, most_places_named));
}

}  // namespace

Work& Work::operator+=(const Work& other) {
  requests += other.requests;
  actual += other.actual;
  ideal += other.ideal;
  origin = std::max(origin, other.origin);
  return *this;
}

std::optional<FoundWaste> find_waste(const RuleInput& input, const WasteModel& model,
                                     std::string (*describe)(Operation operation, const Work& work)) {
  const Survey whole = survey_totals(input.totals, model);
  const Survey detail = survey_sites(input.sites, model);
  // Another launch's instructions only tell where this launch's waste is, if its own totals show any.
  const bool use_detail = input.sites_are_borrowed ? !whole.places.empty() && !detail.places.empty() : detail.total > 0;
  const Survey& evidence = use_detail && !input.sites_are_borrowed ? detail : whole;
  if (evidence.places.empty()) return {};
  const Gain gain = gain_without(evidence, input, model);
  if (!input.ignores_gain && !gain.is_worthwhile()) return {};

  std::vector<Waste> places = (use_detail ? detail : whole).places;
  std::ranges::stable_sort(places, std::greater(), [](const Waste& waste) { return waste.work.excess(); });
  const double least_excess = least_share_of_worst * places.front().work.excess();
  std::erase_if(places, [&](const Waste& waste) { return waste.work.excess() < least_excess; });
  const Waste& worst = places.front();
  const auto others = std::span(places).subspan(1);
  Advice advice{.place = worst.place,
                .instruction = worst.instruction,
                .message = describe(worst.operation, worst.work) + likeness_text(worst, others),
                .origin = worst.work.origin};
  for (const Waste& waste : others) {
    if (waste.place.line != 0 && waste.place != worst.place &&
        std::ranges::count(advice.other_places, waste.place) == 0)
      advice.other_places.push_back(waste.place);
  }
  return FoundWaste{std::move(advice), worst.operation, gain};
}

bool can_rule_out_waste(const RuleInput& input, const WasteModel& model) {
  constexpr double negligible_excess = 0.1;
  const bool has_detail = !input.sites_are_borrowed && survey_sites(input.sites, model).total > 0;
  return has_detail || std::ranges::all_of(loads_and_stores, [&](Operation operation) {
           const metrics::AccessMetrics& names = access_metrics(model.space, operation);
           const auto work = model.work_in(input.totals, names);
           return work ? work->excess() <= negligible_excess * work->ideal
                       : number_in(input.totals, names.transactions) == 0.0;
         });
}

double transactions_in(const report::Metrics& metrics, Space space) {
  return count_in(metrics, access_metrics(space, Operation::load).transactions) +
         count_in(metrics, access_metrics(space, Operation::store).transactions);
}

}  // namespace wg::analysis
