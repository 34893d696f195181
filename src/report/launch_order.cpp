#include "report/launch_order.h"

#include "report/internal.h"

namespace wg::report {

LaunchOrder::LaunchOrder(Writer& writer) : writer_(writer), table_(Internal::database(writer)) {}

std::deque<LaunchRow>::iterator LaunchOrder::place_of(const Key& key) {
  if (waiting_.empty() || key_of(waiting_.back()) < key) return waiting_.end();
  return std::ranges::lower_bound(waiting_, key, {}, key_of);
}

void LaunchOrder::add(const LaunchRow& launch) {
  const auto place = place_of(key_of(launch));
  if (place != waiting_.end() && key_of(*place) == key_of(launch)) {
    *place = launch;
  } else {
    waiting_.insert(place, launch);
  }
  if (waiting_.size() > window) write_first();
}

// It is the id that the original will probably get, which usually saves changing every repeat afterwards.
Id LaunchOrder::reference_to(Id process, record::LaunchKey original) {
  const Key key{process, original.correlation, original.node};
  const auto [entry, is_new] = references_.try_emplace(key);
  if (!is_new) return entry->second;
  const Id likely = written_ + 1 + (place_of(key) - waiting_.begin());
  return entry->second = references_in_use_.insert(likely).second ? likely : -std::ssize(references_);
}

void LaunchOrder::link_repeats() {
  Database& database = Internal::database(writer_);
  database.execute("CREATE TEMP TABLE original (reference INTEGER PRIMARY KEY, launch)");
  for (const auto& [key, reference] : references_) {
    const auto& [process, correlation, node] = key;
    const Maybe id = database.number("SELECT id FROM launch WHERE process = ? AND correlation = ? AND node = ?",
                                     process, correlation, node);
    if (id != reference) database.insert("original", reference, id);
  }
  if (!database.number("SELECT 1 FROM original")) return;
  database.execute(R"(
      UPDATE launch SET same_metrics_as = (SELECT original.launch FROM original WHERE reference = same_metrics_as)
      WHERE same_metrics_as IN (SELECT reference FROM original))");
}

void LaunchOrder::write_first() {
  const LaunchRow& first = waiting_.front();
  has_several_processes_ |= last_written_ && std::get<Id>(*last_written_) != first.process;
  is_in_order_ &= last_written_ < key_of(first);
  last_written_ = key_of(first);
  table_.add(first);
  ++written_;
  waiting_.pop_front();
}

void LaunchOrder::flush() {
  while (!waiting_.empty()) write_first();
  table_.flush();
}

// A process's launches keep the order in which it made them, even where streams ran them in another. Processes are
// merged by the latest start that each has reached.
void LaunchOrder::finish() {
  flush();
  const std::string by_time =
      "max(start_ns) OVER (PARTITION BY process ORDER BY correlation, node ROWS UNBOUNDED PRECEDING), ";
  if (has_several_processes_ || !is_in_order_) {
    writer_.renumber_launches(
        (has_several_processes_ ? by_time : "") + "process, correlation, node",
        is_in_order_ ? "1" : "id IN (SELECT max(id) FROM launch GROUP BY process, correlation, node)");
  }
  Internal::database(writer_).execute("CREATE INDEX launch_by_call ON launch (process, correlation, node)");
  link_repeats();
}

}  // namespace wg::report
