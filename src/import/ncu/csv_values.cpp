#include "import/ncu/csv_values.h"

namespace wg::import {
namespace {

report::Database& with_csv_tables(report::Database& scratch) {
  scratch.execute(R"(
      CREATE TEMP TABLE csv_launch (part, pid, id, identity, description, UNIQUE (part, pid, id, identity));
      CREATE TEMP TABLE csv_value (launch INTEGER, name, repeat, metric, number, origin, PRIMARY KEY (launch, name, repeat))
      WITHOUT ROWID)");
  return scratch;
}

}  // namespace

CsvValues::CsvValues(report::Database& scratch)
    : scratch_(with_csv_tables(scratch)),
      add_launch_(scratch.prepare(
          "INSERT INTO csv_launch VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET id = id RETURNING rowid")),
      add_value_(scratch.prepare(R"(
          INSERT INTO csv_value
          VALUES (?1, ?2, coalesce((SELECT max(repeat) FROM csv_value WHERE launch = ?1 AND name = ?2), 0) + 1, ?3, ?4, ?5))")) {
}

void CsvValues::add(const Launch& launch, std::string_view row_name, const Value& value) {
  if (launch != last_launch_) {
    last_launch_ = launch;
    add_launch_.with(launch.table, launch.pid, launch.id, launch.identity, launch.description);
    while (add_launch_.step()) last_row_ = add_launch_.integer(0);
  }
  add_value_.run(last_row_, row_name, value.metric, value.number, static_cast<int>(value.origin));
}

void CsvValues::for_each(const std::function<void(const Launch&, const std::vector<Value>&)>& visit) {
  report::Statement find = scratch_.prepare("SELECT part, pid, id, description FROM csv_launch WHERE rowid = ?");
  report::Statement row = scratch_.prepare(R"(
      SELECT launch, repeat, metric, number, origin
      FROM (SELECT rowid AS launch, id, min(rowid) OVER (PARTITION BY part, pid) AS process FROM csv_launch)
      CROSS JOIN csv_value USING (launch) ORDER BY process, repeat, id, launch)");
  for (bool has_row = row.step(); has_row;) {
    const std::pair current(row.integer(0), row.integer(1));
    std::vector<Value> values;
    for (; has_row && current == std::pair(row.integer(0), row.integer(1)); has_row = row.step()) {
      if (!row.is_null(3)) values.push_back({row.text(2), row.real(3), static_cast<Origin>(row.integer(4))});
    }
    for (find.with(current.first); find.step();)
      visit({find.integer(0), find.integer(1), find.integer(2), "", find.text(3)}, values);
  }
}

}  // namespace wg::import
