#include <algorithm>
#include <utility>

#include "base/containers.h"
#include "compat/nvprof_output.h"
#include "import/ncu/vocabulary.h"
#include "output/formats.h"
#include "report/timeline.h"

namespace wg::compat {
namespace {

using report::TimedEvent;

std::string transfer_name(std::string_view direction) {
  static const report::ByName<const char*> short_names = {{"host_to_device", "HtoD"},
                                                          {"device_to_host", "DtoH"},
                                                          {"device_to_device", "DtoD"},
                                                          {"host_to_host", "HtoH"},
                                                          {"peer", "PtoP"}};
  if (const auto known = base::value_at(short_names, direction)) return format("[CUDA memcpy {}]", *known);
  return direction == "set" ? "[CUDA memset]" : "[CUDA memcpy]";
}

std::string capitalised(std::string word) {
  if (!word.empty()) word[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(word[0])));
  return output::printable(word);
}

double length_of(const TimedEvent& event) { return static_cast<double>(event.end) - static_cast<double>(event.start); }

// Ids that are added in rising order, kept as runs.
class IdRanges {
 public:
  void add(report::Id id) {
    if (runs_.empty() || runs_.back().second != id - 1) runs_.emplace_back(id, id);
    runs_.back().second = id;
  }
  bool contains(report::Id id) const {
    const auto run = std::ranges::lower_bound(runs_, id, {}, &std::pair<report::Id, report::Id>::second);
    return run != runs_.end() && run->first <= id;
  }

 private:
  std::vector<std::pair<report::Id, report::Id>> runs_;
};

class NvprofWriter : Printout {
 public:
  NvprofWriter(const Printout& printout, const NvprofPrinting& printing) : Printout(printout), printing_(printing) {}

  void write() {
    if (printing_.gpu_summary || printing_.api_summary) write_summaries();
    if (!printing_.gpu_trace && !printing_.api_trace) return;
    zero_ = report::first_time(report);
    for_each_chosen([&](const report::Launch& launch) { chosen_.add(launch.id); });
    const auto write_event = [&](const TimedEvent& event) { write_trace_row(event); };
    if (!printing_.api_trace)
      return report::for_each_event(report, {TimedEvent::launch, TimedEvent::transfer}, write_event);
    if (!printing_.gpu_trace) return report::for_each_event(report, {TimedEvent::api_call}, write_event);
    report::for_each_event(report, {TimedEvent::launch, TimedEvent::transfer, TimedEvent::api_call}, write_event);
  }

 private:
  using Totals = report::ByName<Extent>;

  bool has_fixed_unit() const { return printing_.time_unit != "auto" && printing_.time_unit != "col"; }
  // The CSV has one unit for each column.
  std::string unit_or(const char* usual) const {
    return printing_.csv && !has_fixed_unit() ? usual : printing_.time_unit;
  }
  std::string long_time(double nanoseconds) const { return nvprof_time(nanoseconds, unit_or("ms")); }
  std::string short_time(double nanoseconds) const { return nvprof_time(nanoseconds, unit_or("us")); }
  bool is_chosen(const TimedEvent& event) const {
    return event.kind == TimedEvent::api_call || choice.has_place(event.device, event.context, event.track);
  }

  void write_summaries() {
    std::map<const report::Process*, std::array<Totals, 2>> totals;
    for_each_chosen([&](const report::Launch& launch) {
      if (launch.duration)
        totals[launch.process][0][nvprof_kernel(*launch.kernel, printing_)].add(
            {static_cast<double>(*launch.duration)});
    });
    report::for_each_event(report, {TimedEvent::transfer, TimedEvent::api_call}, [&](const TimedEvent& event) {
      const bool is_call = event.kind == TimedEvent::api_call;
      if (is_chosen(event))
        totals[event.process][is_call ? 1 : 0][is_call ? event.name : transfer_name(event.name)].add(
            {length_of(event)});
    });
    for (const auto& [id, process] : report.processes()) {
      if (!totals.contains(&process)) continue;
      const auto& [on_gpu, calls] = totals[&process];
      write_nvprof_heading(out, process, printing_);
      if (printing_.gpu_summary && on_gpu.empty()) out << "No kernels were profiled.\n";
      write_summary_header();
      if (printing_.gpu_summary) write_summary("GPU activities", on_gpu);
      if (printing_.api_summary) write_summary("API calls", calls);
    }
  }

  void write_summary_header() {
    if (printing_.csv) {
      write_csv_row(in_quotes({"Type", "Time(%)", "Time", "Calls", "Avg", "Min", "Max", "Name"}));
      // No other cell of this table is free of meaning to scripts.
      const std::string mark(report.run().is_simulated() ? import::simulated_mark : "");
      return write_csv_row({mark, "%", unit_or("ms"), "", unit_or("us"), unit_or("us"), unit_or("us"), ""});
    }
    out << "            Type  Time(%)      Time     Calls       Avg       Min       Max  Name\n";
    if (has_fixed_unit())
      out << format("{0:>25}  {1:>8}  {2:8}  {1:>8}  {1:>8}  {1:>8}\n", "%", printing_.time_unit, "");
  }

