#pragma once

#include <string>
#include <unordered_map>

#include "report/database.h"
#include "report/rows.h"

namespace wg::import {

// A file's strings by their numbers. They wait on the disk, and only those that are asked for reach the report.
class StringTable {
 public:
  StringTable() { scratch_.execute("CREATE TABLE string (id INTEGER PRIMARY KEY, text)"); }

  void add(int64_t id, std::string_view text) { scratch_.insert("string", id, text); }
  // Empty if there is none. Valid until the next call.
  const std::string& operator[](report::Maybe id);

 private:
  report::Database scratch_{"", report::Database::Access::scratch};
  std::unordered_map<int64_t, std::string> recent_strings_;
  size_t recent_bytes_ = 0;
};

}  // namespace wg::import
