#pragma once

#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "report/batch_insert.h"
#include "report/writer.h"

namespace wg::report {

// Numbers recorded launches in the order of their calls. They arrive nearly so, and a window in memory usually saves
// sorting the table.
class LaunchOrder {
 public:
  static constexpr size_t window = 1024;

  explicit LaunchOrder(Writer& writer);

  // It replaces a launch of the same call and graph node.
  void add(const LaunchRow& launch);
  // What a launch that repeats this one's metrics has as `same_metrics_as`, until finish() makes that the id.
  Id reference_to(Id process, record::LaunchKey original);
  // Puts those that wait into the table.
  void flush();
  // Only after this are the ids final.
  void finish();

 private:
  using Key = std::tuple<Id, Maybe, Maybe>;  // Process, correlation and node.

  static Key key_of(const LaunchRow& launch) { return {launch.process, launch.correlation, launch.node}; }
  std::deque<LaunchRow>::iterator place_of(const Key& key);
  void write_first();
  void link_repeats();

  Writer& writer_;
  BatchInsert<LaunchRow> table_;
  std::deque<LaunchRow> waiting_;  // In order.
  Id written_ = 0;
  std::map<Key, Id> references_;
  std::set<Id> references_in_use_;
  std::optional<Key> last_written_;
  bool has_several_processes_ = false;
  bool is_in_order_ = true;
};

}  // namespace wg::report
