// ncu's source and session pages.
#include <algorithm>

#include "analysis/advice/waste.h"
#include "analysis/launch_profile.h"
#include "base/text.h"
#include "compat/ncu_output.h"
#include "compat/ncu_tables.h"
#include "output/page.h"

namespace wg::compat {
namespace {

struct SourceColumn {
  std::string heading;
  std::function<double(const report::Metrics&)> count;
};

// ncu's shorter names for the reasons to stall.
constexpr std::pair<std::string_view, std::string_view> stall_spellings[] = {
    {"_scoreboard", "_sb"},         {"math_pipe_throttle", "math"}, {"_throttle", ""},
    {"no_instructions", "no_inst"}, {"dispatch_stall", "dispatch"}, {"imc_miss", "imc"},
    {"sleeping", "sleep"}};

// Those that any of the instructions has.
std::vector<SourceColumn> source_columns(const std::vector<report::Site>& sites) {
  const auto metric = [](std::string_view name) {
    return [name](const report::Metrics& known) { return analysis::count_in(known, name); };
  };
  const auto transactions = [](metrics::Space space) {
    return [space](const report::Metrics& known) { return analysis::transactions_in(known, space); };
  };
  std::vector<SourceColumn> columns = {{"Warp Stall Sampling (All Samples)", metric(metrics::pc_samples)},
                                       {"# Samples", metric(metrics::pc_samples)},
                                       {"Instructions Executed", metric(metrics::warp_instructions)},
                                       {"Thread Instructions Executed", metric(metrics::thread_instructions)},
                                       {"Divergent Branches", metric(metrics::divergent_branches)},
                                       {"L1 Wavefronts Shared", transactions(metrics::Space::shared)},
                                       {"L2 Theoretical Sectors Global", transactions(metrics::Space::global)},
                                       {"L2 Theoretical Sectors Local", transactions(metrics::Space::local)}};
  for (const metrics::MetricInfo& stall : metrics::all_metrics()) {
    if (stall.samples.empty()) continue;
    std::string name = base::replaced(stall.samples, "smsp__pcsamp_warps_issue_stalled", "stall");
    for (const auto& [ours, theirs] : stall_spellings) name = base::replaced(name, ours, theirs);
    columns.push_back({name, metric(stall.samples)});
  }
  std::erase_if(columns, [&](const SourceColumn& column) {
    return std::ranges::none_of(sites, [&](const report::Site& site) { return column.count(site.metrics) > 0; });
  });
  return columns;
}

void write_page_table(const Printout& printout, const NcuPrinting& printing, const Cells& headings,
                      const std::vector<Cells>& rows) {
  if (!printing.csv) return write_ncu_table(printout.out, headings, rows);
  printout.write_csv_row(in_quotes(headings));
  for (const Cells& row : rows) printout.write_csv_row(in_quotes(row));
}

void write_title(const Printout& printout, const NcuPrinting& printing, const Cells& cells) {
  if (printing.csv) return printout.write_csv_row(in_quotes(cells));
  printout.out << output::printable(base::joined(cells, "  ")) << '\n';
}

}  // namespace

bool write_ncu_source(const Printout& printout, const report::Launch& launch, const std::string& name,
                      const NcuPrinting& printing) {
  const std::vector<report::Site> sites = printout.report.sites_of(launch.id);
  if (sites.empty()) return false;
  const std::vector<SourceColumn> columns = source_columns(sites);
  const Cells headings = base::transformed(columns, &SourceColumn::heading);
  const auto counts_in = [&](const report::Metrics& known) {
    return base::transformed(columns,
                             [&](const SourceColumn& column) { return format("{:.0f}", column.count(known)); });
  };
  const auto cells_of = [&](const report::Site& site) {
    return Cells{format("0x{:x}", site.position), site.instruction} + counts_in(site.metrics);
  };
  const Cells mark = launch.is_simulated() ? Cells{std::string(import::simulated_mark)} : Cells{};
  if (!printing.source.starts_with("cuda")) {
    write_title(printout, printing, Cells{"Kernel Name", name} + mark);
    write_page_table(printout, printing, Cells{"Address", "Source"} + headings, base::transformed(sites, cells_of));
    return true;
  }
  const bool has_instructions = printing.source != "cuda";
  std::map<report::Place, std::vector<const report::Site*>> by_line;
  for (const report::Site& site : sites) by_line[site.place].push_back(&site);
  report::ByName<std::vector<Cells>> files;
  for (const analysis::Line& line : analysis::lines_of(sites)) {
    if (line.place.line == 0) continue;
    std::vector<Cells>& rows = files[line.place.file];
    const Cells source = {std::to_string(line.place.line), printout.report.source_line(line.place).value_or("")};
    rows.push_back(source + Cells(has_instructions ? 2 : 0, "-") + counts_in(line.metrics));
    if (!has_instructions) continue;
    for (const report::Site* site : by_line[line.place]) rows.push_back(Cells(2) + cells_of(*site));
  }
  for (const auto& [path, rows] : files) {
    write_title(printout, printing, {"File Path", path});
    write_title(printout, printing, Cells{"Function Name", name} + mark);
    const Cells start = has_instructions ? Cells{"Line No", "Source", "Address", "Source"} : Cells{"Line No", "Source"};
    write_page_table(printout, printing, start + headings, rows);
  }
  return !files.empty();
}

void write_ncu_session(const Printout& printout, const NcuPrinting& printing) {
  const report::Run& run = printout.report.run();
  const auto write_part = [&](const char* title, const Cells& headings, const std::vector<Cells>& rows) {
    printout.out << title << '\n';
    write_page_table(printout, printing, headings, rows);
    if (printing.csv) printout.out << '\n';
  };
  std::vector<Cells> rows = {{"Application Command Line", run.command}, {"Working Directory", run.directory}};
  for (const auto& [name, value] : run.settings) {
    if (name.starts_with("--")) rows.push_back({name.substr(2), value});
  }
  write_part("Launch Settings", {"Launch Attribute", "Value"}, rows);
  const std::string host = run.is_simulated() ? format("{} ({})", run.host, import::simulated_mark) : run.host;
  write_part("Session Info", {"Session Attribute", "Value"}, {{"Host Name", host}, {"Profiler", run.tool}});
  write_part("Processes", {"Process Id", "Process Name"},
             base::transformed(printout.report.processes(), [](const auto& entry) {
               return Cells{std::to_string(entry.second.pid), ncu_process_name(entry.second)};
             }));

  Cells headings = {"Device Attribute"};
  report::ByName<Cells> attributes;
  const auto set = [&](const std::string& name, std::string value) {
    Cells& row = attributes.try_emplace(name, printout.report.devices().size()).first->second;
    row[headings.size() - 2] = std::move(value);
  };
  for (const auto& [id, device] : printout.report.devices()) {
    headings.push_back(format("Device {}", device.ordinal));
    set("display_name", device.name);
    for (const auto& [name, value] : device.attributes) set(name, format("{}", value));
  }
  write_part("Device Attributes", headings,
             base::transformed(attributes, [](const auto& row) { return Cells{row.first} + row.second; }));
}

}  // namespace wg::compat
