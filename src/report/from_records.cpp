#include "report/from_records.h"

#include <list>

#include "report/internal.h"
#include "report/record_file.h"

namespace wg::report {
namespace {

// Records come in any order, so what must be matched or sorted waits in temporary tables, which spill to disk.
constexpr const char* create_waiting_tables = R"(
    CREATE TEMP TABLE range_start (id, thread, start_ns, name, domain);
    CREATE TEMP TABLE range_end (id INTEGER PRIMARY KEY, end_ns))";

// A measured launch that gave no duration would count as taking none. Others of its kernel and shape give an estimate.
void estimate_missing_times(Database& database) {
  if (!database.prepare("SELECT 1 FROM evidence WHERE topic = ?").with(evidence::LaunchUntimed::topic).step()) return;
  database.execute(R"(
      CREATE TEMP TABLE usual_time AS
      SELECT kernel, grid_x, grid_y, grid_z, block_x, block_y, block_z, CAST(round(avg(duration_ns)) AS INTEGER) AS ns
      FROM launch WHERE duration_ns IS NOT NULL GROUP BY 1, 2, 3, 4, 5, 6, 7;
      UPDATE launch SET duration_ns = usual.ns, timing = 'estimated' FROM usual_time AS usual
      WHERE timing = 'replayed' AND duration_ns IS NULL
      AND (launch.kernel, launch.grid_x, launch.grid_y, launch.grid_z, launch.block_x, launch.block_y, launch.block_z) =
          (usual.kernel, usual.grid_x, usual.grid_y, usual.grid_z, usual.block_x, usual.block_y, usual.block_z);
      DROP TABLE usual_time)");
}

// The runtime does its work through the driver. Such a driver call lies within the latest runtime call of its thread.
void mark_nested_calls(Database& database) {
  if (!database.prepare("SELECT 1 FROM api_call WHERE api = 'driver'").step()) return;
  database.execute(R"(
      -- Without the types of api_call's columns, SQLite would not use the key, and scan the table for each driver call.
      CREATE TEMP TABLE runtime_call (process INTEGER, thread INTEGER, start_ns INTEGER, end_ns INTEGER,
                                      PRIMARY KEY (process, thread, start_ns, end_ns)) WITHOUT ROWID;
      REPLACE INTO runtime_call SELECT process, thread, start_ns, end_ns FROM api_call WHERE api = 'runtime';
      UPDATE api_call AS inner_call SET nested = 1 WHERE api = 'driver' AND end_ns <= (
        SELECT end_ns FROM runtime_call
        WHERE process = inner_call.process AND thread = inner_call.thread AND start_ns <= inner_call.start_ns
        ORDER BY start_ns DESC, end_ns DESC LIMIT 1);
      DROP TABLE runtime_call)");
}

}  // namespace

void build_from_records(const std::string& folder, const std::string& report_path, const SiteResolver& resolve_site) {
  Writer writer(report_path);
  Database& database = Internal::database(writer);
  database.execute(create_waiting_tables);
  RunRow run;
  LaunchOrder launches(writer);
  StacksOfCalls stacks;

  std::list<RecordFile> files;  // Those that have more than events.
  for (const std::string& path : record::files_in(folder)) {
    const Id process = database.number("SELECT max(id) FROM process").value_or(0) + 1;
    RecordFile& file = files.emplace_back(path, process);
    read_events(file, run, launches, stacks, writer);
    if (file.frames_with_metrics == 0 && file.sources.empty() && file.stacks.empty()) files.pop_back();
  }
  launches.finish();
  if (database.number("SELECT 1 FROM setting WHERE name = ?", no_source_setting)) writer.leave_out_code();
  for (const RecordFile& file : files) {
    if (file.frames_with_metrics > 0) read_metrics(file, writer, resolve_site);
  }
  read_samples(files, writer);
  read_sources(files, writer);
  read_stacks(files, stacks, writer);
  mark_nested_calls(database);
  // For records that come without the launcher's file.
  if (run.backend == record::Backend::unknown) {
    const bool is_simulated = database.number("SELECT 1 FROM launch WHERE timing = 'estimated'").has_value();
    run.backend = is_simulated ? record::Backend::sim : record::Backend::gpu;
  }
  writer.add(run);
  estimate_missing_times(database);
  writer.finish();
}

}  // namespace wg::report
