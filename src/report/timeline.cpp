#include "base/text.h"
#include "report/event_tables.h"
#include "report/internal.h"

namespace wg::report {
namespace {

constexpr Id widest_gap_between_ids = 1 << 20;

std::string select_events(EventKind kind) {
  const EventTable& table = event_tables().at(kind);
  return format("SELECT {}, id, process, {}, start_ns, end_ns, {}, {}, {}, {} FROM {} WHERE {}", static_cast<int>(kind),
                table.device, table.owner, table.correlation, table.name, table.details, table.table, table.is_shown);
}

TimedEvent event_in(const Report& report, const Statement& row) {
  TimedEvent event{};
  RowReader(report, row)(event.kind, event.id, event.process, event.device, event.start, event.end, event.track,
                         event.correlation, event.name_id, event.context, event.amount, event.source, event.destination,
                         event.result);
  event.name = event_name(report, event.kind, event.name_id);
  return event;
}

}  // namespace

void for_each_event(const Report& report, std::initializer_list<EventKind> kinds,
                    const std::function<void(const TimedEvent&)>& visit) {
  const std::string query = base::joined(kinds, " UNION ALL ", select_events);
  for (Statement row = Internal::database(report).prepare(query + " ORDER BY 3, 5, 6 DESC"); row.step();)
    visit(event_in(report, row));
}

std::vector<TimedEvent> events_between(const Report& report, EventKind kind, Id first, Id last) {
  Statement& row = Internal::database(report).query(select_events(kind) + " AND id BETWEEN ? AND ?", first, last);
  std::vector<TimedEvent> events;
  while (row.step()) events.push_back(event_in(report, row));
  if (!events.empty()) return events;
  const std::string select_gap = format("SELECT min(id) - ?1 FROM {} WHERE id >= ?1", event_tables()[kind].table);
  if (Internal::database(report).number(select_gap, first) <= widest_gap_between_ids) return {};
  throw DatabaseError("it is damaged: events are missing");
}

Id last_event_id(const Report& report, EventKind kind) {
  return Internal::database(report).number("SELECT max(id) FROM " + event_tables().at(kind).table).value_or(0);
}

std::string event_name(const Report& report, EventKind kind, Id name_id) {
  if (kind == EventKind::launch) return {};
  if (kind == EventKind::transfer || kind == EventKind::unified_memory)
    return std::string(movement_names[name_id % movement_names.size()]);
  Statement& row = Internal::database(report).query("SELECT text FROM string WHERE id = ?", name_id);
  return row.step() ? row.text(0) : "";
}

std::set<Id> names_matching(const Report& report, std::string_view text, bool is_whole) {
  Statement row = Internal::database(report).prepare(
      "SELECT id FROM string WHERE iif(?2, lower(text) = ?1, instr(lower(text), ?1))");
  std::set<Id> names;
  for (row.with(text, is_whole); row.step();) names.insert(row.integer(0));
  return names;
}

std::vector<TimedEvent> rejected_launches(const Report& report, size_t limit) {
  const std::string failed =
      "FROM failure_summary JOIN string ON text = failure_summary.name WHERE text GLOB '*Launch*'";
  // The count spares a healthy run the search through its calls.
  const auto count = Internal::database(report).number("SELECT min(total(count), ?) " + failed, limit);
  Statement row = Internal::database(report).prepare(format(
      "{} AND result != 0 AND name IN (SELECT string.id {}) LIMIT ?", select_events(EventKind::api_call), failed));
  std::vector<TimedEvent> calls;
  for (row.with(count.value_or(0)); row.step();) calls.push_back(event_in(report, row));
  return calls;
}

int64_t first_time(const Report& report) {
  std::optional<int64_t> first;
  for (const EventTable& table : event_tables()) {
    const auto start = Internal::database(report).number(
        format("SELECT min(start_ns) FROM {} WHERE start_ns != 0 OR end_ns != 0", table.table));
    if (start) first = std::min(first.value_or(INT64_MAX), *start);
  }
  return first.value_or(0);
}

}  // namespace wg::report
