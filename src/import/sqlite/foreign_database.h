// Another profiler's SQLite file. Any table or column may be absent, and a table may end early where the file is
// damaged.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <unordered_map>

#include "import/sink.h"
#include "import/string_table.h"

namespace wg::import {

class ForeignRow {
 public:
  // Nothing, 0 or empty if the column is absent or NULL.
  Maybe operator[](std::string_view column) const;
  int64_t integer(std::string_view column) const { return (*this)[column].value_or(0); }
  std::string text(std::string_view column) const;

 private:
  friend class ForeignDatabase;
  explicit ForeignRow(const report::Statement& statement);

  const report::Statement& statement_;
  std::vector<std::string> names_;
  std::unordered_map<std::string_view, int> columns_;
};

class ForeignDatabase {
 public:
  // Throws Unreadable. Damage that is met later is noted in `sink`.
  ForeignDatabase(const std::string& path, Sink& sink);

  bool has(std::string_view table) const { return tables_.contains(table); }

  // Returns the number of rows.
  uint64_t for_each(const std::string& table, const std::function<void(const ForeignRow&)>& visit);
  uint64_t count(const std::string& table);

  // Copies the table of strings to where looking one up is quick whatever indexes the file has.
  void load_strings(const std::string& table, std::string_view id_column);
  // Empty if there is none. Valid until the next call.
  const std::string& string(Maybe id) { return strings_[id]; }

 private:
  double expected_rows();

  Sink& sink_;
  uint64_t file_bytes_;
  report::Database database_;
  std::set<std::string, std::less<>> tables_;
  StringTable strings_;
  uint64_t rows_read_ = 0;
  double expected_rows_ = 0;
};

}  // namespace wg::import
