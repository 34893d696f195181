#include "analysis/timeline/event_queries.h"

#include <algorithm>
#include <unordered_map>

#include "analysis/timeline/best_few.h"

namespace wg::analysis {
namespace {

using report::EventKind;

constexpr double share_in_main_work = 0.8;
constexpr size_t most_streams_in_main_work = 64;

void for_each_match(const report::ZoomLevels& zoom, const EventFilter& filter, const auto& visit) {
  const auto may_match = [&](EventKind kind) {
    return filter.kind.value_or(kind) == kind && (!filter.names || filter.names->contains(kind));
  };
  for (const report::Track& track : zoom.tracks()) {
    const bool may_hold = may_match(track.kind) || (track.kind == EventKind::launch && may_match(EventKind::transfer));
    if (!may_hold || !track.touches(filter.span)) continue;
    for (report::MarkReader reader = zoom.marks(track, filter.span); const report::Mark* mark = reader.next();) {
      if (may_match(mark->event.kind) && (!filter.names || filter.names->at(mark->event.kind).contains(mark->name)))
        visit(TrackedEvent{*mark, &track});
    }
  }
}

// The busiest streams' marks, at a few thousand to each stream, by start.
std::vector<report::Mark> outline_of_streams(const report::ZoomLevels& zoom) {
  std::vector<const report::Track*> streams;
  for (const report::Track& track : zoom.tracks()) {
    if (track.kind == EventKind::launch) streams.push_back(&track);
  }
  std::ranges::stable_sort(streams, std::greater(), &report::Track::events);
  streams.resize(std::min(streams.size(), most_streams_in_main_work));
  std::vector<report::Mark> marks;
  for (const report::Track* stream : streams) {
    const report::Span span{std::clamp<int64_t>(stream->start, 0, report::latest_time),
                            std::clamp<int64_t>(stream->end, 0, report::latest_time)};
    int level = 0;
    while (span.length() >> 2 * level > 1) ++level;
    for (int64_t time = span.from; time <= span.to;) {
      const auto tile = zoom.tile(stream->id, level, time >> 2 * level);
      if (!tile) break;
      std::ranges::copy_if(tile->marks, std::back_inserter(marks),
                           [&](const report::Mark& mark) { return mark.start >= tile->start(); });
      time = tile->start() + tile->width();
    }
  }
  std::ranges::sort(marks, {}, &report::Mark::start);
  return marks;
}

}  // namespace

EventList list_events(const report::ZoomLevels& zoom, const EventFilter& filter, EventOrder order, size_t most) {
  const auto rank_of = [order](const TrackedEvent& event) {
    const int64_t figure = order <= EventOrder::shortest ? event.end - event.start : event.start;
    return std::tuple(order == EventOrder::longest || order == EventOrder::latest ? -figure : figure, event.start,
                      event.event.id);
  };
  BestFew<TrackedEvent, decltype(rank_of)> best(most, rank_of);
  int64_t total = 0;
  for_each_match(zoom, filter, [&](const TrackedEvent& event) {
    total += event.count;
    best.offer(event);
  });
  return {total, best.take()};
}

std::vector<NameTotals> totals_by_name(const report::ZoomLevels& zoom, const EventFilter& filter) {
  std::unordered_map<uint64_t, NameTotals> by_name;
  for_each_match(zoom, filter, [&](const TrackedEvent& event) {
    NameTotals& totals = by_name[static_cast<uint64_t>(event.name) << 3 | event.event.kind];
    if (totals.count == 0 || event.busy > totals.longest.busy) totals.longest = event;
    totals.count += event.count;
    totals.time = std::min(totals.time + filter.span.share_of(event), report::latest_time);
  });
  auto all = base::transformed(by_name, [](const auto& entry) { return entry.second; });
  std::ranges::sort(all, {}, [](const NameTotals& some) { return std::pair(-some.time, some.longest.event); });
  return all;
}

int64_t time_within(const report::ZoomLevels& zoom, const report::Track& track, report::Span span) {
  int64_t time = 0;
  for (report::MarkReader reader = zoom.marks(track, span); const report::Mark* mark = reader.next();)
    time = std::min(time + span.share_of(*mark), report::latest_time);
  return time;
}

std::optional<report::Span> span_of_main_work(const report::ZoomLevels& zoom) {
  const std::vector<report::Mark> marks = outline_of_streams(zoom);
  if (marks.empty()) return std::nullopt;
  const bool has_kernels = std::ranges::any_of(marks, [](auto& mark) { return mark.event.kind == EventKind::launch; });
  std::vector<double> work_before{0};
  std::vector<int64_t> end_before{0};
  for (const report::Mark& mark : marks) {
    const bool counts = mark.event.kind == EventKind::launch || !has_kernels;
    work_before.push_back(work_before.back() + (counts ? static_cast<double>(mark.busy) + 1 : 0));
    end_before.push_back(std::max(end_before.back(), mark.end));
  }

  // The shortest row of marks, from `first` up to `last`, that holds enough of the work.
  size_t first = 0, last = marks.size();
  const auto length_of = [&](size_t from, size_t to) { return end_before[to] - marks[from].start; };
  for (size_t from = 0, to = 1; to <= marks.size();) {
    if (from == to || work_before[to] - work_before[from] < share_in_main_work * work_before.back()) {
      ++to;
      continue;
    }
    if (length_of(from, to) < length_of(first, last)) std::tie(first, last) = std::pair(from, to);
    ++from;
  }
  // It grows until it meets a long pause.
  const int64_t long_pause = length_of(first, last) / 2;
  while (first > 0 && marks[first].start - end_before[first] <= long_pause) --first;
  while (last < marks.size() && marks[last].start - end_before[last] <= long_pause) ++last;
  // Cutting off a little would only hide it.
  if (length_of(first, last) > length_of(0, marks.size()) / 3)
    std::tie(first, last) = std::pair(size_t{0}, marks.size());
  return report::Span{marks[first].start, end_before[last]};
}

RangeFinder::RangeFinder(const report::ZoomLevels& zoom) : zoom_(&zoom) {
  for (const report::Track& track : zoom.tracks()) {
    if (track.kind == EventKind::nvtx_range) tracks_[track.process].push_back(&track);
  }
}

std::vector<TrackedEvent> RangeFinder::around(const report::Process* process, std::optional<int64_t> thread,
                                              report::Span span) {
  const std::vector<const report::Track*>& tracks = tracks_[process];
  const bool has_own = thread && std::ranges::count(tracks, *thread, &report::Track::owner) > 0;
  std::vector<TrackedEvent> ranges;
  for (const report::Track* track : tracks) {
    if ((has_own && track->owner != thread) || !track->touches(span)) continue;
    report::Tile& leaf = leaves_[track->id];
    if (!leaf.is_leaf || span.from < leaf.start() || span.from - leaf.start() >= leaf.width())
      leaf = zoom_->tile(track->id, 0, span.from).value_or(report::Tile{});
    const auto later = std::ranges::upper_bound(leaf.marks, span.from, {}, &report::Mark::start);
    if (later != leaf.marks.begin() && later[-1].end >= span.to) ranges.push_back({later[-1], track});
  }
  std::ranges::sort(ranges, {}, [](const TrackedEvent& range) { return std::pair(range.busy, -range.track->lane); });
  return ranges;
}

}  // namespace wg::analysis
