// The times at which a GPU had nothing to do, between two pieces of one process's work.
#pragma once

#include <string>

#include "analysis/timeline/event_queries.h"

namespace wg::analysis {

struct Gap {
  report::Span span;
  const report::Track* track;         // The GPU's own.
  report::EventKey next;              // The work that ended it.
  std::string host;                   // What the thread that started that work was doing: "cudaMalloc, for 92 % of it".
  std::optional<TrackedEvent> call;   // The longest of the calls that `host` names.
  std::optional<TrackedEvent> range;  // The innermost that covers most of it.
};

struct Gaps {
  int64_t total = 0;
  std::vector<Gap> longest;  // The longest first.
};

// Of those that touch the span.
Gaps gaps_in(const report::Report& report, const report::ZoomLevels& zoom, report::Span span, size_t most);

// Of the events that have one correlation, the call that started the others.
std::optional<report::TimedEvent> call_among(const report::Report& report,
                                             const std::vector<report::EventKey>& related);

}  // namespace wg::analysis
