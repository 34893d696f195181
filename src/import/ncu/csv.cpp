// ncu --csv. The details page has a row for each metric of each launch. The raw page has a row of units, and then a
// row for each launch with a column for each metric.
#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/format.h"
#include "base/table.h"
#include "base/text.h"
#include "import/ncu/csv_rows.h"
#include "import/ncu/csv_values.h"
#include "import/ncu/result.h"
#include "import/ncu/vocabulary.h"
#include "import/numbers.h"
#include "import/readers.h"
#include "platform/child.h"

namespace wg::import {
namespace {

using Kind = CsvRows::Kind;

constexpr std::array describing_columns = {"kernelname", "processname", "device", "context",  "stream",
                                           "gridsize",   "blocksize",   "cc",     "hostname", "invocations"};
// Rows of their own among a summary's values.
constexpr std::array duration_ends = {"minimum", "maximum"};

Maybe integer_in(std::string_view cell) {
  const auto number = read_number(cell);
  return number ? whole_number(number->value) : std::nullopt;
}

bool is_metric_column(std::string_view name) { return name.find('_') != name.npos && base::fold(name) != "kernelname"; }

// That of the first value in the file that shows one, or 0.
char decimal_mark_of(const std::string& path) {
  CsvRows rows(path, [](double) {});
  for (Kind kind{}; (kind = rows.next()) != Kind::end;) {
    if (kind != Kind::row) continue;
    for (size_t index = 0; index < std::min(rows.header().size(), rows.cells().size()); ++index) {
      if (!rows.has(rows.value_column()) && !is_metric_column(rows.header()[index])) continue;
      const auto number =
          metric_value_in(rows.has(rows.value_column()) ? rows.cell(rows.value_column()) : rows.cells()[index]);
      if (number && number->decimal_mark != 0) return number->decimal_mark;
      if (rows.has(rows.value_column())) break;
    }
  }
  return 0;
}

class NcuCsvReader {
 public:
  NcuCsvReader(const std::string& path, Sink& sink) : path_(path), sink_(sink), rows_(path, sink.on_progress) {}

  bool read() {
    for (Kind kind{}; (kind = rows_.next()) != Kind::end;) {
      if (kind == Kind::header) {
        ++table_;
        units_.clear();
        has_origins_ |= rows_.has("origin");
      } else if (kind == Kind::broken_row) {
        sink_.note_damage(format("line {} is cut short", rows_.line_number()));
      } else if (kind == Kind::other) {
        if (!rows_.header().empty() && rows_.line().starts_with("==ERROR== ")) sink_.note_message(rows_.line());
      } else if (rows_.has(rows_.value_column())) {
        read_details_row();
      } else {
        read_raw_row();
      }
    }
    if (rows_.header().empty()) return false;
    sink_.run.tool = "Nsight Compute";
    sink_.run.mode = record::RunMode::profile;
    values_.for_each([&](const CsvValues::Launch& launch, const auto& values) { store(launch, values); });
    if (!rows_.problem().empty()) sink_.note_damage(rows_.problem());
    return true;
  }

 private:
  void read_details_row() {
    const std::string_view label = rows_.cell("metricname");
    if (label.empty() || rows_.cell("kernelname").empty()) return;
    const std::string_view unit = rows_.cell("metricunit");
    const std::string metric = metric_labelled(rows_.cell("sectionname"), label, unit, sink_.run);
    const CsvValues::Launch launch = launch_in_row();
    const std::string row_name = format("{} {} {}", rows_.cell("sectionname"), rows_.cell("bodyitemlabel"), label);
    add_value(launch, row_name, metric, rows_.cell(rows_.value_column()), unit);
    if (metric != metrics::duration || !rows_.has("average")) return;
    for (const char* end : duration_ends) add_value(launch, row_name + end, end, rows_.cell(end), unit);
  }

