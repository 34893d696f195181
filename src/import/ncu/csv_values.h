// The values of ncu's CSV, gathered by launch. A spreadsheet may have sorted the rows in any order, and a script may
// have appended several runs, so they wait on the disk until all are read.
#pragma once

#include <functional>
#include <string>

#include "import/sink.h"

namespace wg::import {

class CsvValues {
 public:
  struct Launch {
    int64_t table;  // How many headers came before.
    int64_t pid;
    int64_t id;
    std::string identity;     // What else tells launches apart.
    std::string description;  // That of a launch's first row is kept.

    friend bool operator==(const Launch&, const Launch&) = default;
  };
  struct Value {
    std::string metric;
    double number;  // NaN for a row that has none.
  };

  CsvValues();

  // If a launch already has a row of this name, the value is taken for a later run's.
  void add(const Launch& launch, std::string_view row_name, const Value& value);

  // In the order of the tables, the processes and the ids.
  void for_each(const std::function<void(const Launch&, const std::vector<Value>&)>& visit);

 private:
  report::Database scratch_{"", report::Database::Access::scratch};
  std::optional<Launch> last_launch_;
  Maybe last_row_;
};

}  // namespace wg::import
