#include "analysis/timeline/ranks.h"

#include <span>

#include "analysis/timeline/best_few.h"
#include "analysis/timeline/event_queries.h"
#include "analysis/wording.h"

namespace wg::analysis {
namespace {

using RankIndexes = std::map<std::pair<report::Id, const report::Device*>, size_t>;

// A rank is named as the one to wait for only if it causes this many times its even share of the waiting.
constexpr double least_excess_of_waiting = 1.3;

std::string label_of_rank(const report::ZoomLevels& zoom, const report::Track& gpu) {
  bool run_has_others = false, has_other_processes = false;
  for (const report::Track& other : zoom.gpu_tracks()) {
    if (other.state != report::GpuState::exposed || other.id == gpu.id) continue;
    run_has_others |= other.process->run == gpu.process->run;
    has_other_processes |= other.process != gpu.process;
  }
  const std::string device = gpu.device == nullptr ? "a GPU" : format("GPU {}", gpu.device->ordinal);
  if (gpu.process->run->rank) return gpu.process->run->label() + (run_has_others ? ", " + device : "");
  return has_other_processes ? format("{} of process {}", device, gpu.process->pid) : device;
}

std::string verdict_on(const std::vector<RankTimes>& ranks, int64_t matched) {
  if (ranks.size() < 2) return "Only one GPU's collectives are here. Merge the reports of all ranks to see who waits.";
  if (matched == 0) return "No collective was found on two GPUs at once, so it is not known who waits for whom.";
  const RankTimes& latest = ranks.front();
  double all = 0;
  for (const RankTimes& rank : ranks) all += rank.awaited;
  if (latest.awaited * static_cast<double>(ranks.size()) <= least_excess_of_waiting * all)
    return format("No GPU holds the others up much more than the rest do, in {}.",
                  counted(matched, "shared collective"));
  return format("The others wait for {}: it came last to {} of {}, and caused {:.0f} % of the waiting.", latest.label,
                with_commas(latest.times_last), counted(matched, "shared collective"), 100 * latest.awaited / all);
}

}  // namespace

RankWaits waits_among_ranks(const report::Report& report, const report::ZoomLevels& zoom, size_t most_waits) {
  std::vector<RankTimes> ranks;
  RankIndexes indexes;
  for (const report::Track& track : zoom.gpu_tracks()) {
    if (track.state == report::GpuState::busy) continue;
    const auto [entry, is_new] = indexes.try_emplace({track.process->id, track.device}, ranks.size());
    if (is_new) ranks.emplace_back();
    RankTimes& rank = ranks[entry->second];
    const bool is_exposed = track.state == report::GpuState::exposed;
    (is_exposed ? rank.exposed : rank.overlapped) = time_within(zoom, track, {});
    if (is_exposed) rank.label = label_of_rank(zoom, track);
    rank.clock_offset = zoom.blocks().clocks().offset_of(track.process->id);
  }
  if (ranks.empty()) return {};
  const auto rank_of = [&](const report::Collective& part) {
    const auto device = report.devices().find(part.device);
    return indexes[{part.process, device == report.devices().end() ? nullptr : &device->second}];
  };

  const auto by_wait = [](const CollectiveWait& wait) { return wait.first.start - wait.last.start; };
  BestFew<CollectiveWait, decltype(by_wait)> longest(most_waits, by_wait);
  int64_t matched = 0;
  const std::vector<report::Collective> all = zoom.collectives();
  for (auto next = all.begin(); next != all.end();) {
    const auto begin = next;
    std::set<size_t> present{rank_of(*next++)};
    while (next != all.end() && report::end_together(*begin, *next) && present.insert(rank_of(*next)).second) ++next;
    for (const size_t rank : present) ++ranks[rank].collectives;
    if (present.size() < 2) continue;
    ++matched;
    const auto [first, last] = std::ranges::minmax(std::span(begin, next), {}, &report::Collective::start);
    if (first.start == last.start) continue;
    RankTimes& late = ranks[rank_of(last)];
    ++late.times_last;
    for (const report::Collective& part : std::span(begin, next)) {
      const auto wait = static_cast<double>(last.start - part.start);
      ranks[rank_of(part)].waited += wait;
      late.awaited += wait / static_cast<double>(present.size() - 1);
    }
    longest.offer({first, last, ranks[rank_of(first)].label, late.label});
  }

  std::ranges::stable_sort(ranks, std::greater(), &RankTimes::awaited);
  const auto moved = std::ranges::count_if(ranks, &RankTimes::clock_offset);
  return {ranks, longest.take(), verdict_on(ranks, matched),
          moved == 0
              ? ""
              : format("The timeline moves the times of {}, so that collectives end together.", counted(moved, "GPU"))};
}

}  // namespace wg::analysis
