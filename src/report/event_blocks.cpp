#include "report/event_blocks.h"

#include <algorithm>
#include <utility>

#include "report/tile.h"

namespace wg::report {
namespace {

constexpr Id rows_in_block = 1024;

enum BlockColumn { id_column, start_column, correlation_column, name_column, process_column };

uint64_t name_bit(Id name) { return uint64_t{1} << (static_cast<uint64_t>(name) % 64); }

int64_t time_since(int64_t zero, int64_t time) {
  if (time <= zero) return 0;
  return static_cast<int64_t>(std::min<uint64_t>(static_cast<uint64_t>(time) - zero, latest_time));
}

}  // namespace

void EventBlockWriter::add(Id id, Id process, int64_t start, int64_t correlation, Id name) {
  if (rows_++ == 0) block_.first_id = id;
  block_.last_id = id;
  const int64_t aligned = clocks_.aligned(process, start);
  block_.first_start = std::min(block_.first_start, aligned);
  block_.last_start = std::max(block_.last_start, aligned);
  block_.names |= name_bit(name);
  if (correlation != 0) {
    block_.least_correlation = std::min(block_.least_correlation, correlation);
    block_.most_correlation = std::max(block_.most_correlation, correlation);
  }
  if (rows_ == rows_in_block) flush();
}

void EventBlockWriter::flush() {
  if (std::exchange(rows_, 0) == 0) return;
  database_.insert("event_block", static_cast<int>(block_.kind), block_.first_id, block_.last_id, block_.first_start,
                   block_.last_start, block_.least_correlation, block_.most_correlation, block_.names);
  block_ = {block_.kind};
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

Statement& EventBlocks::rows_of(const EventBlock& block) const {
  const EventTable& table = event_tables()[block.kind];
  return database_.query(format("SELECT id, start_ns, {}, {}, process FROM {} WHERE {} AND id BETWEEN ? AND ?",
                                table.correlation, table.name, table.table, table.is_shown),
                         block.first_id, block.last_id);
}

std::map<CallKey, std::vector<EventKey>> EventBlocks::events_of(const std::set<CallKey>& calls) const {
  std::set<int64_t> correlations;
  for (const CallKey& call : calls) correlations.insert(call.correlation);
  std::map<CallKey, std::vector<EventKey>> events;
  for (const EventBlock& block : blocks_) {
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
    const EventBlock& block = blocks_[forward ? step : blocks_.size() - 1 - step];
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
