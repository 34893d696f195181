#include "report/timeline.h"

#include "report/rows.h"

namespace wg::report {
namespace {

// By kind. Each gives the members of TimedEvent in order, after the kind.
constexpr const char* event_queries[] = {
    R"(id, process, device, start_ns, end_ns, stream, context, correlation, '', 0, '', '' FROM launch
       WHERE end_ns NOT NULL)",
    R"(id, process, device, start_ns, end_ns, stream, context, correlation, coalesce(direction, 'unknown'), bytes, source,
       destination FROM transfer WHERE start_ns != 0 OR end_ns != 0)",
    R"(api_call.id, process, NULL, start_ns, end_ns, thread, 0, correlation, text, 0, '', ''
       FROM api_call JOIN string ON string.id = name WHERE NOT nested AND (start_ns != 0 OR end_ns != 0))",
    R"(nvtx_range.id, process, NULL, start_ns, end_ns, thread, 0, 0, names.text, 0, domains.text, '' FROM nvtx_range
       LEFT JOIN string AS names ON names.id = name LEFT JOIN string AS domains ON domains.id = domain)",
    R"(id, process, device, start_ns, end_ns, 0, 0, 0, coalesce(event, 'unknown'), amount, '', '' FROM unified_memory
       WHERE start_ns != 0 OR end_ns != 0)",
};

}  // namespace

void for_each_event(const Report& report, std::initializer_list<TimedEvent::Kind> kinds,
                    const std::function<void(const TimedEvent&)>& visit) {
  std::string query;
  for (const int kind : kinds)
    query += format("{}SELECT {}, {}", query.empty() ? "" : " UNION ALL ", kind, event_queries[kind]);
  for (Statement row = report.database().prepare(query + " ORDER BY 3, 5, 6 DESC"); row.step();) {
    visit({static_cast<TimedEvent::Kind>(row.integer(0)), row.integer(1),
           &required_row(report.processes(), row.integer(2)), optional_row(report.devices(), row.integer(3)),
           row.integer(4), row.integer(5), row.integer(6), row.integer(7), row.integer(8), row.text(9), row.real(10),
           row.text(11), row.text(12)});
  }
}

int64_t first_time(const Report& report) {
  std::optional<int64_t> first;
  for (const char* table : {"launch", "transfer", "api_call", "nvtx_range", "unified_memory"}) {
    Statement row =
        report.database().prepare(format("SELECT min(start_ns) FROM {} WHERE start_ns != 0 OR end_ns != 0", table));
    if (row.step() && !row.is_null(0)) first = std::min(first.value_or(INT64_MAX), row.integer(0));
  }
  return first.value_or(0);
}

}  // namespace wg::report
