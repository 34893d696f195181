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

// Fills the table `event_block`.
void write_event_blocks(const Database& database);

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
  struct Block {
    EventKind kind;
    Id first_id;
    Id last_id;
    int64_t first_start;
    int64_t last_start;
    int64_t least_correlation;
    int64_t most_correlation;
    uint64_t names;  // One bit for each name, modulo 64.
  };

  friend void write_event_blocks(const Database& database);
  Statement& rows_of(const Block& block) const;

  const Database& database_;
  Clocks clocks_;
  std::vector<Block> blocks_;  // By first start.
  int64_t zero_ = 0;
};

}  // namespace wg::report
