#pragma once

#include "report/database.h"

namespace wg::report {

// The row that another refers to, in a table that has been loaded into a map.
auto& required_row(auto& table, Id id) {
  const auto row = table.find(id);
  if (row == table.end()) throw DatabaseError("it is damaged: a row refers to one that is missing");
  return row->second;
}

auto* optional_row(auto& table, Id id) {
  const auto row = table.find(id);
  return row == table.end() ? nullptr : &row->second;
}

}  // namespace wg::report
