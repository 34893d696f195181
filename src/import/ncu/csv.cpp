// ncu --csv. The details page has a row for each metric of each launch. The raw page has a row of units, and then a
// row for each launch with a column for each metric.
#include <algorithm>
#include <charconv>

#include "gpu/table.h"
#include "import/import.h"
#include "import/ncu/csv_rows.h"
#include "import/ncu/result.h"
#include "import/ncu/vocabulary.h"
#include "import/numbers.h"
#include "import/readers.h"
#include "platform/child.h"
#include "platform/format.h"

namespace wg::import {
namespace {

using Kind = CsvRows::Kind;

// A metric with instances is printed as "total (first; second)" or "total {count}".
std::optional<Number> metric_value_in(std::string_view cell) {
  return read_number(cell.substr(0, cell.find_first_of("({")));
}

Maybe integer_in(std::string_view cell) {
  const auto number = read_number(cell);
  return number ? whole_number(number->value) : std::nullopt;
}

bool is_metric_column(std::string_view name) { return name.find('_') != name.npos && gpu::fold(name) != "kernelname"; }

// "(128, 1, 1)"
std::array<Maybe, 3> shape_in_cell(std::string_view cell) {
  std::array<Maybe, 3> shape;
  for (Maybe& size : shape) {
    cell.remove_prefix(std::min(cell.size(), cell.find_first_of("0123456789")));
    int64_t value = 1;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    if (error != std::errc() && &size == shape.data()) return {};
    size = value;
    cell.remove_prefix(end - cell.data());
  }
  return shape;
}

// Null for a label that is not known, and for a metric's own name.
const NcuLabel* find_label(std::string_view label, std::string_view unit) {
  static const auto by_label = [] {
    std::multimap<std::string, const NcuLabel*> index;
    for (const NcuLabel& known : ncu_labels()) {
      index.emplace(gpu::fold(known.label), &known);
      if (!known.old_label.empty()) index.emplace(gpu::fold(known.old_label), &known);
    }
    return index;
  }();
  const auto [first, last] = by_label.equal_range(gpu::fold(label));
  for (auto entry = first; entry != last; ++entry) {
    // "Memory Throughput" is a percentage in one section and a rate in another.
    const bool is_percent = entry->second->unit == "%";
    if (std::next(first) == last || is_percent == (unit == "%")) return entry->second;
  }
  return nullptr;
}

// That of the first value in the file that shows one, or 0.
char decimal_mark_of(const std::string& path) {
  CsvRows rows(path);
  for (Kind kind{}; (kind = rows.next()) != Kind::end;) {
    if (kind != Kind::row) continue;
    for (size_t index = 0; index < std::min(rows.header().size(), rows.cells().size()); ++index) {
      if (!rows.has("metricvalue") && !is_metric_column(rows.header()[index])) continue;
      const auto number = metric_value_in(rows.has("metricvalue") ? rows.cell("metricvalue") : rows.cells()[index]);
      if (number && number->decimal_mark != 0) return number->decimal_mark;
      if (rows.has("metricvalue")) break;
    }
  }
  return 0;
}

class NcuCsvReader {
 public:
  NcuCsvReader(const std::string& path, Sink& sink) : path_(path), sink_(sink), rows_(path) {}

  bool read() {
    for (Kind kind{}; (kind = rows_.next()) != Kind::end;) {
      if (kind == Kind::header) {
        finish_launch();
        units_.clear();
      } else if (kind == Kind::broken_row) {
        sink_.note_damage(format("line {} is cut short", rows_.line_number()));
      } else if (kind == Kind::other) {
        read_message();
      } else if (rows_.has("metricvalue")) {
        read_details_row();
      } else {
        read_raw_row();
      }
    }
    finish_launch();
    if (!rows_.problem().empty()) sink_.note_damage(rows_.problem());
    return !rows_.header().empty() || has_messages_;
  }

 private:
  void read_message() {
    const std::string& line = rows_.line();
    if (!line.starts_with("==ERROR==") && !line.starts_with("==WARNING== No kernels")) return;
    sink_.note_message(line.substr(std::min(line.size(), line.find(' ') + 1)));
    has_messages_ = true;
  }

