// A report's events one by one, for the outputs that list them all.
#pragma once

#include <functional>
#include <initializer_list>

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
  int64_t context;
  int64_t correlation;
  std::string name;    // For a transfer its direction, and for unified memory the event. Empty for a launch.
  double amount;       // Bytes, or faults.
  std::string source;  // A transfer's kind of memory, or a range's domain.
  std::string destination;
};

// By process, then by start, and the longer first. Calls made within other calls, and launches without times, are left
// out. Memory stays flat: SQLite sorts on the disk.
void for_each_event(const Report& report, std::initializer_list<TimedEvent::Kind> kinds,
                    const std::function<void(const TimedEvent&)>& visit);

// The start of the first event, or 0.
int64_t first_time(const Report& report);

}  // namespace wg::report
