// Finding events by call or by name without an index on each table, which would take as long to make as the table.
// Rows come roughly in order of time, so the bounds of each block of them rule out nearly all blocks.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "report/clocks.h"
#include "report/event_tables.h"

namespace wg::report {

// For each kind of event, some ids of names.
using EventNames = std::map<EventKind, std::set<Id>>;

struct CallKey {
  Id process;
  int64_t correlation;

  friend auto operator<=>(const CallKey&, const CallKey&) = default;
};

// An event, in the order of the timeline.
struct Moment {
  int64_t start;
  EventKey event;

  friend auto operator<=>(const Moment&, const Moment&) = default;
};

struct EventBlock {
  EventKind kind;
  Id first_id = 0;
  Id last_id = 0;
  int64_t first_start = INT64_MAX;
  int64_t last_start = INT64_MIN;
  int64_t least_correlation = INT64_MAX;
  int64_t most_correlation = INT64_MIN;
  uint64_t names = 0;  // One bit for each name, modulo 64.
};

// Adds the rows of `event_block` for one kind of event.
class EventBlockWriter {
 public:
  EventBlockWriter(const Database& database, EventKind kind) : database_(database), clocks_(database), block_{kind} {}

  // In order of id.
  void add(Id id, Id process, int64_t start, int64_t correlation, Id name);
  void flush();

 private:
  const Database& database_;
  Clocks clocks_;
  EventBlock block_;
  Id rows_ = 0;
};

class EventBlocks {
 public:
  explicit EventBlocks(const Database& database);

  const Clocks& clocks() const { return clocks_; }
  // A process's time on the timeline, which starts with the first event. From 0 to latest_time, whatever a damaged file
  // holds.
  int64_t time_of(Id process, int64_t time) const;

  // The calls with these keys, and the work that they started.
  std::map<CallKey, std::vector<EventKey>> events_of(const std::set<CallKey>& calls) const;

  // The nearest event after `from`, or before it, that has one of the names given for its kind.
  std::optional<Moment> nearest(const Moment& from, bool forward, const EventNames& names) const;

 private:
  Statement& rows_of(const EventBlock& block) const;

  const Database& database_;
  Clocks clocks_;
  std::vector<EventBlock> blocks_;  // By first start.
  int64_t zero_ = 0;
};

}  // namespace wg::report