  void read_details_row() {
    const std::string_view label = rows_.cell("metricname");
    if (label.empty() || rows_.cell("kernelname").empty()) return;
    const std::string_view unit = rows_.cell("metricunit");
    std::string key = format("{} {} {}", rows_.cell("id"), rows_.cell("processid"), rows_.cell("kernelname"));
    // Without ids, or in files joined without their headers, a launch ends where its first row comes again.
    const std::string row_name = format("{} {}", rows_.cell("sectionname"), label);
    if (!result_ || key != key_ || row_name == first_row_) {
      start_launch();
      key_ = std::move(key);
      first_row_ = row_name;
    }
    add_value(metric_labelled(label, unit), rows_.cell("metricvalue"), unit);
  }

  // A label that is not known becomes a metric's name, with its section.
  std::string metric_labelled(std::string_view label, std::string_view unit) {
    if (const NcuLabel* known = find_label(label, unit)) {
      sink_.run.sections.insert(known->section);
      return known->metric;
    }
    const std::string_view section = rows_.cell("sectionname");
    const bool is_name =
        label.find("__") != label.npos || section.empty() || gpu::fold(section) == gpu::fold(named_metrics_title);
    return is_name ? *sink_.run.named_metrics.emplace(label).first : format("{}: {}", section, label);
  }

  void read_raw_row() {
    const std::vector<std::string>& cells = rows_.cells();
    if (rows_.cell("kernelname").empty()) {
      if (units_.empty() && std::ranges::any_of(cells, [](const auto& cell) { return !cell.empty(); })) units_ = cells;
      return;
    }
    start_launch();
    units_.resize(rows_.header().size());
    for (size_t index = 0; index < std::min(rows_.header().size(), cells.size()); ++index) {
      if (is_metric_column(rows_.header()[index])) add_value(rows_.header()[index], cells[index], units_[index]);
    }
  }

  void start_launch() {
    finish_launch();
    const int64_t pid = integer_in(rows_.cell("processid")).value_or(0);
    result_ = NcuResult{.event = {.pid = pid,
                                  .device = integer_in(rows_.cell("device")),
                                  .context = integer_in(rows_.cell("context")),
                                  .stream = integer_in(rows_.cell("stream"))},
                        .kernel = std::string(rows_.cell("kernelname")),
                        .grid = shape_in_cell(rows_.cell("gridsize")),
                        .block = shape_in_cell(rows_.cell("blocksize"))};
    if (const std::string program(rows_.cell("processname")); !program.empty()) {
      sink_.name_process(pid, platform::shell_line({program}));
    }
    if (const auto capability = read_number(rows_.cell("cc")); capability && capability->value < 100) {
      const int64_t tenths = whole_number(capability->value * 10).value_or(0);
      const int64_t major = tenths / 10;
      result_->metrics["device__attribute_compute_capability_major"] = static_cast<double>(major);
      result_->metrics["device__attribute_compute_capability_minor"] = static_cast<double>(tenths % 10);
    }
  }

  void add_value(const std::string& name, std::string_view cell, std::string_view unit) {
    if (!result_) return;
    if (name == "device__attribute_display_name") device_name_ = cell;
    const auto number = metric_value_in(cell);
    if (!number) return;
    result_->metrics[name] = settled(*number, cell, unit) * scale_of(unit);
    // `warpglass ncu` adds this column to simulated results. On the raw page, one cell speaks for estimates too.
    const std::string origin = gpu::fold(rows_.cell("origin"));
    if (origin != "simulated" && origin != "estimated") return;
    result_->origins[name] = origin == "simulated" && rows_.has("metricvalue") ? Origin::simulated : Origin::estimated;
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

  void finish_launch() {
    if (!result_) return;
    const Id launch = add_ncu_launch(sink_, *result_);
    if (!device_name_.empty()) sink_.device(result_->event.device.value_or(0)).name = std::exchange(device_name_, {});
    add_ncu_metrics(sink_, launch, *result_, {});
    result_.reset();
  }

  const std::string& path_;
  Sink& sink_;
  CsvRows rows_;
  std::optional<char> decimal_mark_;
  std::vector<std::string> units_;
  std::optional<NcuResult> result_;
  std::string key_;
  std::string first_row_;
  std::string device_name_;
  bool has_messages_ = false;
};

}  // namespace

bool read_ncu_csv(const std::string& path, Sink& sink) {
  sink.run.tool = "Nsight Compute";
  sink.run.mode = "profile";
  return NcuCsvReader(path, sink).read();
}

}  // namespace wg::import
