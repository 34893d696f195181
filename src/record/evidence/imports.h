// What is seen in another profiler's file, or in a damaged report.
#pragma once

#include "record/evidence/topic.h"

namespace wg::evidence {

struct Imported {
  PublicText tool;
  WG_TOPIC("imported", tool);
};

struct ImportMessage {
  PrivateText text;
  WG_TOPIC("import-message", text);
};

enum class LeftOut { unknown, graphs, ranges, nvprof_counters, line_table, page_faults, bad_events, single_launches };
constexpr auto names_of(LeftOut) {
  return enum_names("", "graphs", "ranges", "nvprof-counters", "line-table", "page-faults", "bad-events",
                    "single-launches");
}

struct ImportPartial {
  LeftOut kind;
  uint64_t count;
  WG_TOPIC("import-partial", kind, count);
};

struct FileDamaged {
  PrivateText problem;
  WG_TOPIC("file-damaged", problem);
};

// Launches whose records have no start, no end, or an end before the start. `kernel` is the first one's.
struct TimesMissing {
  uint64_t launches;
  MangledName kernel;
  WG_TOPIC("times-missing", launches, kernel);
};

// Launches that are said to outlast later ones in their own stream. The rest is about the longest of them.
struct TimesOverlap {
  uint64_t launches;
  MangledName kernel;
  uint64_t duration_ns, outlasted;
  WG_TOPIC("times-overlap", launches, kernel, duration_ns, outlasted);
};

struct ThreadName {
  int64_t thread;
  PrivateText name;
  WG_TOPIC("thread-name", thread, name);
};

// Calls or copies of which a file has only the totals. report/summaries.sql adds them to activity_summary.
struct ActivityTotal {
  PublicText kind, name;
  uint64_t count, total_ns, longest_ns;
  WG_TOPIC("activity-total", kind, name, count, total_ns, longest_ns);
};

using ImportTopics = TopicList<Imported, ImportMessage, ImportPartial, FileDamaged, TimesMissing, TimesOverlap,
                               ThreadName, ActivityTotal>;

}  // namespace wg::evidence
