#pragma once

#include <vector>

#include "report/tile.h"

namespace wg::report {

// A stretch of the timeline, with both its ends.
struct Span {
  int64_t from = 0;
  int64_t to = latest_time;

  int64_t length() const { return to - from; }
  // How much of an event lies within it.
  int64_t share_of(const Mark& mark) const {
    return std::clamp<int64_t>(std::min(mark.end, to) - std::max(mark.start, from), 0, mark.busy);
  }
};

// Nothing if the table has no such tile.
std::optional<Tile> read_tile(const Database& database, std::string_view table, Id track, int level, int64_t index);

// The events of one track that touch a span, in order. It holds one leaf at a time.
class MarkReader {
 public:
  MarkReader(const Database& database, std::string_view table, Id track, Span span);

  // Null after the last. It lasts until the next call.
  const Mark* next();

 private:
  const Database* database_;
  std::string_view table_;
  Id track_;
  Span span_;
  std::vector<std::pair<int, int64_t>> leaves_;  // The latest first.
  Tile leaf_{};
  size_t place_ = 0;
};

}  // namespace wg::report