  void write_summary(const std::string& type, const Totals& totals) {
    std::vector<std::pair<std::string, Extent>> rows(totals.begin(), totals.end());
    std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.sum; });
    double all = 0;
    for (const auto& [name, times] : rows) all += times.sum;
    std::string label = type + ":";
    for (const auto& [name, times] : rows) {
      const double share = all > 0 ? 100 * times.sum / all : 0;
      if (printing_.csv) {
        write_csv_row({output::csv_text(type), format("{:.6f}", share), long_time(times.sum),
                       std::to_string(times.count), short_time(times.mean()), short_time(times.least),
                       short_time(times.most), output::csv_text(name)});
        continue;
      }
      out << format("{:>16}  {:>7}  {:>8}  {:>8}  {:>8}  {:>8}  {:>8}  {}\n", std::exchange(label, ""),
                    format("{:.2f}{}", share, has_fixed_unit() ? "" : "%"), long_time(times.sum), times.count,
                    short_time(times.mean()), short_time(times.least), short_time(times.most), output::printable(name));
    }
  }

  // Start, duration, the columns of work on the GPU, and the name.
  void write_trace_text(const std::string& start, const std::string& duration, const Cells& middle,
                        const std::string& name) {
    constexpr size_t widths[] = {19, 14, 8, 8, 8, 8, 10, 10, 10, 15, 8, 8};
    out << format("{:>8}  {:>8}", start, duration);
    for (size_t index = 0; printing_.gpu_trace && index < std::size(widths); ++index) {
      out << format("  {:>{}}", middle[index].empty() ? "-" : middle[index], widths[index]);
    }
    out << "  " << name << '\n';
  }

  void write_trace_csv(const Cells& start, const Cells& middle, const Cells& end) {
    write_csv_row((printing_.gpu_trace ? start + middle : start) + end);
  }

  void write_trace_header() {
    if (!printing_.csv) {
      write_trace_text("Start", "Duration",
                       {"Grid Size", "Block Size", "Regs*", "SSMem*", "DSMem*", "Size", "Throughput", "SrcMemType",
                        "DstMemType", "Device", "Context", "Stream"},
                       "Name");
      if (has_fixed_unit()) out << format("{0:>8}  {0:>8}\n", printing_.time_unit);
      return;
    }
    write_trace_csv(
        in_quotes({"Start", "Duration"}),
        in_quotes({"Grid X", "Grid Y", "Grid Z", "Block X", "Block Y", "Block Z", "Registers Per Thread", "Static SMem",
                   "Dynamic SMem", "Size", "Throughput", "SrcMemType", "DstMemType", "Device", "Context", "Stream"}),
        in_quotes({"Name", "Correlation_ID"}));
    write_trace_csv({unit_or("ms"), unit_or("us")},
                    {"", "", "", "", "", "", "", "KB", "KB", "MB", "GB/s", "", "", "", "", ""}, {"", ""});
  }

  Cells launch_cells(const report::Launch& launch) const {
    const auto bytes = [&](std::optional<int64_t> size) {
      return !size ? "" : printing_.csv ? format("{:.6f}", *size / 1024.0) : nvprof_bytes(*size);
    };
    Cells cells;
    for (const report::Shape& shape : {launch.grid, launch.block}) {
      if (shape[0] == 0) {
        cells.resize(cells.size() + (printing_.csv ? shape.size() : 1));
      } else if (printing_.csv) {
        for (const uint32_t side : shape) cells.push_back(std::to_string(side));
      } else {
        cells.push_back(format("({} {} {})", shape[0], shape[1], shape[2]));
      }
    }
    const std::string registers = launch.registers_per_thread ? std::to_string(*launch.registers_per_thread) : "";
    return cells + Cells{registers, bytes(launch.static_shared_bytes), bytes(launch.dynamic_shared_bytes)} + Cells(4);
  }

  Cells transfer_cells(const TimedEvent& event) const {
    const double rate = length_of(event) > 0 ? 1e9 * event.amount / length_of(event) : 0;
    const Cells memories = {capitalised(event.source), capitalised(event.destination)};
    if (!printing_.csv) return Cells(5) + Cells{nvprof_bytes(event.amount), nvprof_bytes(rate) + "/s"} + memories;
    return Cells(9) + Cells{format("{:.6f}", event.amount / 0x1p20), format("{:.6f}", rate / 0x1p30)} +
           base::transformed(memories, output::csv_text);
  }

  void write_trace_row(const TimedEvent& event) {
    const bool is_launch = event.kind == TimedEvent::launch;
    if (is_launch ? !chosen_.contains(event.id) : !is_chosen(event)) return;
    if (std::exchange(last_process_, event.process) != event.process) {
      write_nvprof_heading(out, *event.process, printing_);
      write_trace_header();
    }
    std::string name = event.kind == TimedEvent::transfer ? transfer_name(event.name) : output::printable(event.name);
    double duration = length_of(event);
    Cells middle(16);
    if (event.kind == TimedEvent::transfer) middle = transfer_cells(event);
    if (is_launch) {
      const report::Launch launch = report.launch(event.id);
      name = nvprof_kernel(*launch.kernel, printing_) + (printing_.csv ? "" : format(" [{}]", event.correlation));
      duration = static_cast<double>(launch.duration.value_or(0));
      middle = launch_cells(launch);
    }
    if (event.kind != TimedEvent::api_call) {
      const Cells place = {nvprof_device(event.device, *event.process), std::to_string(event.context),
                           std::to_string(event.track)};
      for (const std::string& cell : place) middle.push_back(printing_.csv ? output::csv_text(cell) : cell);
    }
    const std::string start = long_time(static_cast<double>(static_cast<uint64_t>(event.start) - zero_));
    if (!printing_.csv) return write_trace_text(start, short_time(duration), middle, name);
    write_trace_csv({start, short_time(duration)}, middle, {output::csv_text(name), std::to_string(event.correlation)});
  }

  const NvprofPrinting& printing_;
  int64_t zero_ = 0;
  IdRanges chosen_;
  const report::Process* last_process_ = nullptr;
};

}  // namespace

void write_nvprof_times(const Printout& printout, const NvprofPrinting& printing) {
  NvprofWriter(printout, printing).write();
}

}  // namespace wg::compat
