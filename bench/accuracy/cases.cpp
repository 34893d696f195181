#include "cases.h"

#include <filesystem>
#include <optional>

#include "base/containers.h"
#include "base/format.h"
#include "base/table.h"
#include "gpu/catalogue.h"
#include "platform/file.h"
#include "report/report.h"

namespace wg::accuracy {
namespace {

using Cells = std::map<std::string, std::string>;

// Columns that are not named as metrics are.
const std::map<std::string, std::string_view> short_columns{{"time_ns", metrics::duration},
                                                            {"dram_bytes", dram_bytes},
                                                            {"fp32_operations", metrics::fp32_flop},
                                                            {"fp64_operations", metrics::fp64_flop}};

std::vector<Cells> read_table(const std::string& path) {
  const std::vector<base::Row> rows = base::split_rows(platform::read_file(path), '\t');
  std::vector<Cells> table;
  for (size_t index = 1; index < rows.size(); ++index) {
    Cells& cells = table.emplace_back();
    for (size_t column = 0; column < rows[index].cells.size(); ++column)
      cells[rows[0].cells.at(column)] = rows[index].cells[column];
  }
  return table;
}

std::string text_of(const report::Shape& shape) { return format("{}x{}x{}", shape[0], shape[1], shape[2]); }

// The launch at the row's position, or else the kernel's first. Separate compilation prefixes static kernels' names.
std::optional<report::Launch> launch_for(const report::Report& report, const Cells& cells) {
  int64_t position = cells.contains("launch") ? std::stoll(cells.at("launch")) : 0;
  std::optional<report::Launch> found;
  report.for_each_launch([&](const report::Launch& launch) {
    const std::string& kernel = cells.at("kernel");
    if (position-- <= 0 && !found && (kernel == launch.kernel->name || kernel.ends_with(launch.kernel->mangled)))
      found = launch;
  });
  return found && text_of(found->grid) == cells.at("grid") && text_of(found->block) == cells.at("block") ? found
                                                                                                         : std::nullopt;
}

bool add_simulation(Case& item, const std::string& path, const Cells& cells) {
  if (!std::filesystem::exists(path)) return false;
  const report::Report report(path);
  const std::optional<report::Launch> launch = launch_for(report, cells);
  if (!launch) return false;
  Figures& figures = item.simulated;
  for (const auto& [name, value] : report.metrics_of(launch->id)) figures[name] = value.number;
  if (!figures.contains(metrics::model_blocks)) return false;
  const auto of = [&](std::string_view name) { return figures.at(std::string(name)); };
  for (const auto& [name, field] : sim::workload_fields()) item.work.*field = of(name);
  figures.emplace(dram_bytes, item.work.dram_bytes);
  figures.emplace(metrics::fp32_flop, of(metrics::fadd) + of(metrics::fmul) + 2 * of(metrics::ffma));
  figures.emplace(metrics::fp64_flop, of(metrics::dadd) + of(metrics::dmul) + 2 * of(metrics::dfma));
  return true;
}

}  // namespace

gpu::Gpu under_profiler(const std::string& name) {
  // In kHz, of the cores and the memory.
  static const std::map<std::string, std::pair<uint64_t, uint64_t>> clocks{{"rtx3080", {1'440'000, 9'251'000}},
                                                                           {"a10", {885'000, 6'251'000}},
                                                                           {"a100", {1'095'000, 1'215'000}},
                                                                           {"h100", {1'600'000, 2'619'000}}};
  gpu::Gpu gpu = gpu::choose(name);
  if (clocks.contains(gpu.short_name)) std::tie(gpu.clock_rate, gpu.memory_clock_rate) = clocks.at(gpu.short_name);
  return gpu;
}

std::vector<Case> load_cases(const std::string& table_path, const std::string& report_folder) {
  std::vector<Case> cases;
  for (const Cells& cells : read_table(table_path)) {
    if (base::value_at(cells, "debug_build") == "yes") continue;
    Case item{cells.contains("program") ? cells.at("program") : base::fold(cells.at("commit") + cells.at("source")),
              cells.at("kernel"), under_profiler(cells.at("gpu"))};
    for (const auto& [name, text] : cells) {
      if (!text.empty() && (short_columns.contains(name) || name.find("__") != std::string::npos))
        item.measured.emplace(base::value_at(short_columns, name).value_or(name), std::stod(text));
    }
    for (const auto& [metric, kilohertz] : {std::pair{metrics::gpc_frequency, &item.gpu.clock_rate},
                                            {metrics::dram_frequency, &item.gpu.memory_clock_rate}}) {
      if (const auto hertz = base::value_at(item.measured, metric)) *kilohertz = static_cast<uint64_t>(*hertz / 1000);
    }
    if (add_simulation(item, format("{}/{}.{}.wgr", report_folder, item.program, item.gpu.short_name), cells))
      cases.push_back(std::move(item));
  }
  return cases;
}

}  // namespace wg::accuracy
