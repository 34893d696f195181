#include "import/sqlite/foreign_database.h"

#include <filesystem>
#include <fstream>

#include "base/format.h"
#include "base/text.h"
#include "import/import.h"

namespace wg::import {
namespace {

// A table with more rows than the file has room for has pages that lead back to each other.
constexpr uint64_t least_bytes_of_a_row = 4;
constexpr uint64_t rows_between_progress = 4096;

// What the file's header says that it should hold.
uint64_t size_in_header(const std::string& path) {
  std::array<unsigned char, 32> header{};
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(header.data()), header.size());
  const uint64_t page_bytes = header[16] << 8 | header[17] << 16;
  return page_bytes * (uint64_t{header[28]} << 24 | header[29] << 16 | header[30] << 8 | header[31]);
}

}  // namespace

ForeignRow::ForeignRow(const report::Statement& statement) : statement_(statement), names_(statement.column_names()) {
  for (size_t index = 0; index < names_.size(); ++index) columns_.emplace(names_[index], index);
}

Maybe ForeignRow::operator[](std::string_view column) const {
  const auto found = columns_.find(column);
  return found == columns_.end() ? std::nullopt : statement_.optional_integer(found->second);
}

std::string ForeignRow::text(std::string_view column) const {
  const auto found = columns_.find(column);
  return found == columns_.end() ? std::string() : statement_.text(found->second);
}

ForeignDatabase::ForeignDatabase(const std::string& path, Sink& sink) try
    : sink_(sink), file_bytes_(std::filesystem::file_size(path)), database_(path, report::Database::Access::foreign) {
  // A virtual table has no pages of its own.
  auto row = database_.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0");
  while (row.step()) tables_.insert(row.text(0));
  if (const uint64_t whole = size_in_header(path); file_bytes_ < whole) {
    sink.note_damage(format("it is cut short, at {} of {} bytes", file_bytes_, whole));
  }
} catch (const report::DatabaseError& error) {
  const bool is_cut = std::filesystem::file_size(path) < size_in_header(path);
  throw Unreadable(
      format("it is {}, and its list of tables is lost ({})", is_cut ? "cut short" : "damaged", error.what()));
}

// Those of the tables that may be long, as far as their last row numbers tell.
double ForeignDatabase::expected_rows() {
  if (expected_rows_ > 0) return std::max(expected_rows_, static_cast<double>(rows_read_ + 1));
  expected_rows_ = 1;
  for (const std::string& table : tables_) {
    const bool is_read = table.starts_with("CU") || table.starts_with("NVTX_") || table.starts_with("String");
    if (!is_read || table.ends_with("SYNCHRONIZATION") || base::contains(table, "\"")) continue;
    try {
      expected_rows_ +=
          std::abs(static_cast<double>(database_.number(format("SELECT max(rowid) FROM \"{}\"", table)).value_or(0)));
    } catch (
        const report::DatabaseError&) {  // NOLINT(bugprone-empty-catch): reading that table will tell of the damage.
    }
  }
  return expected_rows();
}

uint64_t ForeignDatabase::for_each(const std::string& table, const std::function<void(const ForeignRow&)>& visit) {
  if (!has(table)) return 0;
  // A failure in `visit` is the report's, such as a full disk, and no damage to this file.
  const auto attempt = [&](const auto& action) {
    try {
      return action();
    } catch (const report::DatabaseError& error) {
      sink_.note_damage(format("table {}: {}", table, error.what()));
      return false;
    }
  };
  std::optional<report::Statement> query;
  if (!attempt([&] { return query.emplace(database_.prepare("SELECT * FROM " + table)).step(); }) || !query) return 0;
  const ForeignRow row(*query);
  uint64_t rows = 0;
  do {
    if (++rows > file_bytes_ / least_bytes_of_a_row)
      throw Unreadable(format("it is damaged: table {} never ends", table));
    if (++rows_read_ % rows_between_progress == 0) sink_.on_progress(static_cast<double>(rows_read_) / expected_rows());
    visit(row);
  } while (attempt([&] { return query->step(); }));
  return rows;
}

uint64_t ForeignDatabase::count(const std::string& table) {
  return for_each(table, [](const ForeignRow&) {});
}

void ForeignDatabase::load_strings(const std::string& table, std::string_view id_column) {
  for_each(table, [&](const ForeignRow& row) { strings_.add(row.integer(id_column), row.text("value")); });
}

}  // namespace wg::import
