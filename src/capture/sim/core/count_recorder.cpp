#include "capture/sim/core/count_recorder.h"

#include <algorithm>
#include <bit>

#include "sim/timing/stalls.h"

namespace wg::capture {
namespace {

constexpr size_t max_remembered_launches = 1 << 16;
constexpr size_t max_remembered_sites = 1 << 18;

void mix_into(uint64_t& digest, uint64_t word) {
  digest = (digest ^ word) * 0x9e3779b97f4a7c15;
  digest ^= digest >> 32;
}

size_t digest_of_counts(uintptr_t function, const sim::LaunchResult& result, const std::vector<sim::Metric>& totals) {
  uint64_t digest = 0;
  mix_into(digest, function);
  for (const sim::Metric& metric : totals) mix_into(digest, std::bit_cast<uint64_t>(metric.value));
  for (const auto& [site, counts] : result.sites) {
    mix_into(digest, reinterpret_cast<uintptr_t>(site));
    // Most are zero.
    for (size_t counter = 0; counter < counts.values.size(); ++counter) {
      if (counts.values[counter] != 0) mix_into(digest, counts.values[counter] * counts.values.size() + counter);
    }
  }
  return digest;
}

}  // namespace

record::LaunchKey CountRecorder::record(const record::Launch& launch, uintptr_t function,
                                        const sim::LaunchResult& result, std::vector<sim::Metric> totals,
                                        const sim::Stalls& stalls, const sim::AccessEvidence* evidence) {
  std::ranges::copy(order_marks(result), std::back_inserter(totals));
  const bool is_scaled = result.blocks_finished < gpu::volume_of(launch.grid);

  if (launch.revision == 0 && !is_scaled) {
    if (launches_by_digest_.size() == max_remembered_launches) launches_by_digest_.clear();
    const auto [earlier, is_new] =
        launches_by_digest_.try_emplace(digest_of_counts(function, result, totals), launch.key);
    if (!is_new) return earlier->second;
  }

  append(record::LaunchMetrics{launch.key, launch.revision}, totals, is_scaled);
  record_sites(launch, function, result, stalls, evidence, is_scaled);
  return launch.key;
}

void CountRecorder::record_sites(const record::Launch& launch, uintptr_t function, const sim::LaunchResult& result,
                                 const sim::Stalls& stalls, const sim::AccessEvidence* evidence, bool is_scaled) {
  std::vector<std::pair<Place, std::vector<sim::Metric>>> sites;
  for (const sim::SiteCounts& counted : result.sites) {
    sites.emplace_back(place_of(function, *counted.site), sim::site_metrics(counted.counts));
    stalls.add_samples(sites.size() - 1, sites.back().second);
    if (evidence != nullptr) evidence->add_site(counted, sites.back().second);
  }
  std::ranges::stable_sort(sites, {}, [](const auto& site) { return site.first; });
  Digests digests;
  for (const auto& [place, metrics] : sites) {
    if (digests.empty() || digests.back().first != place) digests.emplace_back(place, 0);
    for (const sim::Metric& metric : metrics) {
      mix_into(digests.back().second, reinterpret_cast<uintptr_t>(metric.name.data()));
      mix_into(digests.back().second, std::bit_cast<uint64_t>(metric.value));
    }
  }

  const auto append_site = [&](Place place, const std::vector<sim::Metric>& metrics) {
    record::SiteMetrics site = places_[place];
    site.key = launch.key;
    site.revision = launch.revision;
    append(site, metrics, is_scaled);
  };
  const auto changed = launch.revision == 0 && !is_scaled ? compare_with_base(launch, function, digests) : std::nullopt;
  for (const auto& [place, metrics] : sites) {
    if (!changed || std::ranges::binary_search(*changed, place)) append_site(place, metrics);
  }
  if (!changed) return;
  for (const Place place : *changed) {
    if (!std::ranges::binary_search(digests, place, {}, &Digests::value_type::first)) append_site(place, {});
  }
}

std::optional<std::vector<CountRecorder::Place>> CountRecorder::compare_with_base(const record::Launch& launch,
                                                                                  uintptr_t function,
                                                                                  const Digests& digests) {
  if (digests_in_bases_ > max_remembered_sites) {
    bases_.clear();
    digests_in_bases_ = 0;
  }
  Base& base = bases_[{function, launch.grid, launch.block}];
  Digests differences;
  std::ranges::set_symmetric_difference(base.digests, digests, std::back_inserter(differences));
  std::vector<Place> changed;
  for (const auto& [place, digest] : differences) {
    if (changed.empty() || changed.back() != place) changed.push_back(place);
  }
  if (2 * changed.size() < digests.size()) {
    writer_.append(record::SiteBase{launch.key, base.key});
    return changed;
  }
  digests_in_bases_ += digests.size() - base.digests.size();
  base = {launch.key, digests};
  return std::nullopt;
}

template <class Record>
void CountRecorder::append(const Record& record, const std::vector<sim::Metric>& metrics, bool are_scaled) {
  std::vector<record::Metric> tail;
  tail.reserve(metrics.size());
  for (const sim::Metric& metric : metrics) {
    record::TextId& name = metric_names_[metric.name.data()];
    if (name == 0) name = writer_.text(metric.name);
    tail.push_back(
        {name, metric.estimated || are_scaled ? record::Origin::estimated : record::Origin::simulated, metric.value});
  }
  writer_.append(record, std::span<const record::Metric>(tail));
}

CountRecorder::Place CountRecorder::place_of(uintptr_t function, const sim::PtxSite& site) {
  const auto [entry, is_new] = places_by_site_.try_emplace({function, &site});
  if (!is_new) return entry->second;
  const record::SiteMetrics place{.offset = site.index,
                                  .function = writer_.text(site.function),
                                  .instruction = keeps_code_ ? writer_.text(site.instruction) : 0,
                                  .file = writer_.text(site.file),
                                  .line = site.line,
                                  .calls = site.calls ? writer_.text(*site.calls) : 0};
  const auto [same, is_first] = places_by_content_.try_emplace(
      {place.offset, place.function, place.instruction, place.file, place.line}, places_.size());
  if (is_first) places_.push_back(place);
  return entry->second = same->second;
}

}  // namespace wg::capture
