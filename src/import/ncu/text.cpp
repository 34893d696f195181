// ncu's details and raw pages as text: a heading for each launch, and then tables whose rules show their columns.
#include "base/text.h"
#include "import/lines.h"
#include "import/ncu/result.h"
#include "import/ncu/vocabulary.h"
#include "import/readers.h"
#include "platform/child.h"

namespace wg::import {
namespace {

// Far above the raw page with every metric.
constexpr size_t most_metrics_of_launch = 100'000;

// What follows "LABEL " at the end of a heading, as in ", Stream 7, Device 0".
std::string_view detail_in(std::string_view details, std::string_view label) {
  const size_t start = details.find(format(", {} ", label));
  if (start == std::string_view::npos) return {};
  details.remove_prefix(start + label.size() + 3);
  return details.substr(0, details.find(", "));
}

// "scan(float *) (64, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 8.0". Before 2023 a date stood in place of
// the shape, and a summary had "Block Size 256, Grid Size 64, Device 0, 5 invocations".
std::optional<NcuResult> launch_headed(std::string_view line) {
  size_t end = line.rfind(", Context ");
  if (end == std::string_view::npos) end = line.rfind(", Block Size ");
  if (end == std::string_view::npos) end = line.rfind(", Device ");
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view details = line.substr(end);
  const auto whole = [&](std::string_view label) { return base::parse_number<int64_t>(detail_in(details, label)); };
  NcuResult result{.event = {.device = whole("Device"), .context = whole("Context"), .stream = whole("Stream")}};
  Maybe invocations = whole("Invocations");
  if (const std::string_view last = details.substr(details.rfind(", ") + 2); base::contains(last, " invocation")) {
    invocations = base::parse_number<int64_t>(last.substr(0, last.find(' ')));
  }
  if (!result.event.stream && !invocations) return std::nullopt;
  result.invocations = invocations.value_or(1);
  add_compute_capability(result, detail_in(details, "CC"));
  std::string_view name = line.substr(0, end);
  if (const size_t cross = name.rfind(")x("); cross != std::string_view::npos && name.ends_with(')')) {
    const size_t open = std::min(name.rfind('(', cross), cross);
    result.grid = shape_in_text(name.substr(open, cross - open));
    result.block = shape_in_text(name.substr(cross));
    name = name.substr(0, open);
  } else if (const size_t date = name.rfind(", 20");
             date != std::string_view::npos && base::contains(name.substr(date), ":")) {
    name = name.substr(0, date);
  }
  result.kernel = base::trimmed(base::replaced(name, " (library call)", ""));
  return result;
}

// Where each column of a rule of dashes ends. None for another line.
std::vector<size_t> column_ends(std::string_view line) {
  std::vector<size_t> ends;
  if (line.find_first_not_of("- ") != std::string_view::npos) return ends;
  for (size_t start = 0; (start = line.find('-', start)) != std::string_view::npos; start = ends.back()) {
    ends.push_back(std::min(line.find(' ', start), line.size()));
  }
  return ends;
}

// Where the value that starts at `start` ends. A summary's all have two decimals, and spaces may group their digits.
size_t end_of_value(std::string_view values, size_t start) {
  size_t space = values.find(' ', start + 3);
  while (space != std::string_view::npos && values[space - 3] != '.' && values[space - 3] != ',') {
    space = values.find(' ', space + 1);
  }
  return std::min(space, values.size());
}

class NcuTextReader {
 public:
  NcuTextReader(const std::string& path, Sink& sink) : sink_(sink), lines_(path, sink.on_progress) {}

  bool read() {
    while (lines_.next_plain()) read_line();
    if (!ends_.empty() && launch_) sink_.note_damage(format("it is cut short at line {}", lines_.number() - 1));
    end_launch();
    if (has_heading_ && mentions_section_ && !has_rule_) {
      throw Unreadable(
          "its tables have lost their layout. Remove what was put before each line, such as a rank or a time, and keep "
          "ncu's spaces");
    }
    if (!has_launches_ && has_sections_) {
      throw Unreadable("it is a part of what ncu prints, without the line that names the kernel above its sections");
    }
    if (!has_launches_) return false;
    sink_.run.tool = "Nsight Compute";
    sink_.run.mode = record::RunMode::profile;
    if (!lines_.problem().empty()) sink_.note_damage(lines_.problem());
    return true;
  }

 private:
  struct Row {
    std::string label, unit, values;
  };

