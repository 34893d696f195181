#include "analysis/sections.h"

#include <algorithm>

#include "analysis/instructions.h"
#include "analysis/occupancy.h"
#include "analysis/wording.h"

namespace wg::analysis {
namespace {

std::string use_of_peak(const Load& load) {
  if (load.percent.number < 1) return format("{} at under 1 % of peak", load.name());
  return format("{} at {}{:.0f} % of peak", load.name(), estimate_mark(load.percent.origin), load.percent.number);
}

std::string busiest_among(const LaunchProfile& profile, bool compute) {
  const std::vector<Load> loads = loads_in(profile.metrics);
  const auto load = std::ranges::find(loads, compute, &Load::is_compute);
  return load == loads.end() ? ""
                             : format("Busiest{}: {}.", covers_the_gpu(profile.metrics) ? "" : " of those measured",
                                      use_of_peak(*load));
}

std::string limit_summary(const LaunchProfile& profile) {
  if (!profile.verdict) return "";
  const Verdict& verdict = *profile.verdict;
  if (verdict.is_unit) return format("Limited by {}.", use_of_peak(verdict.busiest));
  return format("Limited by {}: no unit is busier than {}.", verdict.limit, use_of_peak(verdict.busiest));
}

std::string roofline_summary(const LaunchProfile& profile) {
  const report::Metrics& known = profile.metrics;
  auto lowest = value_in(known, metrics::flop_rate_roof);
  if (!lowest || lowest->number <= 0) return "";
  const bool is_sloped = count_in(known, metrics::arithmetic_intensity) < count_in(known, metrics::ridge_point);
  const bool is_tensor = number_in(known, metrics::tensor_roof) == lowest->number;
  std::string_view cause = is_sloped ? "DRAM" : is_tensor ? "tensor arithmetic" : "arithmetic";
  const auto try_cache = [&](std::string_view name, std::string_view intensity, std::string_view bandwidth) {
    const double roof = count_in(known, intensity) * count_in(known, bandwidth);
    if (roof <= 0 || roof >= lowest->number) return;
    lowest = {roof, known.find(intensity)->second.origin};
    cause = name;
  };
  try_cache("L2", metrics::l2_intensity, metrics::l2_roof);
  try_cache("L1", metrics::l1_intensity, metrics::l1_roof);
  return format("At {}{:.0f} % of the roof, which {} sets at this intensity.", estimate_mark(lowest->origin),
                100 * count_in(known, metrics::flop_rate) / lowest->number, cause);
}

std::string occupancy_summary(const LaunchProfile& profile) {
  const auto step = nearest_occupancy_step(profile.launch);
  return step ? format("{} would raise it to {:.0f} %.", step->text(), step->percent) : "";
}

std::string stall_summary(const LaunchProfile& profile) {
  const auto stall = main_stall_in(profile.metrics);
  return stall ? format("Warps wait longest for {}: {:.0f} % of their time.", stall->metric->label, 100 * stall->share)
               : "";
}

struct SectionKind {
  std::string_view id;
  std::string_view title;
  std::string (*summary)(const LaunchProfile& profile);
};

constexpr SectionKind section_kinds[] = {
    {"speed-of-light", "Speed of light", limit_summary},
    {"roofline", "Roofline", roofline_summary},
    {"pipes", "Compute pipes", [](const LaunchProfile& profile) { return busiest_among(profile, true); }},
    {"memory", "Memory", [](const LaunchProfile& profile) { return busiest_among(profile, false); }},
    {"launch", "Launch", nullptr},
    {"occupancy", "Occupancy", occupancy_summary},
    {"scheduler", "Scheduler and stalls", stall_summary},
    {"instructions", "Instruction mix", nullptr},
};

}  // namespace

std::vector<Section> sections_of(const LaunchProfile& profile) {
  std::vector<Section> sections;
  for (const SectionKind& kind : section_kinds) {
    std::vector<Figure> figures;
    for (const metrics::MetricInfo& metric : metrics::catalogue()) {
      if (metric.section != kind.id) continue;
      if (const auto value = value_in(profile.metrics, metric.name)) figures.push_back({&metric, *value});
    }
    if (figures.empty()) continue;
    // Stalls end their section, and are a ranking.
    const auto stalls = std::ranges::find_if(figures, [](const Figure& figure) { return is_stall(*figure.metric); });
    std::ranges::stable_sort(stalls, figures.end(), std::greater(),
                             [](const Figure& stall) { return stall.value.number; });
    sections.push_back({kind.id, kind.title, kind.summary != nullptr ? kind.summary(profile) : "", std::move(figures)});
  }
  return sections;
}

std::vector<OpcodeCount> instruction_mix(const std::vector<report::Site>& sites, const report::Metrics& metrics) {
  constexpr std::string_view start = "sass__inst_executed_per_opcode[";
  report::Metrics by_opcode;
  for (auto item = metrics.lower_bound(start); item != metrics.end() && item->first.starts_with(start); ++item) {
    by_opcode[item->first.substr(start.size(), item->first.size() - start.size() - 1)] = item->second;
  }
  for (const report::Site& site : by_opcode.empty() ? std::span(sites) : std::span<const report::Site>()) {
    const auto count = value_in(site.metrics, metrics::warp_instructions);
    if (count && !site.instruction.empty()) by_opcode[opcode_of(site.instruction)] += *count;
  }
  std::vector<OpcodeCount> mix;
  for (const auto& [opcode, count] : by_opcode) mix.push_back({opcode, count});
  std::ranges::stable_sort(mix, std::greater(), [](const OpcodeCount& item) { return item.warp_instructions.number; });
  return mix;
}

}  // namespace wg::analysis
