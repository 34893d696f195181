// Questions about a stretch of the timeline. Each takes time in proportion to the events within it.
#pragma once

#include <optional>
#include <vector>

#include "report/zoom_levels.h"

namespace wg::analysis {

struct TrackedEvent : report::Mark {
  const report::Track* track;
};

struct EventFilter {
  report::Span span;
  std::optional<report::EventKind> kind;
  std::optional<report::EventNames> names;
};

enum class EventOrder { longest, shortest, earliest, latest };
constexpr auto names_of(EventOrder) { return enum_names("longest", "shortest", "earliest", "latest"); }

struct EventList {
  int64_t total = 0;
  std::vector<TrackedEvent> first;
};

// Of the events that touch the filter's span.
EventList list_events(const report::ZoomLevels& zoom, const EventFilter& filter, EventOrder order, size_t most);

// The events of one kind and name.
struct NameTotals {
  int64_t count = 0;
  int64_t time = 0;  // Within the span.
  TrackedEvent longest{};
};

// The most time first.
std::vector<NameTotals> totals_by_name(const report::ZoomLevels& zoom, const EventFilter& filter);

// How much of the span the track's events take.
int64_t time_within(const report::ZoomLevels& zoom, const report::Track& track, report::Span span);

// Where most kernel time lies, with the work that is close to it. Nothing if no GPU did anything.
std::optional<report::Span> span_of_main_work(const report::ZoomLevels& zoom);

// Finds the ranges around times that are mostly close together.
class RangeFinder {
 public:
  explicit RangeFinder(const report::ZoomLevels& zoom);

  // The innermost first. A thread without any range, as autograd's may be, takes those of its process.
  std::vector<TrackedEvent> around(const report::Process* process, std::optional<int64_t> thread, report::Span span);

 private:
  const report::ZoomLevels* zoom_;
  std::map<const report::Process*, std::vector<const report::Track*>> tracks_;
  std::map<report::Id, report::Tile> leaves_;  // The latest of each track.
};

}  // namespace wg::analysis