  void read_line() {
    const std::string line = base::trimmed(lines_.text());
    if (line.empty()) return;
    mentions_section_ |= base::contains(line, "Section:");
    const std::string before = std::exchange(last_line_, line);
    if (auto ends = column_ends(lines_.text()); ends.size() >= 3) return read_rule(std::move(ends));
    if (auto launch = launch_headed(line)) {
      end_launch();
      launch_ = std::move(launch);
      has_heading_ = true;
      // A heading that was pasted may have been broken before its shape.
      if (launch_->kernel.empty()) launch_->kernel = before;
      launch_->event.pid = pid_;
      launch_->is_simulated = is_simulated_;
    } else if (line.starts_with("Section: ")) {
      end_table();
      section_ = line.substr(line.find(' ') + 1);
      has_sections_ |= base::contains(section_, "Speed Of Light") || section_ == named_metrics_title;
    } else if (!ends_.empty()) {
      read_row();
    } else if (line.starts_with('[')) {
      read_process(line);
    }
  }

  // "[1433] app@127.0.0.1"
  void read_process(std::string_view line) {
    const size_t close = line.find("] "), at = line.rfind('@');
    const Maybe pid = base::parse_number<int64_t>(line.substr(1, close - 1));
    if (!pid || close == std::string_view::npos || at == std::string_view::npos || at < close + 2) return;
    pid_ = *pid;
    is_simulated_ = base::contains(line.substr(at), simulated_mark);
    sink_.name_process(pid_, platform::shell_line({std::string(line.substr(close + 2, at - close - 2))}));
  }

  // A table has a rule above and below it, and since 2023 one more under its headings.
  void read_rule(std::vector<size_t> ends) {
    has_rule_ = true;
    if (!ends_.empty() && !is_at_headings_) return end_table();
    ends_ = std::move(ends);
    is_at_headings_ = false;
  }

  void read_row() {
    if (!lines_.has_end()) return;
    std::string line(lines_.text());
    // Editors and terminals turn runs of spaces into tabs.
    for (size_t tab = 0; (tab = line.find('\t', tab)) < ends_.back();) line.replace(tab, 1, 8 - tab % 8, ' ');
    const auto cell = [&](size_t start, size_t end) {
      return base::trimmed(line.substr(std::min(start, line.size()), end - start));
    };
    Row row{cell(0, ends_[0]), cell(ends_[0], ends_[1]), cell(ends_[1], std::string_view::npos)};
    is_at_headings_ = row.label == "Metric Name";
    // Older releases wrap a long name.
    if (row.values.empty() && row_ && base::contains(row_->label, "__") && row_->label.size() < ends_[0] * 4) {
      row_->label += row.label;
      return;
    }
    add_row();
    if (!is_at_headings_) row_ = std::move(row);
  }

  void add_row() {
    const std::optional<Row> row = std::exchange(row_, std::nullopt);
    if (!row || !launch_ || row->label.empty() || launch_->metrics.size() >= most_metrics_of_launch) return;
    if (row->label == metrics::device_name) sink_.device(launch_->event.device.value_or(0)).name = row->values;
    // ncu never prints three decimals, so "1,234" and "1.234" are both whole.
    const auto value_in = [&](std::string_view text) -> std::optional<double> {
      const auto number = metric_value_in(text);
      return number ? std::optional(number->value * scale_of(row->unit)) : std::nullopt;
    };
    // A summary has the least, the most and the mean.
    const std::string_view values = row->values;
    const size_t first = ends_.size() == 5 ? end_of_value(values, 0) : 0;
    const size_t last = first == 0 ? 0 : end_of_value(values, first);
    const auto value = value_in(values.substr(last));
    if (!value) return;
    const std::string metric = metric_labelled(section_, row->label, row->unit, sink_.run);
    launch_->metrics[metric] = *value;
    if (metric != metrics::duration || last == 0) return;
    launch_->shortest = value_in(values.substr(0, first));
    launch_->longest = value_in(values.substr(first, last - first));
  }

  void end_table() {
    add_row();
    ends_.clear();
    is_at_headings_ = false;
  }

  void end_launch() {
    end_table();
    section_.clear();
    // A line of the program's own may look like a heading.
    if (launch_ && (has_launches_ || !launch_->metrics.empty())) {
      add_ncu_metrics(sink_, add_ncu_launch(sink_, *launch_), *launch_, {});
      has_launches_ = true;
    }
    launch_.reset();
  }

  Sink& sink_;
  Lines lines_;
  int64_t pid_ = 0;
  bool is_simulated_ = false;
  std::optional<NcuResult> launch_;
  std::string last_line_;
  std::string section_;
  std::vector<size_t> ends_;  // Empty outside a table.
  bool is_at_headings_ = false;
  std::optional<Row> row_;  // Its name may go on in the next line.
  bool has_launches_ = false;
  bool has_sections_ = false;
  bool has_heading_ = false;
  bool has_rule_ = false;
  bool mentions_section_ = false;  // Anywhere in a line.
};

}  // namespace

bool read_ncu_text(const std::string& path, Sink& sink) { return NcuTextReader(path, sink).read(); }

}  // namespace wg::import