  void read_raw_row() {
    const std::vector<std::string>& cells = rows_.cells();
    if (rows_.cell("kernelname").empty()) {
      if (!rows_.cell("id").empty()) return sink_.note_damage(format("line {} names no kernel", rows_.line_number()));
      if (units_.empty() && std::ranges::any_of(cells, [](const auto& cell) { return !cell.empty(); })) units_ = cells;
      return;
    }
    const CsvValues::Launch launch = launch_in_row();
    units_.resize(rows_.header().size());
    for (size_t index = 0; index < std::min(rows_.header().size(), cells.size()); ++index) {
      const std::string& name = rows_.header()[index];
      if (is_metric_column(name))
        add_value(launch, std::to_string(index), in_usual_case(name), cells[index], units_[index]);
    }
  }

  CsvValues::Launch launch_in_row() const {
    CsvValues::Launch launch{table_, integer_in(rows_.cell("processid")).value_or(0),
                             integer_in(rows_.cell("id")).value_or(0)};
    for (const char* column : describing_columns) launch.description.append(rows_.cell(column)).push_back('\n');
    launch.identity = rows_.has("id") ? base::fold(rows_.cell("kernelname")) : launch.description;
    return launch;
  }

  void add_value(const CsvValues::Launch& launch, std::string_view row_name, const std::string& metric,
                 std::string_view cell, std::string_view unit) {
    if (metric == metrics::device_name) sink_.device(integer_in(rows_.cell("device")).value_or(0)).name = cell;
    const auto number = metric_value_in(cell);
    values_.add(launch, row_name, {metric, number ? settled(*number, cell, unit) * scale_of(unit) : NAN});
  }

  double settled(const Number& number, std::string_view cell, std::string_view unit) {
    if (number.doubtful_mark == 0) return number.value;
    if (!decimal_mark_) decimal_mark_ = decimal_mark_of(path_);
    if (*decimal_mark_ != 0) return number.doubtful_mark == *decimal_mark_ ? number.value / 1000 : number.value;
    // ncu itself never prints three decimals, and what it counts in whole units has none.
    if (rows_.is_untouched() || (scale_of(unit) == 1 && !unit.empty() && unit.find_first_of("%/") == unit.npos)) {
      return number.value;
    }
    throw Unreadable(
        format("line {}: '{}' may be {} or {}, and no other value shows the decimal mark. Save the "
               "numbers with two decimals",
               rows_.line_number(), cell, number.value, number.value / 1000));
  }

  void store(const CsvValues::Launch& launch, const std::vector<CsvValues::Value>& values) {
    std::array<std::string, describing_columns.size()> cells;
    std::istringstream lines(launch.description);
    for (std::string& cell : cells) std::getline(lines, cell);
    const auto& [kernel, program, device, context, stream, grid, block, capability, host, invocations] = cells;
    NcuResult result{.event = {.pid = launch.pid,
                               .device = integer_in(device),
                               .context = integer_in(context),
                               .stream = integer_in(stream)},
                     .kernel = kernel,
                     .grid = shape_in_text(grid),
                     .block = shape_in_text(block)};
    if (!program.empty()) sink_.name_process(launch.pid, platform::shell_line({program}));
    add_compute_capability(result, capability);
    result.is_simulated = has_origins_ || base::contains(base::lower_case(host), simulated_mark);
    result.invocations = integer_in(invocations).value_or(1);
    for (const CsvValues::Value& value : values) result.metrics[value.metric] = value.number;
    if (auto end = result.metrics.extract(duration_ends[0])) result.shortest = end.mapped();
    if (auto end = result.metrics.extract(duration_ends[1])) result.longest = end.mapped();
    add_ncu_metrics(sink_, add_ncu_launch(sink_, result), result, {});
  }

  const std::string& path_;
  Sink& sink_;
  CsvRows rows_;
  CsvValues values_;
  int64_t table_ = 0;
  std::optional<char> decimal_mark_;
  std::vector<std::string> units_;
  bool has_origins_ = false;  // Earlier releases of `warpglass ncu` marked simulation with such a column.
};

}  // namespace

bool read_ncu_csv(const std::string& path, Sink& sink) { return NcuCsvReader(path, sink).read(); }

}  // namespace wg::import
