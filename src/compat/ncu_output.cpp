#include "compat/ncu_output.h"

#include <algorithm>
#include <utility>

#include "analysis/launch_profile.h"
#include "compat/ncu_tables.h"
#include "output/page.h"
#include "record/kernel_name.h"
#include "report/stacks.h"

namespace wg::compat {
namespace {

using output::printable;

const Cells kernel_headings = {"Process ID", "Process Name", "Host Name", "Kernel Name"};
const Cells shape_headings = {"Block Size", "Grid Size", "Device", "CC"};
const Cells launch_headings = Cells{"ID"} + kernel_headings + Cells{"Context", "Stream"} + shape_headings;

std::string ncu_shape(const report::Shape& shape) {
  return shape[0] == 0 ? "n/a" : format("({}, {}, {})", shape[0], shape[1], shape[2]);
}
std::string ordinal_of(const report::Launch& launch) {
  return std::to_string(launch.device == nullptr ? 0 : launch.device->ordinal);
}
std::string capability_of(const report::Launch& launch) {
  return launch.device == nullptr ? "" : launch.device->compute_capability();
}

Cells shape_cells(const report::Launch& launch) {
  return {ncu_shape(launch.block), ncu_shape(launch.grid), ordinal_of(launch), capability_of(launch)};
}

// One row of a table: its values are one launch's, or the least, the most and the mean of several.
struct Figures {
  NcuRow row;
  Extent extent;
  std::string text = "n/a";  // Where there is no number.
};

class NcuWriter : Printout {
 public:
  NcuWriter(const Printout& printout, const NcuMetrics& metrics, const NcuPrinting& printing)
      : Printout(printout), metrics_(metrics), printing_(printing) {}

  NcuPrinted write() {
    if (printing_.nvtx_rename == "kernel") range_names_ = report::innermost_ranges(report);
    if (printing_.page == "session") {
      write_ncu_session(*this, printing_);
      printed_.launches = report.kernel_totals().size();
    } else if (printing_.page == "source") {
      for_each_chosen([&](const report::Launch& launch) {
        ++printed_.launches;
        if (!write_ncu_source(*this, launch, kernel_name(launch), printing_)) ++printed_.launches_without_source;
      });
    } else if (printing_.summary != "none") {
      write_summaries();
    } else if (printing_.csv && printing_.page == "raw") {
      write_raw_csv();
    } else {
      for_each_chosen([&](const report::Launch& launch) { write_launch(launch); });
    }
    return printed_;
  }

 private:
  Cells kernel_cells(const report::Launch& launch) const {
    return {std::to_string(launch.process->pid), ncu_process_name(*launch.process), ncu_host(*launch.process),
            kernel_name(launch)};
  }

  std::string kernel_name(const report::Launch& launch) const {
    if (const auto range = range_names_.find(launch.id); range != range_names_.end()) return range->second;
    return record::name_in_base(launch.kernel->mangled, printing_.kernel_base);
  }

  Cells cells_of(const report::Launch& launch, uint64_t id) const {
    const Cells stream = {std::to_string(launch.context.value_or(1)), std::to_string(launch.stream)};
    return Cells{std::to_string(id)} + kernel_cells(launch) + stream + shape_cells(launch);
  }

  std::vector<Figures> figures_of(const report::Launch& launch) {
    const MetricLookup lookup(report, launch);
    const bool has_device_name = launch.device != nullptr && !launch.device->name.empty();
    std::vector<NcuRow> rows = metrics_.rows(lookup);
    if (printing_.page == "raw") {
      report::ByName<std::optional<report::Value>> values;
      if (printing_.raw_has_everything) values.insert(lookup.stored().begin(), lookup.stored().end());
      if (printing_.raw_has_everything && has_device_name) values.emplace(metrics::device_name, std::nullopt);
      for (const NcuRow& row : rows) values[row.metric] = row.value;
      rows.clear();
      for (const auto& [name, value] : values) rows.push_back({"", name, name, ncu_unit_of(name), value});
    }
    std::vector<Figures> figures;
    for (NcuRow& row : rows) {
      if (printing_.metric_name != "label" && row.label != row.metric) {
        row.label = printing_.metric_name == "name" ? row.metric : format("{} ({})", row.label, row.metric);
      }
      Figures& added = figures.emplace_back(Figures{row});
      if (row.value) {
        added.extent.add(*row.value);
      } else if (row.metric == metrics::device_name && has_device_name) {
        added.text = printable(launch.device->name);
      } else if (launch.is_library_call()) {
        added.text = "nan";  // Which scripts that convert each cell can read.
      } else {
        printed_.unknown_metrics.insert(row.metric);
      }
    }
    return figures;
  }

