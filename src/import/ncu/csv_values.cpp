#include "import/ncu/csv_values.h"

namespace wg::import {

CsvValues::CsvValues() {
  scratch_.execute(R"(
      CREATE TABLE csv_launch (part, pid, id, identity, description, UNIQUE (part, pid, id, identity));
      CREATE TABLE csv_value (launch INTEGER, name, repeat, metric, number, PRIMARY KEY (launch, name, repeat))
      WITHOUT ROWID)");
}

void CsvValues::add(const Launch& launch, std::string_view row_name, const Value& value) {
  constexpr std::string_view add_launch =
      "INSERT INTO csv_launch VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET id = id RETURNING rowid";
  if (launch != last_launch_) {
    last_launch_ = launch;
    auto& row = scratch_.query(add_launch, launch.table, launch.pid, launch.id, launch.identity, launch.description);
    while (row.step()) last_row_ = row.integer(0);
  }
  const Maybe repeats =
      scratch_.number("SELECT max(repeat) FROM csv_value WHERE launch = ? AND name = ?", last_row_, row_name);
  scratch_.insert("csv_value", last_row_, row_name, repeats.value_or(0) + 1, value.metric, value.number);
}

void CsvValues::for_each(const std::function<void(const Launch&, const std::vector<Value>&)>& visit) {
  report::Statement find = scratch_.prepare("SELECT part, pid, id, description FROM csv_launch WHERE rowid = ?");
  report::Statement row = scratch_.prepare(R"(
      SELECT launch, repeat, metric, number
      FROM (SELECT rowid AS launch, id, min(rowid) OVER (PARTITION BY part, pid) AS process FROM csv_launch)
      CROSS JOIN csv_value USING (launch) ORDER BY process, repeat, id, launch)");
  for (bool has_row = row.step(); has_row;) {
    const std::pair current(row.integer(0), row.integer(1));
    std::vector<Value> values;
    for (; has_row && current == std::pair(row.integer(0), row.integer(1)); has_row = row.step()) {
      if (!row.is_null(3)) values.push_back({row.text(2), row.real(3)});
    }
    for (find.with(current.first); find.step();)
      visit({find.integer(0), find.integer(1), find.integer(2), "", find.text(3)}, values);
  }
}

}  // namespace wg::import
