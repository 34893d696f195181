#include "report/stacks.h"

#include <set>
#include <utility>

#include "report/internal.h"

namespace wg::report {
namespace {

// Ranges, which have no kernel, and launches, each at the time of its call.
constexpr std::string_view select_ranges_and_launches = R"(
    SELECT process, thread, start_ns AS at, NULL AS kernel, end_ns, coalesce(text, ''), nvtx_range.id AS id
    FROM nvtx_range LEFT JOIN string ON string.id = name WHERE end_ns > start_ns
    UNION ALL
    SELECT launch.process, thread, min(api_call.start_ns), kernel, duration_ns, timing, launch.id FROM launch
    LEFT JOIN api_call ON api_call.process = launch.process AND api_call.correlation = launch.correlation
    GROUP BY launch.id
    ORDER BY 1, at, kernel, 5 DESC, 7)";

struct OpenRange {
  int64_t thread;
  int64_t end;
  std::string name;
};

// With the launch's row of that query, and its ranges from the outermost. It visits none in a report without ranges.
void for_each_launch_in_ranges(
    const Report& report, const std::function<void(const Statement&, const std::vector<std::string_view>&)>& visit) {
  const Database& database = Internal::database(report);
  std::set<std::pair<Id, int64_t>> threads_with_ranges;
  for (auto row = database.prepare("SELECT DISTINCT process, thread FROM nvtx_range WHERE end_ns > start_ns");
       row.step();)
    threads_with_ranges.emplace(row.integer(0), row.integer(1));
  if (threads_with_ranges.empty()) return;

  std::vector<OpenRange> open;
  Id process = 0;
  for (Statement row = database.prepare(select_ranges_and_launches); row.step();) {
    if (std::exchange(process, row.integer(0)) != row.integer(0)) open.clear();
    std::erase_if(open, [&](const OpenRange& range) { return range.end <= row.integer(2); });
    const int64_t thread = row.integer(1);
    if (row.is_null(3)) {
      open.push_back({thread, row.integer(4), row.text(5)});
      continue;
    }
    std::vector<std::string_view> names;
    for (const OpenRange& range : open) {
      if (range.thread == thread || !threads_with_ranges.contains({process, thread})) names.emplace_back(range.name);
    }
    visit(row, names);
  }
}

}  // namespace

Stacks::Stacks(const Report& report)
    : report_(report), exist_(has_table(Internal::database(report), "stack_summary")) {}

std::optional<Id> Stacks::of_launch(Id launch) const {
  if (!exist_) return std::nullopt;
  return Internal::database(report_).number("SELECT stack FROM launch_stack WHERE launch = ?", launch);
}

std::vector<const Frame*> Stacks::frames_of(Id stack) const {
  static const std::string select_frame = format("SELECT {} FROM frame WHERE id = ?", Frame::columns);
  const Database& database = Internal::database(report_);
  std::vector<const Frame*> frames;
  for (Statement& row = database.query("SELECT frame FROM stack_frame WHERE stack = ? ORDER BY depth", stack);
       row.step();) {
    const auto [entry, is_new] = frames_.try_emplace(row.integer(0));
    frames.push_back(&entry->second);
    if (!is_new) continue;
    if (Statement& frame = database.query(select_frame, entry->first); frame.step())
      std::apply(RowReader(report_, frame), entry->second.values());
  }
  return frames;
}

std::vector<StackTotals> Stacks::totals() const {
  return exist_ ? select_rows<StackTotals>(report_, "ORDER BY total_ns DESC, first_launch")
                : std::vector<StackTotals>();
}

std::map<Id, std::string> innermost_ranges(const Report& report) {
  std::map<Id, std::string> names;
  for_each_launch_in_ranges(report, [&](const Statement& row, const std::vector<std::string_view>& ranges) {
    if (!ranges.empty()) names[row.integer(6)] = ranges.back();
  });
  return names;
}

std::vector<RangeTotals> totals_by_range(const Report& report, const std::function<bool(const Kernel&)>& is_wanted) {
  std::map<std::optional<std::string>, LaunchTotals> sums;
  for_each_launch_in_ranges(report, [&](const Statement& row, const std::vector<std::string_view>& ranges) {
    if (!is_wanted(required_row(report.kernels(), row.integer(3)))) return;
    const auto launch = LaunchTotals::of_one(row.text(5), row.optional_integer(4));
    if (ranges.empty()) sums[std::nullopt] += launch;
    for (const std::string_view name : std::set(ranges.begin(), ranges.end())) sums[std::string(name)] += launch;
  });
  auto totals = base::transformed(sums, [](const auto& sum) { return RangeTotals{sum.second, sum.first}; });
  std::ranges::stable_sort(totals, std::greater(), &RangeTotals::total_ns);
  return totals;
}

}  // namespace wg::report
