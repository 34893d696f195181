#include "report/mark_reader.h"

namespace wg::report {

std::optional<Tile> read_tile(const Database& database, std::string_view table, Id track, int level, int64_t index) {
  Statement& row = database.query(
      format("SELECT is_leaf, marks FROM {} WHERE (track, level, position) = (?, ?, ?)", table), track, level, index);
  if (!row.step()) return std::nullopt;
  Tile tile{level, index, row.integer(0) != 0};
  decode_marks(row.text(1), tile);
  return tile;
}

MarkReader::MarkReader(const Database& database, std::string_view table, Id track, Span span)
    : database_(&database), table_(table), track_(track), span_(span) {
  const std::string select_leaves = format(R"(
      SELECT level, position FROM {} WHERE track = ?1 AND level BETWEEN 0 AND {}
      AND position BETWEEN ?2 >> 2 * level AND ?3 >> 2 * level AND is_leaf ORDER BY position << 2 * level DESC)",
                                           table, root_level);
  for (Statement& row =
           database.query(select_leaves, track, std::max<int64_t>(span.from, 0), std::min(span.to, latest_time));
       row.step();) {
    leaves_.emplace_back(row.integer(0), row.integer(1));
  }
}

const Mark* MarkReader::next() {
  while (true) {
    while (place_ < leaf_.marks.size()) {
      const Mark& mark = leaf_.marks[place_++];
      // A leaf begins with the event that was running at its start, which only the first leaf adds.
      const bool is_repeat = mark.start < leaf_.start() && leaf_.start() > span_.from;
      if (!is_repeat && mark.end >= span_.from && mark.start <= span_.to) return &mark;
    }
    if (leaves_.empty()) return nullptr;
    leaf_ = read_tile(*database_, table_, track_, leaves_.back().first, leaves_.back().second).value_or(Tile{});
    leaves_.pop_back();
    place_ = 0;
  }
}

}  // namespace wg::report
