#include "report/event_summaries.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/containers.h"
#include "report/gpu_time.h"
#include "report/model.h"

namespace wg::report {
namespace {

// How many metrics each launch has, of those that a query gives. A later row for a launch is ignored.
class MetricCounts {
 public:
  MetricCounts(const Database& database, std::string_view query) {
    for (Statement row = database.prepare(query); row.step();) counts_.emplace(row.integer(0), row.integer(1));
  }

  int64_t of(Id launch) const { return base::value_at(counts_, launch).value_or(0); }

 private:
  std::unordered_map<Id, int64_t> counts_;
};

// The launch with the most metrics, then the longest, and then the first.
struct BestLaunch {
  std::pair<int64_t, int64_t> rank;
  std::optional<Id> id;

  void consider(const LaunchFacts& launch, int64_t metrics) {
    const std::pair its_rank(metrics, launch.duration.value_or(0));
    if (metrics != 0 && (!id || its_rank > rank)) *this = {its_rank, launch.id};
  }
};

struct Launches : LaunchTotals {
  Id first = 0;

  void add(const LaunchFacts& launch) {
    if (launches == 0) first = launch.id;
    *this += LaunchTotals::of_one(launch.timing, launch.duration);
  }
};

struct Group : Launches {
  Maybe shortest, longest;
  BestLaunch counted, detailed;
};

class LaunchSummaries {
 public:
  explicit LaunchSummaries(const Database& database) : database_(database) {
    if (database.number("SELECT count(*) FROM run") < 2) return;
    for (Statement row = database.prepare("SELECT id, run FROM process"); row.step();)
      run_of_process_[row.integer(0)] = row.integer(1);
  }

  // In order of id.
  void add(const LaunchFacts& launch) {
    Group& group = groups_[{launch.kernel, launch.sizes}];
    group.add(launch);
    if (launch.duration) group.shortest = std::min(group.shortest.value_or(INT64_MAX), *launch.duration);
    group.longest = std::max(group.longest, launch.duration);
    group.counted.consider(launch, counted_.of(launch.with_its_metrics));
    group.detailed.consider(launch, detailed_.of(launch.with_its_metrics));
    if (launch.stack) by_stack_[{*launch.stack, launch.kernel}].add(launch);
    if (const auto run = base::value_at(run_of_process_, launch.process)) by_run_[{*run, launch.kernel}].add(launch);
  }

  void store() const {
    for (const auto& [key, group] : groups_) {
      database_.insert("launch_group", std::nullopt, key.first, group.launches, group.completed, group.timed,
                       group.replayed, group.estimated, group.total_ns, group.shortest, group.longest, group.first,
                       group.counted.id, group.detailed.id);
    }
    for (const auto& [key, some] : by_stack_) {
      database_.insert("stack_summary", key.first, key.second, some.launches, some.completed, some.timed, some.replayed,
                       some.estimated, some.total_ns, some.first);
    }
    for (const auto& [key, some] : by_run_)
      database_.insert("run_summary", key.first, key.second, some.launches, some.total_ns);
  }

 private:
  const Database& database_;
  const MetricCounts counted_{database_, "SELECT launch, count(*) FROM launch_metric GROUP BY launch"};
  const MetricCounts detailed_{database_, R"(
      SELECT launch, count(DISTINCT metric) FROM instruction_metric GROUP BY launch
      UNION ALL SELECT launch, metrics FROM packed_counts)"};
  std::map<Id, Id> run_of_process_;  // Empty unless there are several runs.
  std::map<std::pair<Id, std::array<Maybe, 6>>, Group> groups_;
  std::map<std::pair<Id, Id>, Launches> by_stack_;
  std::map<std::pair<Id, Id>, Launches> by_run_;
};

class CallSummaries {
 public:
  void add(const CallFacts& call) {
    by_name_[call.name] += Activity::of_one(static_cast<double>(call.duration()));
    Calls& calls = by_process_[call.process];
    ++calls.count;
    calls.last = std::max(calls.last, {call.start, call.id});
  }

  void store(const Database& database) const {
    for (const auto& [name, calls] : by_name_) {
      database
          .query("INSERT INTO activity_summary SELECT 'api_call', text, ?, ?, ?, NULL FROM string WHERE id = ?",
                 calls.count, calls.total_ns, calls.longest_ns, name)
          .step();
    }
    for (const auto& [process, calls] : by_process_)
      database.insert("process_summary", process, calls.count, calls.last.second);
  }

 private:
  struct Calls {
    uint64_t count = 0;
    std::pair<int64_t, Id> last{INT64_MIN, 0};  // Its start and its id.
  };

  std::map<Id, Activity> by_name_;
  std::map<Id, Calls> by_process_;
};

void for_each_launch(const Database& database, const auto& visit) {
  Statement stack = database.prepare("SELECT launch, stack FROM launch_stack ORDER BY launch");
  const auto next_with_stack = [&] { return stack.step() ? stack.integer(0) : INT64_MAX; };
  Id with_stack = next_with_stack();
  constexpr std::string_view columns = R"(id, process, kernel, graph, start_ns, duration_ns, timing, grid_x, grid_y,
                                          grid_z, block_x, block_y, block_z, same_metrics_as)";
  database.scan(columns, "launch", "1", [&](Values row) {
    LaunchFacts launch{row.integer(),          row.integer(),          row.integer(), row.integer() != 0,
                       row.optional_integer(), row.optional_integer(), row.text()};
    for (Maybe& size : launch.sizes) size = row.optional_integer();
    launch.with_its_metrics = row.optional_integer().value_or(launch.id);
    while (with_stack < launch.id) with_stack = next_with_stack();
    if (with_stack == launch.id) launch.stack = stack.integer(1);
    visit(launch);
  });
}

}  // namespace

void summarise_launches_and_calls(const Database& database) {
  GpuTime gpu_time(database);
  LaunchSummaries launches(database);
  for_each_launch(database, [&](const LaunchFacts& launch) {
    launches.add(launch);
    gpu_time.add(launch);
  });
  launches.store();

  CallSummaries calls;
  database.scan("id, process, start_ns, end_ns, name", "api_call", "NOT nested", [&](Values row) {
    const CallFacts call{row.integer(), row.integer(), row.integer(), row.integer(), row.integer()};
    calls.add(call);
    gpu_time.add(call);
  });
  calls.store(database);
  gpu_time.store();
}

}  // namespace wg::report
