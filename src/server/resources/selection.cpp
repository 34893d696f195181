// What the timeline's panel lists for a stretch of time: its events, their totals, the GPUs' gaps, and ranks' waits.
#include "analysis/timeline/gaps.h"
#include "analysis/timeline/ranks.h"
#include "server/resources/resources.h"

namespace wg::server {
namespace {

constexpr int64_t most_listed = 200;
constexpr int64_t most_gaps = 100;
constexpr int64_t most_gpus = 1000;

template <class Enum>
Enum named(Arguments& arguments) {
  if (const auto value = enum_named<Enum>(arguments.word())) return *value;
  throw NoSuchResource();
}

// It ends the key.
std::optional<report::EventNames> names_in(OpenReport& open, const Arguments& arguments) {
  return arguments.text().empty() ? std::nullopt : std::optional(names_matching(open, arguments.text()));
}

Json key_json(report::EventKey key) { return {{"kind", static_cast<int>(key.kind)}, {"id", key.id}}; }

}  // namespace

Json tracked_json(OpenReport& open, const analysis::TrackedEvent& event) {
  Json item = key_json(event.event);
  item["start"] = event.start;
  item["end"] = event.end;
  item["name"] = event_label(open, event.event.kind, event.name, name_bytes);
  item["track"] = event.track->id;
  return item;
}

Json listing_resource(OpenReport& open, Arguments& arguments) {
  analysis::EventFilter filter{arguments.span()};
  if (!arguments.take("all")) filter.kind = arguments.event_kind();
  const auto order = named<analysis::EventOrder>(arguments);
  filter.names = names_in(open, arguments);
  const analysis::EventList list = analysis::list_events(open.zoom(), filter, order, most_listed);
  return ListPage(list.total, most_listed, 0).with_rows(list.first, [&](const auto& event) {
    return tracked_json(open, event);
  });
}

Json totals_resource(OpenReport& open, Arguments& arguments) {
  analysis::EventFilter filter{arguments.span()};
  if (!arguments.take("all")) filter.kind = arguments.event_kind();
  filter.names = names_in(open, arguments);
  const std::vector<analysis::NameTotals> names = analysis::totals_by_name(open.zoom(), filter);
  Json page = page_of(names, most_listed, 0, [&](const analysis::NameTotals& totals) {
    return Json{{"count", totals.count}, {"time", totals.time}, {"longest", tracked_json(open, totals.longest)}};
  });
  double count = 0, time = 0;
  for (const analysis::NameTotals& totals : names) {
    count += static_cast<double>(totals.count);
    time += static_cast<double>(totals.time);
  }
  page["count"] = compact(count);
  page["time"] = compact(time);
  page["gpus"] = Json::array();
  for (const report::Track& track : open.zoom().gpu_tracks()) {
    if (track.state != report::GpuState::busy || std::ssize(page["gpus"]) == most_gpus) continue;
    page["gpus"].push_back({{"track", track.id}, {"busy", analysis::time_within(open.zoom(), track, filter.span)}});
  }
  return page;
}

Json gaps_resource(OpenReport& open, Arguments& arguments) {
  const analysis::Gaps gaps = analysis::gaps_in(open.report(), open.zoom(), arguments.span(), most_gaps);
  Json page = ListPage(gaps.total, most_gaps, 0).with_rows(gaps.longest, [&](const analysis::Gap& gap) {
    Json row = {{"start", gap.span.from},
                {"end", gap.span.to},
                {"track", gap.track->id},
                {"host", clip(gap.host, line_bytes / 2)},
                {"next", key_json(gap.next)}};
    if (gap.call) row["call"] = key_json(gap.call->event);
    if (gap.range) row["range"] = tracked_json(open, *gap.range);
    return row;
  });
  if (open.diagnosis().launches().replayed > 0)
    page["note"] = "The gaps around launches whose counters were read are the profiler's own work.";
  return page;
}

Json ranks_resource(OpenReport& open, Arguments& /*arguments*/) {
  const analysis::RankWaits waits = analysis::waits_among_ranks(open.report(), open.zoom(), most_gaps);
  Json page = page_of(waits.ranks, most_gpus, 0, [](const analysis::RankTimes& rank) {
    return Json{{"label", rank.label},
                {"clock_offset", rank.clock_offset},
                {"collectives", rank.collectives},
                {"overlapped", rank.overlapped},
                {"exposed", rank.exposed},
                {"waited", compact(rank.waited)},
                {"awaited", compact(rank.awaited)},
                {"times_last", rank.times_last}};
  });
  page["verdict"] = waits.verdict;
  page["note_on_clocks"] = waits.note_on_clocks;
  page["waits"] = first_of(waits.longest, most_gaps, [&](const analysis::CollectiveWait& wait) {
    return Json{{"name", event_label(open, report::EventKind::launch, wait.last.kernel, name_bytes)},
                {"start", wait.first.start},
                {"end", wait.last.start},
                {"first", wait.first_rank},
                {"last", wait.last_rank},
                {"launch", wait.last.launch}};
  });
  return page;
}

}  // namespace wg::server
