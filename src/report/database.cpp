#include "report/database.h"

#include <sqlite3.h>

#include <exception>
#include <filesystem>

#include "base/format.h"
#include "base/text.h"
#include "report/page_checks.h"

namespace wg::report {
namespace {

void check(sqlite3* connection, int result) {
  if (result == SQLITE_CORRUPT) throw Damaged(sqlite3_db_filename(connection, "main"));
  if (result != SQLITE_OK) throw DatabaseError(sqlite3_errmsg(connection));
}

struct Scan {
  static constexpr const char* type = "scan";

  const std::function<void(Values)>& visit;
  std::exception_ptr failure;  // It may not pass through SQLite.
};

// The aggregate visit(scan, columns...).
void visit_row(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  auto* scan = static_cast<Scan*>(sqlite3_value_pointer(values[0], Scan::type));
  try {
    if (scan != nullptr) scan->visit(Values(values + 1));
  } catch (...) {
    scan->failure = std::current_exception();
    sqlite3_result_error_code(context, SQLITE_ABORT);
  }
}

// SQLite's name for it differs between systems.
const char* without_locks() { return sqlite3_vfs_find("unix-none") != nullptr ? "unix-none" : "win32-longpath-none"; }

// An immutable file needs no journal and no shared memory beside it, whatever mode it was written in. Nor is its
// header read again for each statement.
std::string immutable_uri(std::string_view path) {
  std::string uri = "file:";
  for (const char letter : path) uri += format("%{:02x}", static_cast<unsigned char>(letter));
  return uri + "?immutable=1";
}

}  // namespace

int64_t Values::integer() { return sqlite3_value_int64(*next_++); }

std::optional<int64_t> Values::optional_integer() {
  const bool is_null = sqlite3_value_type(*next_) == SQLITE_NULL;
  const int64_t value = integer();
  return is_null ? std::nullopt : std::optional(value);
}

std::string_view Values::text() {
  const auto* start = static_cast<const char*>(sqlite3_value_blob(*next_));
  return {start, static_cast<size_t>(sqlite3_value_bytes(*next_++))};
}

void Statement::Finalize::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

bool Statement::step() {
  const int result = sqlite3_step(statement_.get());
  if (result != SQLITE_ROW && result != SQLITE_DONE) check(sqlite3_db_handle(statement_.get()), result);
  return result == SQLITE_ROW;
}

void Statement::set(int position, const Statement& row, int column) {
  sqlite3_bind_value(statement_.get(), position, sqlite3_column_value(row.statement_.get(), column));
}

std::vector<std::string> Statement::column_names() const {
  std::vector<std::string> names(sqlite3_column_count(statement_.get()));
  for (int column = 0; std::string & name : names) name = sqlite3_column_name(statement_.get(), column++);
  return names;
}

bool Statement::is_null(int column) const { return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL; }
int64_t Statement::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }
double Statement::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string Statement::text(int column) const {
  const auto* start = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  return start == nullptr ? std::string() : std::string(start, sqlite3_column_bytes(statement_.get(), column));
}

std::optional<int64_t> Statement::optional_integer(int column) const {
  if (is_null(column)) return std::nullopt;
  return integer(column);
}

void Statement::reset() { sqlite3_reset(statement_.get()); }
void Statement::bind(int position, std::nullopt_t) { sqlite3_bind_null(statement_.get(), position); }
void Statement::bind(int position, int64_t value) { sqlite3_bind_int64(statement_.get(), position, value); }
void Statement::bind(int position, double value) { sqlite3_bind_double(statement_.get(), position, value); }

void Statement::bind(int position, std::string_view value) {
  sqlite3_bind_text64(statement_.get(), position, value.empty() ? "" : value.data(), value.size(), SQLITE_STATIC,
                      SQLITE_UTF8);
}

void Statement::bind(int position, Blob value) {
  sqlite3_bind_blob64(statement_.get(), position, value.bytes.data(), value.bytes.size(), SQLITE_STATIC);
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

Database::Database(const std::string& path, Access access) {
  const bool is_new = access == Access::create || access == Access::scratch;
  const int flags = is_new ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
  // SQLite gives some relative names a meaning of their own, such as ":memory:" and "file:".
  std::string name = access == Access::scratch ? "" : std::filesystem::absolute(path).string();
  if (!is_new) name = immutable_uri(name);
  sqlite3* connection = nullptr;
  // A report is written by one process under a private name and never changed, so it needs no locks, which many
  // clusters' file systems lack.
  const int result =
      sqlite3_open_v2(name.c_str(), &connection, flags | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, without_locks());
  connection_.reset(connection);
  check(connection, result);
  for (const int feature :
       {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_TRUSTED_SCHEMA}) {
    sqlite3_db_config(connection, feature, 0, nullptr);
  }
  // Despite its name, this is what lets SQLite read a file that is shorter than its header says.
  if (access == Access::foreign || access == Access::damaged)
    sqlite3_db_config(connection, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);
  if (access == Access::scratch) execute("PRAGMA journal_mode = OFF; PRAGMA cache_size = -2048; BEGIN");
  if (access == Access::create) write_page_checks(connection);
  if (access == Access::read_only || access == Access::damaged) verify_page_checks(connection);
  check(connection, sqlite3_create_function(connection, "visit", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, nullptr, nullptr,
                                            &visit_row, [](sqlite3_context*) {}));
}

void Database::execute(const std::string& statements) {
  // An unfinished query would keep tables from being dropped.
  for (auto& [text, statement] : kept_) statement.reset();
  check(connection_.get(), sqlite3_exec(connection_.get(), statements.c_str(), nullptr, nullptr, nullptr));
}

Statement Database::prepare(std::string_view statement) const {
  sqlite3_stmt* prepared = nullptr;
  check(connection_.get(), sqlite3_prepare_v2(connection_.get(), statement.data(), static_cast<int>(statement.size()),
                                              &prepared, nullptr));
  return Statement(prepared);
}

Statement Database::prepare_insert(std::string_view into, size_t values, std::string_view on_conflict,
                                   size_t rows) const {
  const auto list_of = [](size_t count, const std::string& item) {
    return base::joined(std::vector(count, item), ", ");
  };
  return prepare(
      format("INSERT OR {} INTO {} VALUES {}", on_conflict, into, list_of(rows, "(" + list_of(values, "?") + ")")));
}

void Database::scan(std::string_view columns, std::string_view table, std::string_view condition,
                    const std::function<void(Values)>& visit) const {
  const Statement all = prepare(format("SELECT visit(?, {}) FROM {} NOT INDEXED WHERE {}", columns, table, condition));
  Scan scan{visit};
  sqlite3_bind_pointer(all.statement_.get(), 1, &scan, Scan::type, nullptr);
  const int result = sqlite3_step(all.statement_.get());
  if (scan.failure) std::rethrow_exception(scan.failure);
  if (result != SQLITE_ROW) check(connection_.get(), result);
}

Statement& Database::kept(std::string_view text, size_t inserted_values) const {
  if (const auto known = kept_.find(text); known != kept_.end()) return known->second;
  return kept_.emplace(text, inserted_values == 0 ? prepare(text) : prepare_insert(text, inserted_values, "REPLACE"))
      .first->second;
}

Id Database::last_id() const { return sqlite3_last_insert_rowid(connection_.get()); }

}  // namespace wg::report
