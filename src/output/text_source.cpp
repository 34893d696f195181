// Where a kernel's work is: by opcode, by source line and by instruction.
#include <algorithm>

#include "analysis/advice/location.h"
#include "analysis/sections.h"
#include "base/containers.h"
#include "base/format.h"
#include "base/paths.h"
#include "base/text.h"
#include "output/code_cost.h"
#include "output/figures.h"
#include "output/text_parts.h"

namespace wg::output {
namespace {

constexpr size_t opcodes_by_default = 8;
constexpr size_t lines_by_default = 10;
constexpr size_t instructions_by_default = 6;

// The costliest, in the order given.
void write_costs(Page& page, const std::vector<CodeCost>& costs, size_t limit, const char* heading,
                 report::Origin origin) {
  auto shown = base::transformed(costs, [](const CodeCost& cost) { return &cost; });
  std::ranges::stable_sort(shown, std::greater(), &CodeCost::weight);
  shown.resize(std::min(shown.size(), limit));
  std::ranges::sort(shown);
  const auto count = [](report::Value value) { return value.number > 0 ? value_text(value, "") : ""; };
  std::vector<TableRow> rows;
  for (const CodeCost* cost : shown) {
    const std::string& file = cost->place.file;
    rows.push_back({cost->place.line == 0 ? "" : format("{}:{}", base::file_name(file), cost->place.line),
                    count({cost->samples}), count(cost->instructions), count({cost->sectors, origin}),
                    count({cost->wavefronts, origin}), cost->text});
  }
  page.table({{"line", Column::left}, {"samples"}, {"executed"}, {"sectors"}, {"wavefronts"}, {heading, Column::left}},
             std::move(rows), 5);
  page.gap();
}

}  // namespace

void write_opcodes(Page& page, std::vector<analysis::OpcodeCount> mix, bool everything) {
  double all = 0;
  for (const analysis::OpcodeCount& item : mix) all += item.warp_instructions.number;
  if (all <= 0) return;
  if (!everything) mix.resize(std::min(mix.size(), opcodes_by_default));
  const auto with_share = [&](const analysis::OpcodeCount& item) {
    return item.opcode + " " + percent_text(100 * item.warp_instructions.number / all, item.warp_instructions.origin);
  };
  page.sentence({"  by opcode: " + base::joined(mix, ", ", with_share)});
}

void write_source(Page& page, const report::Report& report, const std::vector<report::Site>& sites, bool everything) {
  if (sites.empty()) return;
  const auto lines = base::transformed(analysis::lines_of(sites), [&](const analysis::Line& line) {
    return cost_of(line.place, source_text(report, line.place), line.metrics);
  });
  const auto instructions = base::transformed(sites, [](const report::Site& site) {
    return cost_of(site.place, analysis::instruction_text(site), site.metrics);
  });
  // Of sectors and wavefronts, which are estimates only where all counts are, as in a sample.
  auto origin = report::Origin::estimated;
  for (const report::Site& site : sites) {
    for (const auto& [name, value] : site.metrics) origin = std::min(origin, value.origin);
  }
  page.paragraph({{"Source", Tone::strong}, everything ? "" : "  The costliest lines and instructions."});
  write_costs(page, lines, everything ? SIZE_MAX : lines_by_default, "source", origin);
  write_costs(page, instructions, everything ? SIZE_MAX : instructions_by_default, "instruction", origin);
}

}  // namespace wg::output
