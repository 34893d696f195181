// A report's events one by one, for the outputs that list them all.
#pragma once

#include <functional>
#include <initializer_list>
#include <set>

#include "report/report.h"

namespace wg::report {

struct TimedEvent {
  enum Kind { launch, transfer, api_call, nvtx_range, unified_memory };

  Kind kind;
  Id id;  // Of its row.
  const Process* process;
  const Device* device;  // May be null.
  int64_t start;
  int64_t end;
  int64_t track;  // The stream, or on the host the thread.
  int64_t correlation;
  Id name_id;        // For a launch, its kernel's.
  std::string name;  // For a transfer its direction, and for unified memory the event. Empty for a launch.
  int64_t context;
  double amount;       // Bytes, or faults.
  std::string source;  // A transfer's kind of memory, a range's domain, or a call's API.
  std::string destination;
  int64_t result;  // Of a call.
};

// By process, then by start, and the longer first. Calls made within other calls, and launches without times, are left
// out. Memory stays flat: SQLite sorts on the disk.
void for_each_event(const Report& report, std::initializer_list<TimedEvent::Kind> kinds,
                    const std::function<void(const TimedEvent&)>& visit);

// Those of them that have ids in this range. Throws DatabaseError if it lies in a vast gap between ids.
std::vector<TimedEvent> events_between(const Report& report, TimedEvent::Kind kind, Id first, Id last);
Id last_event_id(const Report& report, TimedEvent::Kind kind);  // 0 if there is none.

// TimedEvent::name, for its name_id.
std::string event_name(const Report& report, TimedEvent::Kind kind, Id name_id);
// The name_ids that calls and ranges may have whose names are the text, or contain it. It is in lower case.
std::set<Id> names_matching(const Report& report, std::string_view text, bool is_whole);

// The first calls that should have launched a kernel, and returned an error.
std::vector<TimedEvent> rejected_launches(const Report& report, size_t limit);

// The start of the first event, or 0.
int64_t first_time(const Report& report);

}  // namespace wg::report
