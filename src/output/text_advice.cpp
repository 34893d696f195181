#include <set>

#include "analysis/framework_terms.h"
#include "base/format.h"
#include "base/text.h"
#include "output/advice_lines.h"
#include "output/figures.h"
#include "output/text_parts.h"

namespace wg::output {
namespace {

constexpr size_t most_other_quotations = 2;

void write_quotation(Page& page, const report::Report& report, const report::Place& place,
                     const std::string& instruction) {
  const std::string source = source_text(report, place);
  const std::string margin = source.empty() ? "      | " : format("{:5} | ", place.line);
  const std::string& quoted = source.empty() ? instruction : source;
  if (!quoted.empty()) page.line({{margin, Tone::faint}, clipped(quoted, page.width() - margin.size())});
}

}  // namespace

std::string source_text(const report::Report& report, const report::Place& place) {
  return base::trimmed(report.source_line(place).value_or(""));
}

void write_advice(Page& page, const report::Report& report, const std::vector<analysis::Finding>& findings,
                  const KernelLabels& labels) {
  std::set<std::string> said;
  std::set<analysis::Framework> lack_lines;
  for (const auto& [advice, launch, saving_ns] : findings) {
    const std::string subject = launch ? labels.at(launch->kernel) : "whole program";
    const std::string place =
        !launch || advice.place.line == 0
            ? ""
            : format("{}:{}: ", path_within({launch->process->run->directory}, advice.place.file), advice.place.line);
    page.paragraph({{place + subject + ":", Tone::warning},
                    format(" {} (up to {} faster)", advice.message, speedup_text(advice.speedup))});
    write_quotation(page, report, advice.place, advice.instruction);
    for (size_t index = 0; index < std::min(advice.other_places.size(), most_other_quotations); ++index)
      write_quotation(page, report, advice.other_places[index], "");
    if (report.was_edited(advice.place) && said.insert(advice.place.file).second)
      page.sentence({"  That file changed after the build, so its lines may have moved. Build again to see them."});
    if (said.insert(advice.fix).second) page.sentence({"  " + advice.fix});
    if (launch && !advice.instruction.empty() && advice.place.line == 0)
      lack_lines.insert(analysis::Callers(report).of(*launch).framework);
    if (!launch || advice.is_located()) continue;
    if (const std::string command = analysis::command_for_details(*launch); said.insert(command).second) {
      page.line({"  To find the line: ", {command, Tone::strong}});
    }
  }
  for (const analysis::Framework framework : lack_lines) {
    page.paragraph({analysis::how_to_get_lines(framework),
                    report.run().is_on_windows() && framework == analysis::Framework::none
                        ? " In Visual Studio, that is CUDA C/C++ > Device > Generate Line Number Information."
                        : ""});
  }
}

}  // namespace wg::output