  NcuScale scale_of(const Figures& figures) const {
    return scales_ ? scale_for(figures.row.unit, figures.extent.most) : NcuScale{figures.row.unit};
  }

  Cells figure_headings() const {
    const Cells values = printing_.summary == "none" ? Cells{"Metric Value"} : Cells{"Minimum", "Maximum", "Average"};
    return Cells{"Metric Name", "Metric Unit"} + values;
  }

  // The label, the unit and the values.
  Cells cells_of(const Figures& figures) const {
    const NcuRow& row = figures.row;
    const Extent& extent = figures.extent;
    const NcuScale scale = scale_of(figures);
    // A summary's values all have decimals.
    const bool is_summary = printing_.summary != "none";
    const auto text = [&](double value) {
      return extent.count == 0
                 ? figures.text
                 : ncu_number(is_summary ? "." : row.metric, value, scale, printing_.csv && printing_.groups_digits);
    };
    if (!is_summary) return {row.label, scale.unit, text(extent.most)};
    return {row.label, scale.unit, text(extent.least), text(extent.most), text(extent.mean())};
  }

  void write_csv(const Cells& headings, const Cells& start, const std::vector<Figures>& all) {
    const auto place = [&](const std::string& section, const std::string& item) {
      return metrics_.prints_bodies() ? Cells{section, item} : Cells{section};
    };
    if (!std::exchange(has_header_, true))
      write_csv_row(in_quotes(headings + place("Section Name", "Body Item Label") + figure_headings()));
    for (const Figures& figures : all)
      write_csv_row(in_quotes(start + place(figures.row.title, figures.row.body_item) + cells_of(figures)));
  }

  void write_text(const report::Launch& launch, const std::string& details, const std::vector<Figures>& all) {
    if (std::exchange(last_process_, launch.process) != launch.process) {
      out << printable(format("[{}] {}@{}", launch.process->pid, ncu_process_name(*launch.process),
                              ncu_host(*launch.process)))
          << '\n';
    }
    const std::string shape =
        launch.is_library_call() ? "(library call)" : ncu_shape(launch.grid) + "x" + ncu_shape(launch.block);
    out << format("  {} {}, {}\n", printable(kernel_name(launch)), shape, details);
    std::vector<Cells> rows;
    for (size_t index = 0; index < all.size(); ++index) {
      const NcuRow& row = all[index].row;
      if (!row.title.empty() && (index == 0 || all[index - 1].row.title != row.title))
        out << "    Section: " << row.title << '\n';
      rows.push_back(cells_of(all[index]));
      const NcuRow* next = index + 1 < all.size() ? &all[index + 1].row : nullptr;
      if (next != nullptr && next->title == row.title && next->body_item == row.body_item) continue;
      if (!row.body_item.empty()) out << "    Table Name : " << row.body_item << '\n';
      write_ncu_table(out, figure_headings(), std::exchange(rows, {}));
    }
  }

  void write_launch(const report::Launch& launch) {
    const uint64_t id = printed_.launches++;
    if (printing_.csv) return write_csv(launch_headings, cells_of(launch, id), figures_of(launch));
    write_text(launch,
               format("Context {}, Stream {}, Device {}, CC {}", launch.context.value_or(1), launch.stream,
                      ordinal_of(launch), capability_of(launch)),
               figures_of(launch));
    if (!printing_.advice || printing_.page == "raw" || !metrics_.has_sections()) return;
    for (const analysis::Advice& advice : analysis::profile_of(report, launch).advice) {
      const std::string place = advice.place.line == 0 ? "" : format("{}:{}: ", advice.place.file, advice.place.line);
      out << format("    OPT   Est. Speedup: {:.1f}%\n          {}.\n          {}\n\n", 100 * (1 - 1 / advice.speedup),
                    printable(place + advice.message), printable(advice.fix));
    }
  }

