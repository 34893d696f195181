#include "analysis/timeline/gaps.h"

#include "analysis/timeline/best_few.h"
#include "analysis/wording.h"

namespace wg::analysis {
namespace {

// Calls that take less of a gap than this do not explain it.
constexpr double least_share_of_gap = 0.3;

// The last stretch of work that ends before a time may be any number of tiles back.
report::Span with_neighbours(const report::ZoomLevels& zoom, const report::Track& track, report::Span span) {
  const auto has_work = [&](int64_t from, int64_t to) { return zoom.marks(track, {from, to}).next() != nullptr; };
  report::Span wider = span;
  for (int64_t step = 1024; wider.from > std::max<int64_t>(track.start, 0) && !has_work(wider.from, span.from);
       step *= 2)
    wider.from = std::max<int64_t>(0, span.from - step);
  wider.to = report::latest_time;
  return wider;
}

void explain_by_calls(const report::Report& report, const report::ZoomLevels& zoom, std::optional<int64_t> thread,
                      Gap& gap) {
  std::map<report::Id, NameTotals> by_name;
  bool has_calls = false;
  for (const report::Track& track : zoom.tracks()) {
    if (track.kind != report::EventKind::api_call || track.process != gap.track->process) continue;
    has_calls = true;
    if (thread.value_or(track.owner) != track.owner || !track.touches(gap.span)) continue;
    for (report::MarkReader reader = zoom.marks(track, gap.span); const report::Mark* mark = reader.next();) {
      NameTotals& totals = by_name[mark->name];
      const int64_t time = gap.span.share_of(*mark);
      if (totals.count++ == 0 || time > gap.span.share_of(totals.longest)) totals.longest = {*mark, &track};
      totals.time = std::min(totals.time + time, gap.span.length());
    }
  }
  gap.host = has_calls ? "mostly its own code, outside CUDA calls" : "not recorded";
  const auto most = std::ranges::max_element(by_name, {}, [](const auto& entry) { return entry.second.time; });
  if (most == by_name.end()) return;
  const auto& [count, time, longest] = most->second;
  const double share = static_cast<double>(time) / static_cast<double>(gap.span.length());
  if (share < least_share_of_gap) return;
  gap.call = longest;
  gap.host = format("{}{}, for {}{:.0f} % of it", count > 1 ? with_commas(count) + " calls of " : "",
                    report::event_name(report, report::EventKind::api_call, longest.name),
                    estimate_mark(report.run().origin_of_times()), 100 * share);
}

std::map<report::EventKey, report::TimedEvent> calls_behind(const report::Report& report,
                                                            const report::ZoomLevels& zoom,
                                                            const std::vector<report::EventKey>& work) {
  std::map<report::EventKey, report::CallKey> keys;
  std::set<report::CallKey> wanted;
  for (const report::EventKey& key : work) {
    for (const report::TimedEvent& event : report::events_between(report, key.kind, key.id, key.id)) {
      if (event.correlation != 0) wanted.insert(keys[key] = {event.process->id, event.correlation});
    }
  }
  auto related = zoom.blocks().events_of(wanted);
  std::map<report::EventKey, report::TimedEvent> calls;
  for (const auto& [key, call] : keys) {
    if (auto found = call_among(report, related[call])) calls.emplace(key, std::move(*found));
  }
  return calls;
}

}  // namespace

std::optional<report::TimedEvent> call_among(const report::Report& report,
                                             const std::vector<report::EventKey>& related) {
  const auto call = std::ranges::find(related, report::EventKind::api_call, &report::EventKey::kind);
  if (call == related.end()) return std::nullopt;
  return report::events_between(report, call->kind, call->id, call->id).at(0);
}

Gaps gaps_in(const report::Report& report, const report::ZoomLevels& zoom, report::Span span, size_t most) {
  const auto rank_of = [](const Gap& gap) { return std::pair(-gap.span.length(), gap.span.from); };
  BestFew<Gap, decltype(rank_of)> best(most, rank_of);
  Gaps gaps;
  for (const report::Track& track : zoom.gpu_tracks()) {
    if (track.state != report::GpuState::busy) continue;
    std::optional<int64_t> idle_since;
    for (auto reader = zoom.marks(track, with_neighbours(zoom, track, span));
         const report::Mark* mark = reader.next();) {
      if (idle_since && mark->start > std::max(*idle_since, span.from)) {
        ++gaps.total;
        best.offer({{*idle_since, mark->start}, &track, mark->event});
      }
      if ((idle_since = mark->end) >= span.to) break;
    }
  }
  gaps.longest = best.take();

  const auto calls = calls_behind(report, zoom, base::transformed(gaps.longest, &Gap::next));
  RangeFinder ranges(zoom);
  for (Gap& gap : gaps.longest) {
    const auto call = base::value_at(calls, gap.next);
    if (call && zoom.blocks().time_of(call->process->id, call->end) <= gap.span.from) {
      gap.host = "not the cause: it had queued the next work already";
      continue;
    }
    const auto thread = call ? std::optional(call->track) : std::nullopt;
    explain_by_calls(report, zoom, thread, gap);
    const int64_t quarter = gap.span.length() / 4;
    const auto around = ranges.around(gap.track->process, thread, {gap.span.from + quarter, gap.span.to - quarter});
    if (!around.empty()) gap.range = around.front();
  }
  return gaps;
}

}  // namespace wg::analysis
