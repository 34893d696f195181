// Tables are copied whatever their columns are: the schema's REFERENCES say which values are ids to renumber.
#include "report/merge.h"

#include <algorithm>
#include <unordered_map>

#include "report/rows.h"

namespace wg::report {
namespace {

// All but the summaries, and the tables whose rows reports share.
constexpr const char* copied_tables[] = {"run",
                                         "setting",
                                         "process",
                                         "device",
                                         "device_attribute",
                                         "launch",
                                         "launch_metric",
                                         "instruction",
                                         "instruction_metric",
                                         "api_call",
                                         "transfer",
                                         "allocation",
                                         "nvtx_range",
                                         "unified_memory",
                                         "evidence",
                                         "evidence_fact",
                                         "tally"};

class ReportCopier {
 public:
  ReportCopier(const Report& report, Builder& builder)
      : from_(report.database()), builder_(builder), to_(builder.database()) {}

  void copy() {
    share("string", "text", [&](const Statement& row) { return builder_.string_id(row.text(1)); });
    share("kernel", "mangled", [&](const Statement& row) { return builder_.kernel_id(row.text(1)); });
    share("metric", "name, origin", [&](const Statement& row) { return metric_id(row.text(1), row.text(2)); });
    share("source_file", "path, content", [&](const Statement& row) { return source_id(row); });
    for (const char* table : {"run", "process", "device", "launch", "instruction", "evidence"}) {
      Statement last = to_.prepare(format("SELECT max(id) FROM {}", table));
      offsets_[table] = last.step() ? last.integer(0) : 0;
    }
    for (const char* table : copied_tables) copy_rows(table);
  }

 private:
  using Renumber = std::function<std::optional<Id>(Id)>;

  void share(const std::string& table, std::string_view columns, const std::function<Id(const Statement&)>& new_id) {
    auto& ids = shared_ids_[table];
    for (Statement row = from_.prepare(format("SELECT id, {} FROM {}", columns, table)); row.step();) {
      ids[row.integer(0)] = new_id(row);
    }
  }

  Id metric_id(const std::string& name, const std::string& origin) {
    const auto* known = std::ranges::find(origin_names, origin);
    if (known == origin_names.end()) throw DatabaseError("it is damaged: a metric has no origin");
    return builder_.metric_id(name, static_cast<Origin>(known - origin_names.begin()));
  }

  Id source_id(const Statement& file) {
    for (const char* query : {"SELECT id FROM source_file WHERE path = ? AND content IS ?",
                              "INSERT INTO source_file (path, content) VALUES (?, ?)"}) {
      Statement statement = to_.prepare(query);
      statement.set(1, file, 1);
      statement.set(2, file, 2);
      if (statement.step()) return statement.integer(0);
    }
    return to_.last_id();
  }

  Renumber renumbering_for(const std::string& table) {
    if (shared_ids_.contains(table)) return [&ids = shared_ids_[table]](Id id) { return required_row(ids, id); };
    // Rows that nothing refers to take the next free id.
    if (!offsets_.contains(table)) return [](Id) { return std::nullopt; };
    return [offset = offsets_[table]](Id id) {
      if (id < 1 || id > INT64_MAX - offset) throw DatabaseError("it is damaged: an id is out of range");
      return id + offset;
    };
  }

  void copy_rows(const std::string& table) {
    const std::vector<std::string> columns = to_.prepare("SELECT * FROM " + table).column_names();
    ByName<Renumber> by_name{{"id", renumbering_for(table)}};
    for (Statement key = to_.prepare(format("PRAGMA foreign_key_list({})", table)); key.step();) {
      by_name[key.text(3)] = renumbering_for(key.text(2));
    }
    std::vector<Renumber> renumberings;
    std::string names;
    std::string marks;
    for (const std::string& column : columns) {
      renumberings.push_back(by_name[column]);
      names += (names.empty() ? "" : ", ") + column;
      marks += marks.empty() ? "?" : ", ?";
    }
    Statement insert = to_.prepare(format("INSERT INTO {} VALUES ({})", table, marks));
    for (Statement row = from_.prepare(format("SELECT {} FROM {}", names, table)); row.step(); insert.step()) {
      insert.with();
      for (int column = 0; const Renumber& renumber : renumberings) {
        if (renumber && !row.is_null(column)) {
          insert.set(column + 1, renumber(row.integer(column)));
        } else {
          insert.set(column + 1, row, column);
        }
        ++column;
      }
    }
  }

  const Database& from_;
  Builder& builder_;
  Database& to_;
  ByName<std::unordered_map<Id, Id>> shared_ids_;
  ByName<Id> offsets_;
};

}  // namespace

void Merger::add(const Report& report) { ReportCopier(report, builder_).copy(); }

void Merger::finish() {
  builder_.database().execute(R"(
      INSERT INTO run_summary SELECT run, kernel, count(*), total(duration_ns)
      FROM launch JOIN process ON process.id = process WHERE (SELECT count(*) FROM run) > 1 GROUP BY run, kernel)");
  builder_.finish();
}

std::vector<RunShare> run_shares(const Report& report) {
  std::vector<RunShare> shares;
  for (auto row = report.database().prepare("SELECT run, kernel, launches, total_ns FROM run_summary"); row.step();) {
    shares.push_back({&required_row(report.runs(), row.integer(0)), &required_row(report.kernels(), row.integer(1)),
                      static_cast<uint64_t>(row.integer(2)), row.real(3)});
  }
  return shares;
}

}  // namespace wg::report
