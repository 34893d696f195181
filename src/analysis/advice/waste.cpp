#include "analysis/advice/waste.h"

#include <algorithm>
#include <map>

#include "analysis/verdict.h"
#include "platform/format.h"

namespace wg::analysis {
namespace {

constexpr double least_worthwhile_speedup = 1.15;
constexpr size_t most_places = 3;
// A place is named only if it wastes at least this share of what the worst one does.
constexpr double least_share_of_worst = 0.2;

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
  for (const Access& access : loads_and_stores) {
    const auto work = model.work_in(totals, access);
    if (!work) continue;
    survey.total += work->actual;
    if (model.is_wasteful(*work)) survey.places.push_back({access, *work});
  }
  return survey;
}

// Unrolling spreads one line's waste over many instructions, so they are taken together. Without line information,
// all loads are one place and all stores another.
Survey survey_sites(std::span<const report::Site> sites, const WasteModel& model) {
  Survey survey;
  for (const Access& access : loads_and_stores) {
    std::map<report::Place, Waste> by_place;
    std::map<report::Place, double> worst_excess;
    for (const report::Site& site : sites) {
      const auto work = model.work_in(site.metrics, access);
      if (!work) continue;
      survey.total += work->actual;
      if (!model.is_wasteful(*work)) continue;
      Waste& waste = by_place.try_emplace(site.place, Waste{access, {}, site.place}).first->second;
      waste.work += *work;
      if (work->excess() <= worst_excess[site.place]) continue;
      worst_excess[site.place] = work->excess();
      waste.instruction = site.instruction.empty() ? format("at offset {:#x}", site.position) : site.instruction;
    }
    for (auto& [place, waste] : by_place) survey.places.push_back(std::move(waste));
  }
  return survey;
}

// Without `excess`, the burdened units have less to do, until another unit becomes the busiest.
double speedup_without(double excess, double total, const std::vector<Load>& loads, const WasteModel& model) {
  const auto remaining = [&](const Burden& burden) { return 1 - excess / (total + burden.other_work); };
  double busiest_after = 0;
  for (const Load& load : loads) {
    const auto burden = std::ranges::find_if(
        model.burdens, [&](const Burden& one) { return load.unit->name.starts_with(one.metric_prefix); });
    busiest_after =
        std::max(busiest_after, load.percent.number * (burden == model.burdens.end() ? 1 : remaining(*burden)));
  }
  if (busiest_after > 0) return loads.front().percent.number / busiest_after;
  return 1 / remaining(model.burdens.front());
}

}  // namespace

Work& Work::operator+=(const Work& other) {
  requests += other.requests;
  actual += other.actual;
  ideal += other.ideal;
  origin = std::max(origin, other.origin);
  return *this;
}

std::vector<Waste> find_waste(const Counts& counts, const WasteModel& model) {
  const std::vector<Load> loads = loads_in(counts.totals);
  const Survey whole = survey_totals(counts.totals, model);
  const Survey detail = survey_sites(counts.sites, model);
  // Another launch's instructions only tell where this launch's waste is, if its own totals show any.
  const bool use_detail =
      counts.sites_are_borrowed ? !whole.places.empty() && !detail.places.empty() : detail.total > 0;
  const Survey& evidence = use_detail && !counts.sites_are_borrowed ? detail : whole;
  if (evidence.places.empty()) return {};
  if (speedup_without(evidence.excess(), evidence.total, loads, model) < least_worthwhile_speedup) return {};

  const Survey& located = use_detail ? detail : whole;
  std::vector<Waste> places = located.places;
  std::ranges::stable_sort(places, std::greater(), [](const Waste& waste) { return waste.work.excess(); });
  const double least_excess = least_share_of_worst * places.front().work.excess();
  std::erase_if(places, [&](const Waste& waste) { return waste.work.excess() < least_excess; });
  places.resize(std::min(places.size(), most_places));
  const double scale = evidence.excess() / located.excess();
  for (Waste& waste : places)
    waste.speedup = speedup_without(scale * waste.work.excess(), evidence.total, loads, model);
  return places;
}

std::optional<report::Value> sum_for(const report::Metrics& metrics, std::string_view prefix, const Access& access) {
  const auto metric = metrics.find(format("{}_op_{}.sum", prefix, access.operation));
  if (metric == metrics.end()) return std::nullopt;
  return metric->second;
}

double sum_for_both(const report::Metrics& metrics, std::string_view prefix) {
  double sum = 0;
  for (const Access& access : loads_and_stores)
    sum += sum_for(metrics, prefix, access).value_or(report::Value{}).number;
  return sum;
}

}  // namespace wg::analysis
