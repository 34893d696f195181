// A track of the timeline as a tree of tiles, so that drawing it takes work in proportion to pixels and not to events.
//
// The tile (level, index) covers 4^level nanoseconds from index * 4^level. One in which few events start is a leaf, and
// holds them as they are. Any other has four children, and holds its events merged into at most two marks for each of
// its 512 buckets. Either begins with the event that was already running at its start, if one was.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "report/event_tables.h"

namespace wg::report {

inline constexpr int root_level = 31;
inline constexpr int64_t latest_time = (int64_t{1} << 2 * root_level) - 1;
inline constexpr int64_t buckets_in_tile = 512;
inline constexpr size_t most_events_in_leaf = 1024;

// One event, or several that are too short to tell apart. Times count from the timeline's start.
struct Mark {
  int64_t start;
  int64_t end;
  int64_t count;
  int64_t busy;    // The events' durations, added up.
  EventKey event;  // Of several, one of the longer ones.
  Id name;         // That event's.

  friend bool operator==(const Mark&, const Mark&) = default;
};

struct Tile {
  int level;
  int64_t index;
  bool is_leaf;
  std::vector<Mark> marks;  // By start.

  int64_t width() const { return int64_t{1} << 2 * level; }
  int64_t start() const { return index * width(); }
};

std::string encode_marks(const Tile& tile);
// Throws DatabaseError if the bytes are damaged.
void decode_marks(std::string_view bytes, Tile& tile);

// Cuts one track into tiles in one pass, holding only the path from the root to the current leaf.
class TileCutter {
 public:
  explicit TileCutter(std::function<void(const Tile&)> emit);

  // In order of start, with times from 0 to latest_time.
  void add(const Mark& event);
  void finish();

 private:
  void split_leaf();
  void close_leaf();

  std::function<void(const Tile&)> emit_;
  std::vector<Tile> path_;
  Mark running_{};  // Of the events in closed tiles, the one that ends last.
};

}  // namespace wg::report
