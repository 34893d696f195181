#include "report/frame_spans.h"

#include <utility>

#include "report/internal.h"

namespace wg::report {
namespace {

constexpr ptrdiff_t deepest_stack = 256;

enum SpanKind { function_span, range_span, launching_call };

// Whatever encloses comes first.
constexpr std::string_view select_spans = R"(
    SELECT thread, start_ns, end_ns, 0 AS kind, rowid, frame, is_outermost FROM frame_span
    UNION ALL
    SELECT thread, start_ns, end_ns, 1, nvtx_range.id, text, 0 FROM nvtx_range JOIN string ON string.id = name
    WHERE domain = (SELECT id FROM string WHERE text = ?)
    UNION ALL
    SELECT thread, start_ns, start_ns, 2, id, correlation, 0 FROM api_call
    WHERE correlation IN (SELECT correlation FROM launch)
    ORDER BY 1, 2, 3 DESC, 4, 5)";

struct OpenSpan {
  int64_t end;
  Id frame;  // 0 for a range, until a launch needs it.
  std::string range;
  bool is_outermost;
};

}  // namespace

FrameSpans::FrameSpans(Writer& writer) : database_(Internal::database(writer)), stacks_(writer) {}

void FrameSpans::add(Maybe thread, int64_t start, int64_t end, const Frame& frame, bool is_outermost) {
  if (!std::exchange(has_spans_, true))
    database_.execute("CREATE TEMP TABLE frame_span (thread, start_ns, end_ns, frame, is_outermost)");
  database_.insert("frame_span", thread, start, end, stacks_.frame_id(frame), is_outermost);
}

void FrameSpans::give_to_launches(std::string_view domain) {
  if (!has_spans_) return;
  database_.execute("CREATE TEMP TABLE call_stack (correlation INTEGER PRIMARY KEY, stack)");
  std::vector<OpenSpan> open;
  Maybe thread;
  Statement row = database_.prepare(select_spans);
  for (row.with(domain); row.step();) {
    if (std::exchange(thread, row.optional_integer(0)) != row.optional_integer(0)) open.clear();
    while (!open.empty() && open.back().end <= row.integer(1)) open.pop_back();
    if (row.integer(3) == function_span) open.push_back({row.integer(2), row.integer(5), "", row.integer(6) != 0});
    if (row.integer(3) == range_span) open.push_back({row.integer(2), 0, row.text(5), false});
    if (row.integer(3) != launching_call || open.empty()) continue;
    std::vector<Id> frames;
    for (auto span = open.rbegin(); span != open.rend() && span - open.rbegin() < deepest_stack; ++span) {
      if (span->end <= row.integer(1)) continue;
      if (span->frame == 0) span->frame = stacks_.frame_id({"native", span->range});
      frames.push_back(span->frame);
      if (span->is_outermost) break;
    }
    database_.insert("call_stack", row.integer(5), stacks_.stack_id(frames));
  }
  database_.execute("INSERT INTO launch_stack SELECT id, stack FROM launch CROSS JOIN call_stack USING (correlation)");
}

}  // namespace wg::report
