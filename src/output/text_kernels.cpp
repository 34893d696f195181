// The table of kernels, and the advice that could save the most time.
#include <algorithm>

#include "analysis/order_dependence.h"
#include "analysis/overview.h"
#include "analysis/wording.h"
#include "base/format.h"
#include "base/paths.h"
#include "base/text.h"
#include "output/figures.h"
#include "output/text_parts.h"

namespace wg::output {
namespace {

using analysis::AnalysedKernel;

constexpr size_t kernels_on_a_screen = 10;
constexpr size_t kernels_beside_bugs = 3;
constexpr size_t kernel_advice_on_a_screen = 3;
constexpr size_t program_advice_on_a_screen = 2;
// The columns after the kernel's name, with a verdict and without one.
constexpr size_t profile_columns_width = 56;
constexpr size_t trace_columns_width = 44;
constexpr size_t widest_launching_line = 24;

// Bugs come first, and the rest must not push them off the screen.
bool has_located_bug(const analysis::Diagnosis& diagnosis) {
  return std::ranges::any_of(diagnosis.causes(), [](const analysis::Cause& cause) { return !cause.places.empty(); });
}

TableRow kernel_row(std::string label, std::string line, const report::LaunchTotals& totals,
                    const report::LaunchTotals& all) {
  // Keeps the units in line where only some times are marked.
  const char* alignment = all.replayed > 0 && totals.replayed == 0 ? " " : "";
  return {std::move(label), std::move(line), analysis::with_commas(totals.launches),
          total_time_text(totals) + alignment,
          totals.timed > 0 && all.total_ns > 0 ? percent_text(100 * totals.total_ns / all.total_ns) : ""};
}

std::string verdict_text(const analysis::Verdict& verdict) {
  if (!verdict.is_unit) return std::string(verdict.limit);
  return format("{}, {}", verdict.limit, percent_text(verdict.busiest.percent.number, verdict.busiest.percent.origin));
}

// The line that each kernel's longest launches come from. Only for Python, whose kernels' names say little.
KernelLabels launching_lines(const std::vector<analysis::CallerTotals>& callers) {
  std::map<const report::Kernel*, std::vector<analysis::CallerTotals>> by_kernel;
  for (const analysis::CallerTotals& part : callers) {
    if (part.caller->framework != analysis::Framework::none) by_kernel[part.kernel].push_back(part);
  }
  KernelLabels texts;
  for (const auto& [kernel, parts] : by_kernel) {
    const std::vector<analysis::LineTotals> lines = analysis::totals_by_line(parts);
    if (lines.empty()) continue;
    const analysis::Caller& caller = *lines.front().caller;
    const std::string end = (caller.place.line == 0 ? "" : format(":{}", caller.place.line)) +
                            (lines.size() > 1 ? format(" +{}", lines.size() - 1) : "");
    const std::string_view name = caller.place.line == 0 ? caller.function : base::file_name(caller.place.file);
    if (!name.empty()) texts[kernel] = clipped(name, widest_launching_line - end.size()) + end;
  }
  return texts;
}

void write_kernel_table(Page& page, const std::vector<AnalysedKernel>& kernels, size_t shown,
                        const KernelLabels& labels, const KernelLabels& lines, const report::LaunchTotals& all,
                        bool with_verdicts) {
  std::vector<TableRow> rows;
  report::LaunchTotals rest;
  for (const auto& [totals, is_library_call, profile] : kernels) {
    if (rows.size() == shown) {
      rest += totals;
      continue;
    }
    TableRow& row = rows.emplace_back(
        kernel_row(labels.at(totals.kernel), base::value_at(lines, totals.kernel).value_or(""), totals, all));
    if (with_verdicts && is_library_call) {
      row.emplace_back("(library call)");
    } else if (with_verdicts) {
      const auto& sample = profile.sample;
      row.push_back(!sample ? "no counters" : sample->verdict ? verdict_text(*sample->verdict) : "too few counters");
    } else if (totals.timed > 0) {
      row.push_back(time_text(totals.total_ns / static_cast<double>(totals.timed), totals.origin()));
    }
  }
  if (rest.launches > 0) rows.push_back(kernel_row(analysis::counted(kernels.size() - shown, "other"), "", rest, all));
  const Column last = with_verdicts ? Column{"limited by", Column::left} : Column{"average"};
  page.gap();
  page.table({{"kernel", Column::left},
              {"launched at", Column::left},
              {"launches"},
              {all.replayed > 0 ? "time " : "time"},
              {"share"},
              last},
             std::move(rows));
}

void write_order_dependent(Page& page, const std::vector<AnalysedKernel>& kernels, const KernelLabels& labels) {
  std::vector<std::string> names;
  for (const AnalysedKernel& kernel : kernels) {
    if (kernel.profile.is_order_dependent) names.push_back(labels.at(kernel.totals.kernel));
  }
  if (names.empty()) return;
  page.paragraph({{"order-dependent:", Tone::warning},
                  format(" {}, whose {}.", analysis::listed(names), analysis::meaning_of_order_dependence)});
}

// The values that --metrics asked for. One named without a suffix stands for all that begin so.
void write_requested_metrics(Page& page, const AnalysedKernel& kernel, const std::string& label,
                             const std::string& list) {
  if (!kernel.profile.sample) return;
  std::vector<TableRow> rows;
  for (const auto& [name, value] : kernel.profile.sample->metrics) {
    const auto is_listed = [&](const std::string& item) { return base::contains("," + list + ",", "," + item + ","); };
    if (is_listed(name) || is_listed(name.substr(0, name.find('.')))) {
      rows.push_back({name, value_text(value, metrics::unit_of(name))});
    }
  }
  page.gap();
  page.table({{format("{}, launch {}", label, kernel.profile.sample->launch.id), Column::left}, {""}}, std::move(rows));
}

// Returns the kernel of the first finding that is about one, if any is.
const report::Kernel* write_findings(Page& page, const analysis::Diagnosis& diagnosis,
                                     const analysis::Overview& overview, const KernelLabels& labels, bool everything) {
  const bool has_causes = !diagnosis.causes().empty(), has_bugs = has_located_bug(diagnosis);
  std::vector<analysis::Finding> advice;
  size_t kernel_room = has_bugs ? 1 : kernel_advice_on_a_screen;
  size_t program_room = has_bugs ? 0 : program_advice_on_a_screen;
  for (const analysis::Finding& finding : overview.findings) {
    size_t& room = finding.launch ? kernel_room : program_room;
    if (!everything && (room == 0 || overview.is_slight(finding))) continue;
    if (!everything) --room;
    advice.push_back(finding);
  }
  // A line to change is what most people came for.
  std::stable_partition(advice.begin(), advice.end(),
                        [](const analysis::Finding& finding) { return finding.launch.has_value(); });
  write_advice(page, diagnosis.report(), advice, labels);
  page.gap();
  const AnalysedKernel* own = overview.longest_own_kernel();
  const std::string note = overview.note_on_shapes();
  if (const size_t rest = overview.findings.size() - advice.size()) {
    page.line({{format("{} with smaller gains not shown.", analysis::counted(rest, "finding")), Tone::faint}});
  } else if (own == nullptr) {
    page.sentence({"These are all library calls, which have an estimated time and no counters."});
  } else if (const auto& sample = own->profile.sample; advice.empty() && sample && sample->verdict) {
    if (sample->is_well_known()) {
      page.line({has_causes || !note.empty() || sample->has_advice_for_others ? "No advice on the kernels above."
                                                                              : "Nothing to fix."});
    } else if (!has_causes || !analysis::lacks_groups(sample->metrics)) {
      page.line({"Advice takes more counters: ", {analysis::command_for_details(sample->launch), Tone::strong}});
    }
  }
  if (!note.empty()) page.sentence({{note, Tone::faint}});
  const auto first = advice.empty() ? std::nullopt : advice.front().launch;
  return first ? first->kernel : nullptr;
}

}  // namespace

std::string total_time_text(const report::LaunchTotals& totals) {
  if (totals.timed == 0) return totals.completed == 0 ? "unfinished" : "not timed";
  return time_text(totals.total_ns, totals.origin()) + (totals.replayed > 0 ? "*" : "");
}

const report::Kernel& write_kernels(Page& page, const analysis::Diagnosis& diagnosis, const Selection& selection) {
  const report::Report& report = diagnosis.report();
  const size_t room = has_located_bug(diagnosis) ? kernels_beside_bugs : kernels_on_a_screen;
  report::LaunchTotals flushes;
  const std::vector<report::KernelTotals> totals = analysis::kernels_of_program(report, flushes);
  // A row for one other kernel might as well name it.
  size_t shown = selection.everything || totals.size() <= room + 1 ? totals.size() : room;
  const analysis::Overview overview =
      analysis::overview_of(report, selection.everything ? analysis::all_kernels : shown);
  const std::vector<AnalysedKernel>& kernels = overview.kernels;
  const AnalysedKernel* own = overview.longest_own_kernel();
  if (own != nullptr) shown = std::max<size_t>(shown, own - kernels.data() + 1);
  const bool with_verdicts = std::ranges::any_of(
      kernels, [](const AnalysedKernel& kernel) { return kernel.profile.sample && kernel.profile.sample->verdict; });
  const analysis::Callers callers(report);
  const std::vector<analysis::CallerTotals> parts = callers.totals();
  const KernelLabels lines = launching_lines(parts);
  size_t taken = 0;
  for (const auto& [kernel, line] : lines) taken = std::max(taken, width_of(line) + 6);
  taken += with_verdicts ? profile_columns_width : trace_columns_width;
  const size_t label_width = std::max(page.width(), taken + 24) - taken;
  KernelLabels labels = label_kernels(totals, label_width);
  label_operations(labels, parts, label_width);
  write_kernel_table(page, kernels, shown, labels, lines, overview.all, with_verdicts);
  if (flushes.launches > 0) {
    page.sentence({{format("Left out: {} of {} in all, by which a benchmark cleared the L2 cache.",
                           analysis::counted(flushes.launches, "launch"), total_time_text(flushes)),
                    Tone::faint}});
  }
  write_order_dependent(page, kernels, labels);

  if (const auto asked = report.run().settings.find("--metrics"); asked != report.run().settings.end()) {
    for (size_t index = 0; index < shown; ++index) {
      write_requested_metrics(page, kernels[index], labels.at(totals[index].kernel), asked->second);
    }
  }

  const report::Kernel* advised = write_findings(page, diagnosis, overview, labels, selection.everything);
  return advised != nullptr ? *advised : *(own != nullptr ? *own : kernels.front()).totals.kernel;
}

}  // namespace wg::output