  // Launches may have different metrics, so the columns take a pass of their own.
  void write_raw_csv() {
    report::ByName<Figures> largest;
    for_each_chosen([&](const report::Launch& launch) {
      for (const Figures& figures : figures_of(launch)) {
        Figures& known = largest.try_emplace(figures.row.metric, figures).first->second;
        if (figures.row.value) known.extent.add(*figures.row.value);
      }
    });
    if (largest.empty()) return;
    Cells headings = launch_headings;
    Cells units(headings.size());
    for (const auto& [name, figures] : largest) {
      headings.push_back(name);
      units.push_back(scale_of(figures).unit);
    }
    write_csv_row(in_quotes(headings));
    write_csv_row(in_quotes(units));
    // A column has one unit, so scaled values need more decimals. Scripts hand these cells straight to float().
    const bool groups_digits = printing_.groups_digits && !printing_.is_import;
    for_each_chosen([&](const report::Launch& launch) {
      report::ByName<std::string> texts;
      for (const auto& [row, extent, text] : figures_of(launch)) {
        texts[row.metric] = extent.count == 0 ? text
                                              : ncu_number(row.metric, extent.most, scale_of(largest[row.metric]),
                                                           groups_digits, scales_ ? 6 : 2);
      }
      Cells cells = cells_of(launch, printed_.launches++);
      for (const auto& [name, figures] : largest) cells.push_back(texts[name]);
      write_csv_row(in_quotes(cells));
    });
  }

  void write_summaries() {
    struct Summary {
      report::Launch first;
      uint64_t invocations = 0;
      std::vector<Figures> figures;
    };
    std::vector<Summary> summaries;
    std::map<Cells, size_t> positions;
    for_each_chosen([&](const report::Launch& launch) {
      ++printed_.launches;
      const Cells key = {std::to_string(launch.process->pid),
                         kernel_name(launch),
                         launch.kernel->mangled,
                         ncu_shape(launch.grid),
                         ncu_shape(launch.block),
                         ordinal_of(launch)};
      const auto [position, is_new] = positions.try_emplace(key, summaries.size());
      if (is_new) summaries.push_back({launch});
      Summary& summary = summaries[position->second];
      ++summary.invocations;
      auto next = summary.figures.begin();
      for (const Figures& figures : figures_of(launch)) {
        const auto same = std::find_if(next, summary.figures.end(), [&](const Figures& other) {
          return other.row.label == figures.row.label && other.row.title == figures.row.title &&
                 other.row.body_item == figures.row.body_item;
        });
        if (same != summary.figures.end() && figures.row.value) same->extent.add(*figures.row.value);
        next = std::next(same == summary.figures.end() ? summary.figures.insert(next, figures) : same);
      }
    });
    for (const auto& [launch, invocations, figures] : summaries) {
      if (!printing_.csv) {
        write_text(launch,
                   format("Device {}, CC {}, Invocations {}", ordinal_of(launch), capability_of(launch), invocations),
                   figures);
        continue;
      }
      write_csv(kernel_headings + shape_headings + Cells{"Invocations"},
                kernel_cells(launch) + shape_cells(launch) + Cells{std::to_string(invocations)}, figures);
    }
  }

  const NcuMetrics& metrics_;
  const NcuPrinting& printing_;
  const bool scales_ = printing_.units.empty() ? !printing_.csv || printing_.is_import : printing_.units == "auto";
  std::map<report::Id, std::string> range_names_;
  NcuPrinted printed_;
  bool has_header_ = false;
  const report::Process* last_process_ = nullptr;
};

}  // namespace

NcuPrinted write_ncu(const Printout& printout, const NcuMetrics& metrics, const NcuPrinting& printing) {
  return NcuWriter(printout, metrics, printing).write();
}

}  // namespace wg::compat
