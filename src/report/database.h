// The little of SQLite that reports need. Failures throw DatabaseError.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/enum_names.h"

struct sqlite3;
struct sqlite3_stmt;
struct sqlite3_value;

namespace wg::report {

using Id = int64_t;

// The file header's application id, "WGLS", and the newest format version.
inline constexpr int application_id = 0x57474C53;
inline constexpr int format_version = 2;

class DatabaseError : public std::runtime_error {
  using runtime_error::runtime_error;
};

// A part of a file cannot be read. The rest may be.
class Damaged : public DatabaseError {
 public:
  explicit Damaged(std::string path) : DatabaseError("it is damaged"), path(std::move(path)) {}

  std::string path;
};

struct Blob {
  std::string_view bytes;
};

// The columns of a row that is being scanned. Each call takes the next one.
class Values {
 public:
  explicit Values(sqlite3_value** first) : next_(first) {}

  int64_t integer();
  std::optional<int64_t> optional_integer();
  std::string_view text();  // It lasts as long as the row.

 private:
  sqlite3_value** next_;
};

class Statement {
 public:
  // Starts again with new parameters. Bound text must live until the last step().
  template <class... Values>
  Statement& with(const Values&... values) {
    reset();
    [[maybe_unused]] int position = 0;
    (bind(++position, values), ...);
    return *this;
  }

  template <class... Values>
  void run(const Values&... values) {
    with(values...).step();
  }

  // Binds one parameter, counted from 1, for a statement that has been started again.
  void set(int position, const auto& value) { bind(position, value); }
  void set(int position, const Statement& row, int column);

  // Moves to the next row, if there is one.
  bool step();

  std::vector<std::string> column_names() const;
  bool is_null(int column) const;
  int64_t integer(int column) const;
  double real(int column) const;
  std::string text(int column) const;
  std::optional<int64_t> optional_integer(int column) const;

 private:
  friend class Database;
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const;
  };

  explicit Statement(sqlite3_stmt* statement) : statement_(statement) {}
  void reset();
  void bind(int position, std::nullopt_t);
  void bind(int position, int64_t value);
  void bind(int position, double value);
  void bind(int position, std::string_view value);
  void bind(int position, Blob value);
  void bind(int position, std::integral auto value) { bind(position, static_cast<int64_t>(value)); }
  // An enumerator without a name is NULL.
  void bind(int position, NamedEnum auto value) {
    name_of(value).empty() ? bind(position, std::nullopt) : bind(position, name_of(value));
  }
  template <class Value>
  void bind(int position, const std::optional<Value>& value) {
    value ? bind(position, *value) : bind(position, std::nullopt);
  }

  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
};

class Database {
 public:
  // A read-only file is treated as untrusted: nothing that it defines is executed.
  // A damaged report, or another program's file, is read as it is on the disk and as far as it goes.
  // A scratch database has no name, spills to the disk, and goes when it is closed.
  enum class Access { read_only, damaged, foreign, create, scratch };

  Database(const std::string& path, Access access);

  void execute(const std::string& statements);
  Statement prepare(std::string_view statement) const;
  // `into` is a table, with or without a list of columns.
  Statement prepare_insert(std::string_view into, size_t values, std::string_view on_conflict, size_t rows = 1) const;
  // Visits a table's rows in order of id, in half the time that a query takes. `columns` and `condition` are SQL.
  void scan(std::string_view columns, std::string_view table, std::string_view condition,
            const std::function<void(Values)>& visit) const;

  // These three prepare a text once. A query's rows last until it is started again, or until execute().
  Statement& query(std::string_view text, const auto&... values) const { return kept(text, 0).with(values...); }
  // The query's first value. Nothing if it has no row, or that value is NULL.
  std::optional<int64_t> number(std::string_view text, const auto&... values) const {
    Statement& row = query(text, values...);
    return row.step() ? row.optional_integer(0) : std::nullopt;
  }
  // Replaces any row with the same key. Returns the new row's id.
  Id insert(std::string_view into, const auto&... values) const {
    kept(into, sizeof...(values)).run(values...);
    return last_id();
  }

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
  };

  Statement& kept(std::string_view text, size_t inserted_values) const;
  Id last_id() const;

  std::unique_ptr<sqlite3, Close> connection_;
  mutable std::map<std::string, Statement, std::less<>> kept_;
};

}  // namespace wg::report
