#include "report/writer.h"

#include <utility>

#include "base/format.h"
#include "base/inlined_calls.h"
#include "base/text.h"
#include "record/kernel_name.h"
#include "report/event_summaries.h"
#include "report/inlined_calls.h"
#include "report/internal.h"
#include "report/zoom_levels.h"

namespace wg::report {
namespace {

constexpr const char* schema =
#include "schema.inc"
    ;
constexpr const char* summaries =
#include "summaries.inc"
    ;

}  // namespace

Writer::Writer(const std::string& path) : database_(path, Database::Access::create) {
  // No journal: a report that is not finished is thrown away.
  database_.execute(format(R"(
      PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA temp.journal_mode = OFF; PRAGMA synchronous = OFF;
      PRAGMA cache_size = -2048; PRAGMA temp.cache_size = -2048; PRAGMA threads = 2; PRAGMA application_id = {}; BEGIN)",
                           application_id));
  // Without its layout the schema fits the first page, so that a file which is cut short after that can still be read.
  database_.execute(base::replaced(base::replaced(schema, "\n  ", ""), "\n)", ")"));
}

Id Writer::string_id(std::string_view text) {
  const auto known = database_.number("SELECT id FROM string WHERE text = ?", text);
  return known ? *known : database_.insert("string (text)", text);
}

Id Writer::kernel_id(std::string_view mangled) {
  if (const auto known = kernels_.find(mangled); known != kernels_.end()) return known->second;
  const record::KernelName name = record::demangle_kernel(mangled);
  return kernels_[std::string(mangled)] =
             database_.insert("kernel (name, signature, mangled)", name.bare, name.signature, mangled);
}

Id Writer::metric_id(std::string_view name, Origin origin) {
  ByName<Id>& ids = metrics_.at(static_cast<size_t>(origin));
  if (const auto known = ids.find(name); known != ids.end()) return known->second;
  return ids[std::string(name)] = database_.insert("metric (name, origin)", name, name_of(origin));
}

Id Writer::device_id(const Device& device) {
  Id& id = devices_[{device.ordinal, device.name, device.chip, device.attributes}];
  if (id != 0) return id;
  id = database_.insert("device (run, ordinal, name, chip)", first_run, device.ordinal, stored(device.name),
                        stored(device.chip));
  for (const auto& [name, value] : device.attributes) database_.insert("device_attribute", id, name, value);
  return id;
}

Id Writer::instruction_id(std::string_view function, uint64_t position, std::string_view language,
                          const Disassembly& code) {
  const Id function_id = string_id(function);
  const auto file = code.file.empty() ? std::nullopt : std::optional(file_id(code.file));
  Id& id = instructions_[{function_id, position, code.instruction, file, code.line}];
  if (id != 0) return id;
  constexpr std::string_view into = "instruction (function, position, language, text, file, line)";
  id = database_.insert(into, function_id, position, language, keeps_code_ ? stored(code.instruction) : std::nullopt,
                        file, if_known(code.line));
  base::for_each_inlined_call(code.calls, [&](std::string_view path, uint32_t line) {
    database_.insert(into, function_id, position, inlined_call_language, std::nullopt, file_id(std::string(path)),
                     line);
  });
  return id;
}

Id Writer::add_source(std::string_view path, std::optional<std::string_view> content) {
  return database_.insert("source_file (path, content)", path, content);
}

Id Writer::file_id(const std::string& path) {
  Id& id = files_[path];
  return id != 0 ? id : id = add_source(path, std::nullopt);
}

void Writer::store_source(const std::string& path, std::string_view content) {
  database_.query("UPDATE source_file SET content = ? WHERE id = ?", content, file_id(path)).step();
}

void Writer::add_setting(std::string_view name, std::string_view value, Id run) {
  database_.insert("setting", run, name, value);
}

void Writer::add_tally(Id process, std::string_view name, uint64_t value) {
  database_.insert("tally", process, name, value);
}

void Writer::add_evidence(std::string_view topic, const ByName<std::string>& facts, Maybe process, Maybe time) {
  const Id id = database_.insert("evidence (run, process, time_ns, topic)", first_run, process, time, topic);
  for (const auto& [name, value] : facts) {
    database_.insert("evidence_fact", id, name, value);
    // A file with a line is source, and is stored even if no counts name it.
    constexpr std::string_view file = "file";
    if (name.ends_with(file) && !value.empty() && facts.contains(name.substr(0, name.size() - file.size()) + "line"))
      file_id(value);
  }
}

void Writer::set_metric(Id launch, Id metric, double value) {
  database_.insert("launch_metric", launch, metric, value);
}

void Writer::add_count(Id launch, Id instruction, Id metric, double value) {
  constexpr std::string_view add =
      "INSERT INTO instruction_metric VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET value = value + excluded.value";
  database_.query(add, launch, instruction, metric, value).step();
}

void Writer::add_packed_counts(Id launch, Maybe base, int64_t metrics, std::string_view counts) {
  database_.insert("packed_counts", launch, base, metrics, Blob{counts});
}

void Writer::sum_counts() {
  Statement sum = database_.prepare("SELECT launch, metric, total(value) FROM instruction_metric GROUP BY 1, 2");
  while (sum.step()) set_metric(sum.integer(0), sum.integer(1), sum.real(2));
}

void Writer::renumber_launches(std::string_view order, std::string_view kept) {
  database_.execute(format(R"(
      CREATE TEMP TABLE unordered AS SELECT * FROM launch WHERE {2}; DELETE FROM launch;
      INSERT INTO launch ({0}) SELECT {0} FROM unordered ORDER BY {1}; DROP TABLE unordered)",
                           LaunchRow::columns, order, kept));
}

// Correlation ids count a process's calls, so they keep the order of launches that streams ran in another.
void Writer::order_launches(bool are_of_one_process) {
  renumber_launches(are_of_one_process ? "correlation, start_ns, id" : "start_ns, id", "1");
}

std::optional<Id> Writer::launch_of_call(Maybe correlation) {
  if (!std::exchange(has_correlation_index_, true))
    database_.execute("CREATE INDEX launch_by_correlation ON launch (correlation)");
  return database_.number("SELECT min(id) FROM launch WHERE correlation = ?", correlation);
}

void Writer::shift_times(int64_t nanoseconds) {
  if (nanoseconds <= 0) return;
  for (const char* table : {"launch", "api_call", "transfer", "nvtx_range"}) {
    database_.execute(
        format("UPDATE {0} SET start_ns = start_ns + {1}, end_ns = end_ns + {1} WHERE end_ns != 0 AND end_ns <= {2}",
               table, nanoseconds, INT64_MAX - nanoseconds));
  }
}

void Writer::append(const Report& report) { copy_report(Internal::database(report), *this); }

void Writer::finish() {
  summarise_launches_and_calls(database_);
  database_.execute(summaries);
  store_zoom_levels(database_);
  // A release that reads only format 1 would take a launch with packed counts for one without any.
  const bool is_packed = database_.prepare("SELECT 1 FROM packed_counts").step();
  database_.execute(format("PRAGMA user_version = {}; COMMIT", is_packed ? format_version : 1));
}

}  // namespace wg::report
