// The table of kernels, and the advice that could save the most time.
#include <algorithm>

#include "analysis/wording.h"
#include "output/figures.h"
#include "output/kernel_labels.h"
#include "output/text_parts.h"
#include "platform/format.h"

namespace wg::output {
namespace {

constexpr size_t kernels_on_a_screen = 10;
constexpr size_t advice_on_a_screen = 3;
// Advice that could save less than this share of all kernels' time waits for -k or --all.
constexpr double least_share_saved = 0.01;
// The columns after the kernel's name, with a verdict and without one.
constexpr size_t profile_columns_width = 56;
constexpr size_t trace_columns_width = 44;

struct AnalysedKernel {
  report::KernelTotals totals;
  analysis::KernelProfile profile;
};

report::Origin origin_of(const report::LaunchTotals& totals) {
  return totals.estimated > 0 ? report::Origin::estimated : report::Origin::measured;
}

TableRow kernel_row(std::string label, const report::LaunchTotals& totals, const report::LaunchTotals& all) {
  // Keeps the units in line where only some times are marked.
  const char* alignment = all.replayed > 0 && totals.replayed == 0 ? " " : "";
  return {std::move(label), analysis::with_commas(totals.launches), total_time_text(totals) + alignment,
          totals.timed > 0 && all.total_ns > 0 ? percent_text(100 * totals.total_ns / all.total_ns) : ""};
}

void write_kernel_table(Page& page, const std::vector<AnalysedKernel>& kernels, size_t shown,
                        const KernelLabels& labels, const report::LaunchTotals& all, bool with_verdicts) {
  std::vector<TableRow> rows;
  report::LaunchTotals rest;
  for (const auto& [totals, profile] : kernels) {
    if (rows.size() == shown) {
      rest += totals;
      continue;
    }
    TableRow& row = rows.emplace_back(kernel_row(labels.at(totals.kernel), totals, all));
    if (with_verdicts) {
      row.push_back(profile.sample && profile.sample->verdict ? verdict_text(*profile.sample->verdict) : "no counters");
    } else if (totals.timed > 0) {
      row.push_back(time_text(totals.total_ns / static_cast<double>(totals.timed), origin_of(totals)));
    }
  }
  if (rest.launches > 0) rows.push_back(kernel_row(analysis::counted(kernels.size() - shown, "other"), rest, all));
  const Column last = with_verdicts ? Column{"limited by", Column::left} : Column{"average"};
  page.gap();
  page.table({{"kernel", Column::left}, {"launches"}, {all.replayed > 0 ? "time " : "time"}, {"share"}, last},
             std::move(rows));
}

// The values that --metrics asked for. One named without a suffix stands for all that begin so.
void write_requested_metrics(Page& page, const AnalysedKernel& kernel, const std::string& label,
                             const std::string& list) {
  if (!kernel.profile.sample) return;
  std::vector<TableRow> rows;
  for (const auto& [name, value] : kernel.profile.sample->metrics) {
    const auto is_listed = [&](const std::string& item) {
      return ("," + list + ",").find("," + item + ",") != std::string::npos;
    };
    if (is_listed(name) || is_listed(name.substr(0, name.find('.')))) {
      rows.push_back({name, value_text(value, analysis::unit_of(name))});
    }
  }
  page.gap();
  page.table({{format("{}, launch {}", label, kernel.profile.sample->launch.id), Column::left}, {""}}, std::move(rows));
}

std::vector<const analysis::KernelAdvice*> ranked_advice(const std::vector<AnalysedKernel>& kernels) {
  std::vector<const analysis::KernelAdvice*> ranked;
  for (const AnalysedKernel& kernel : kernels) {
    for (const analysis::KernelAdvice& item : kernel.profile.advice) ranked.push_back(&item);
  }
  std::ranges::stable_sort(ranked, std::greater(), &analysis::KernelAdvice::saving_ns);
  return ranked;
}

}  // namespace

std::string total_time_text(const report::LaunchTotals& totals) {
  if (totals.timed == 0) return totals.completed == 0 ? "unfinished" : "not timed";
  return time_text(totals.total_ns, origin_of(totals)) + (totals.replayed > 0 ? "*" : "");
}

std::string verdict_text(const analysis::Verdict& verdict) {
  if (!verdict.is_unit) return std::string(verdict.limit);
  return format("{}, {}", verdict.limit, percent_text(verdict.busiest.percent.number, verdict.busiest.percent.origin));
}

const report::Kernel& write_kernels(Page& page, const report::Report& report, const Selection& selection) {
  const std::vector<report::KernelTotals> totals = report.kernel_totals();
  report::LaunchTotals all;
  for (const report::KernelTotals& kernel : totals) all += kernel;
  // A row for one other kernel might as well name it.
  const size_t shown =
      selection.everything || totals.size() <= kernels_on_a_screen + 1 ? totals.size() : kernels_on_a_screen;

  std::vector<AnalysedKernel> kernels;
  bool with_verdicts = false;
  for (const report::KernelTotals& kernel : totals) {
    const bool matters = kernels.size() < shown || kernel.total_ns > least_share_saved * all.total_ns;
    kernels.push_back({kernel, matters ? analysis::profile_of(report, *kernel.kernel) : analysis::KernelProfile{}});
    with_verdicts |= kernels.back().profile.sample && kernels.back().profile.sample->verdict;
  }
  const size_t label_width = page.width() - (with_verdicts ? profile_columns_width : trace_columns_width);
  const KernelLabels labels = label_kernels(totals, std::max<size_t>(label_width, 24));
  write_kernel_table(page, kernels, shown, labels, all, with_verdicts);

  if (const auto asked = report.run().settings.find("--metrics"); asked != report.run().settings.end()) {
    for (size_t index = 0; index < shown; ++index) {
      write_requested_metrics(page, kernels[index], labels.at(totals[index].kernel), asked->second);
    }
  }

  const auto ranked = ranked_advice(kernels);
  std::vector<LabelledAdvice> advice;
  for (const analysis::KernelAdvice* item : ranked) {
    const bool fits = advice.size() < advice_on_a_screen && item->saving_ns >= least_share_saved * all.total_ns;
    if (fits || selection.everything) advice.push_back({labels.at(item->launch.kernel), item->advice, item->launch});
  }
  write_advice(page, report, advice);
  if (ranked.size() > advice.size()) {
    page.gap();
    page.line({{format("{} with smaller gains not shown.", analysis::counted(ranked.size() - advice.size(), "finding")),
                Tone::faint}});
  }
  return advice.empty() ? *totals.front().kernel : *advice.front().launch.kernel;
}

}  // namespace wg::output
