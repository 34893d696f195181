#include "report/event_blocks.h"

#include <algorithm>

#include "report/tile.h"

namespace wg::report {
namespace {

constexpr Id rows_in_block = 1024;

enum BlockColumn { id_column, start_column, correlation_column, name_column, process_column };

std::string select_block_rows(const EventTable& table) {
  return format("SELECT id, start_ns, {}, {}, process FROM {} WHERE {}", table.correlation, table.name, table.table,
                table.is_shown);
}

uint64_t name_bit(Id name) { return uint64_t{1} << (static_cast<uint64_t>(name) % 64); }

int64_t time_since(int64_t zero, int64_t time) {
  if (time <= zero) return 0;
  return static_cast<int64_t>(std::min<uint64_t>(static_cast<uint64_t>(time) - zero, latest_time));
}

}  // namespace

void write_event_blocks(const Database& database) {
  const Clocks clocks(database);
  for (const EventTable& table : event_tables()) {
    Statement row = database.prepare(select_block_rows(table) + " ORDER BY id");
    for (bool has_row = row.step(); has_row;) {
      EventBlocks::Block block{table.kind, row.integer(id_column), 0, INT64_MAX, INT64_MIN, INT64_MAX, INT64_MIN, 0};
      for (Id rows = 0; has_row && rows < rows_in_block; ++rows, has_row = row.step()) {
        const int64_t start = clocks.aligned(row.integer(process_column), row.integer(start_column));
        block.last_id = row.integer(id_column);
        block.first_start = std::min(block.first_start, start);
        block.last_start = std::max(block.last_start, start);
        block.names |= name_bit(row.integer(name_column));
        if (const int64_t correlation = row.integer(correlation_column)) {
          block.least_correlation = std::min(block.least_correlation, correlation);
          block.most_correlation = std::max(block.most_correlation, correlation);
        }
      }
      database.insert("event_block", static_cast<int>(block.kind), block.first_id, block.last_id, block.first_start,
                      block.last_start, block.least_correlation, block.most_correlation, block.names);
    }
  }
}

int64_t EventBlocks::time_of(Id process, int64_t time) const {
  return time_since(zero_, clocks_.aligned(process, time));
}

EventBlocks::EventBlocks(const Database& database) : database_(database), clocks_(database) {
  Statement row = database.prepare("SELECT * FROM event_block WHERE kind BETWEEN 0 AND 4 ORDER BY first_start_ns");
  while (row.step()) {
    if (blocks_.empty()) zero_ = row.integer(3);
    blocks_.push_back({static_cast<EventKind>(row.integer(0)), row.integer(1), row.integer(2),
                       time_since(zero_, row.integer(3)), time_since(zero_, row.integer(4)), row.integer(5),
                       row.integer(6), static_cast<uint64_t>(row.integer(7))});
  }
}

Statement& EventBlocks::rows_of(const Block& block) const {
  return database_.query(select_block_rows(event_tables()[block.kind]) + " AND id BETWEEN ? AND ?", block.first_id,
                         block.last_id);
}

std::map<CallKey, std::vector<EventKey>> EventBlocks::events_of(const std::set<CallKey>& calls) const {
  std::set<int64_t> correlations;
  for (const CallKey& call : calls) correlations.insert(call.correlation);
  std::map<CallKey, std::vector<EventKey>> events;
  for (const Block& block : blocks_) {
    const auto wanted = correlations.lower_bound(block.least_correlation);
    if (wanted == correlations.end() || *wanted > block.most_correlation) continue;
    for (Statement& row = rows_of(block); row.step();) {
      const CallKey call{row.integer(process_column), row.integer(correlation_column)};
      if (calls.contains(call)) events[call].push_back({block.kind, row.integer(id_column)});
    }
  }
  return events;
}

std::optional<Moment> EventBlocks::nearest(const Moment& from, bool forward, const EventNames& names) const {
  std::map<EventKind, uint64_t> bits;
  for (const auto& [kind, ids] : names) {
    for (const Id name : ids) bits[kind] |= name_bit(name);
  }
  const auto precedes = [forward](const auto& left, const auto& right) {
    return forward ? left < right : right < left;
  };
  std::optional<Moment> best;
  for (size_t step = 0; step < blocks_.size(); ++step) {
    const Block& block = blocks_[forward ? step : blocks_.size() - 1 - step];
    const int64_t near_end = forward ? block.first_start : block.last_start;
    const int64_t far_end = forward ? block.last_start : block.first_start;
    if ((block.names & bits[block.kind]) == 0 || precedes(far_end, from.start)) continue;
    if (best && precedes(best->start, near_end)) continue;
    for (Statement& row = rows_of(block); row.step();) {
      if (!names.at(block.kind).contains(row.integer(name_column))) continue;
      const Moment moment{time_of(row.integer(process_column), row.integer(start_column)),
                          {block.kind, row.integer(id_column)}};
      if (precedes(from, moment) && (!best || precedes(moment, *best))) best = moment;
    }
  }
  return best;
}

}  // namespace wg::report
