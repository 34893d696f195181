#include "analysis/source/line_costs.h"

#include "analysis/advice/location.h"
#include "base/text.h"

namespace wg::analysis {
namespace {

constexpr size_t most_telling_metrics = 2;

// For advice whose id holds the word.
struct AdviceCounts {
  std::string_view word;
  std::array<std::string_view, 4> metrics;
};

constexpr AdviceCounts advice_counts[] = {
    {"global",
     {metrics::global_load_sectors, metrics::global_store_sectors, metrics::global_atomic_sectors,
      metrics::global_reduction_sectors}},
    {"atomic", {metrics::global_atomic_sectors, metrics::global_reduction_sectors, metrics::shared_atomic_conflicts}},
    {"reuse", {metrics::global_load_sectors}},
    {"loads", {metrics::global_load_requests}},
    {"store", {metrics::global_store_sectors}},
    {"bank", {metrics::shared_load_conflicts, metrics::shared_store_conflicts, metrics::shared_atomic_conflicts}},
    {"local", {metrics::local_load_sectors, metrics::local_store_sectors}},
    {"diverg", {metrics::divergent_branches}},
    {"stall", {metrics::pc_samples}},
    {"", {metrics::warp_instructions}},
};

std::string_view last_parts_of(std::string_view path, int parts) {
  size_t start = path.size();
  for (; parts > 0 && start != std::string_view::npos && start > 0; --parts)
    start = path.find_last_of("/\\", start - 1);
  return parts > 0 ? path : path.substr(start + 1);
}

void name_files(std::map<report::Id, FileCosts>& files) {
  constexpr int most_parts = 16;
  for (int parts = most_parts; parts > 0; --parts) {
    std::map<std::string_view, int> uses;
    for (const auto& [id, file] : files) ++uses[last_parts_of(file.path, parts)];
    for (auto& [id, file] : files) {
      if (const auto end = last_parts_of(file.path, parts); uses[end] == 1 || file.name.empty()) file.name = end;
    }
  }
}

}  // namespace

SourceCosts::SourceCosts(const report::Report& report, const std::vector<report::Site>& sites)
    : calls(report::inlined_calls_of(report, sites)) {
  const auto add = [](report::Metrics& sums, const report::Metrics& more) {
    for (const auto& [name, value] : more) sums[name] += value;
  };
  const auto line_at = [&](const report::Place& place) -> LineCost& {
    FileCosts& file = files[place.file_id];
    if (file.path.empty()) file.path = place.file;
    return file.lines[place.line];
  };
  for (size_t index = 0; index < sites.size(); ++index) {
    add(totals, sites[index].metrics);
    if (sites[index].place.line <= 0) continue;
    LineCost& line = line_at(sites[index].place);
    add(line.own, sites[index].metrics);
    line.sites.push_back(index);
  }
  for (size_t chain = 0; chain < calls.size(); ++chain) {
    for (const size_t site : calls[chain].sites) calls_by_site[site] = chain;
    // A function that calls itself, or is all on one line, names a line more than once.
    for (const report::Place& place : std::set(calls[chain].places.begin(), calls[chain].places.end())) {
      LineCost& line = line_at(place);
      for (const size_t site : calls[chain].sites) {
        if (sites[site].place.line == place.line && sites[site].place.file_id == place.file_id) continue;
        add(line.inlined, sites[site].metrics);
        line.sites.push_back(site);
      }
    }
  }
  name_files(files);
}

std::optional<AdviceSite> site_of(const Advice& advice, std::span<const report::Site> sites) {
  std::vector<size_t> namesakes;
  for (size_t index = 0; index < sites.size() && !advice.instruction.empty(); ++index) {
    if (sites[index].place == advice.place && instruction_text(sites[index]) == advice.instruction)
      namesakes.push_back(index);
  }
  if (namesakes.empty()) return std::nullopt;
  AdviceSite best{namesakes.front()};
  for (const auto& [word, candidates] : advice_counts) {
    if (!best.metric.empty() || !base::contains(advice.id, word)) continue;
    double most = 0;
    for (const size_t index : namesakes) {
      for (const std::string_view metric : candidates) {
        if (count_in(sites[index].metrics, metric) <= most) continue;
        most = count_in(sites[index].metrics, metric);
        best = {index, metric};
      }
    }
  }
  return best;
}

std::vector<std::string_view> telling_metrics(const LaunchProfile& profile, const report::Metrics& totals) {
  std::vector<std::string_view> names;
  const auto offer = [&](std::string_view name) {
    if (names.size() < most_telling_metrics && count_in(totals, name) > 0 && std::ranges::count(names, name) == 0)
      names.push_back(name);
  };
  // Samples say where the time goes. A model's are less sure than the counts behind advice.
  if (const auto samples = value_in(totals, metrics::pc_samples);
      samples && samples->origin == report::Origin::measured)
    offer(metrics::pc_samples);
  for (const Advice& advice : profile.advice) {
    const auto site = site_of(advice, profile.sites);
    if (!site) continue;
    offer(site->metric);
    break;
  }
  offer(metrics::pc_samples);
  offer(metrics::warp_instructions);
  for (const auto& [name, total] : totals) {
    if (names.empty()) offer(name);
  }
  return names;
}

}  // namespace wg::analysis
