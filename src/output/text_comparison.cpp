#include <algorithm>
#include <cmath>

#include "analysis/wording.h"
#include "base/containers.h"
#include "output/figures.h"
#include "output/formats.h"
#include "output/kernel_labels.h"

namespace wg::output {
namespace {

constexpr size_t pairs_by_default = 12;
constexpr size_t explained_by_default = 3;
constexpr size_t reasons_by_default = 5;
constexpr size_t pair_label_width = 44;
constexpr size_t passes_listed_by_default = 20;

std::string ratio_text(const analysis::Change& change, const char* lower, const char* higher) {
  const double before = change.before.number;
  const double after = change.after.number;
  if (before <= 0 || after <= 0) return after > before ? "new" : "gone";
  const double ratio = std::max(before / after, after / before);
  return format("{}{:.{}f}x {}", analysis::estimate_mark(change.after.origin), ratio, ratio < 10 ? 2 : 0,
                after < before ? lower : higher);
}

std::string time_verdict(const std::optional<analysis::Change>& time, const char* mark_of_total = " in all") {
  if (!time) return "not timed";
  if (!time->has_moved()) {
    // Estimates repeat exactly, so even a change that their ranges cannot confirm is worth seeing.
    const bool leans = time->trend == analysis::Trend::too_close && time->after.origin == report::Origin::estimated &&
                       std::abs(time->after.number - time->before.number) > 0.05 * time->before.number;
    return std::string(name_of_time_trend(time->trend)) +
           (leans ? " (" + ratio_text(*time, "faster", "slower") + ")" : "");
  }
  return ratio_text(*time, "faster", "slower") + (time->is_total ? mark_of_total : "");
}

TableRow times_row(const std::string& label, const std::string& shape, const std::string& launches,
                   const std::optional<analysis::Change>& time, const std::string& verdict) {
  const auto text = [](report::Value value) { return time_text(value.number, value.origin); };
  return {label, shape, launches, time ? text(time->before) : "", time ? text(time->after) : "", verdict};
}

std::string either_way(std::string_view before, std::string_view after) {
  return before == after ? std::string(after) : format("{} → {}", before, after);
}

class PairLabels {
 public:
  explicit PairLabels(const analysis::Difference& difference) {
    std::vector<report::KernelTotals> kernels;
    for (const auto& [pair, time] : difference.pairs) {
      const report::Kernel* kernel = pair.after.front()->kernel;
      if (shapes_[kernel]++ == 0) kernels.push_back({{}, kernel});
    }
    labels_ = label_kernels(kernels, pair_label_width);
  }

  std::string name(const analysis::Pair& pair) const {
    const std::string old_name =
        analysis::listed(base::transformed(pair.before, [](auto* group) { return group->kernel->name; }));
    const report::Kernel* kernel = pair.after.front()->kernel;
    return (old_name == kernel->name ? "" : old_name + " → ") + labels_.at(kernel);
  }

  // Only where it tells rows apart, or changed.
  std::string shape(const analysis::Pair& pair) const {
    const std::string now = analysis::shapes_text(pair.after);
    const std::string text = either_way(analysis::shapes_text(pair.before), now);
    return shapes_.at(pair.after.front()->kernel) > 1 || text != now || pair.after.size() > 1 ? text : "";
  }

 private:
  KernelLabels labels_;
  std::map<const report::Kernel*, size_t> shapes_;
};

// Returns whether there were any.
bool write_reasons(Page& page, const analysis::PairDifference& difference, const PairLabels& labels, bool everything) {
  const auto& [pair, time] = difference;
  const auto [changes, reasons, old_limit, limit, fixed, arisen] = analysis::explanation_of(pair, false);
  if ((everything ? changes : reasons).empty() && fixed.empty() && arisen.empty()) return false;
  const std::string shape = labels.shape(pair);
  page.paragraph({{labels.name(pair) + (shape.empty() ? "" : " " + shape) + ":", Tone::strong},
                  " " + time_verdict(time),
                  old_limit.empty() || limit.empty() ? "" : format("; limited by {}", either_way(old_limit, limit))});
  for (const analysis::Advice& advice : fixed) page.sentence({format("  fixed: {} ({})", advice.message, advice.id)});
  for (const analysis::Advice& advice : arisen) {
    page.sentence({{"  new:", Tone::warning}, format(" {} ({})", advice.message, advice.id)});
  }
  std::vector<TableRow> rows;
  for (const auto& [metric, change] : everything ? changes : reasons) {
    if (!everything && rows.size() == reasons_by_default) break;
    const metrics::MetricInfo* info = metrics::find_in_catalogue(metric);
    const std::string label =
        info == nullptr ? metric : format("{}: {}", info->part.empty() ? info->section : info->part, info->label);
    const std::string_view unit = metrics::unit_of(metric);
    rows.push_back({everything ? metric : label, value_text(change.before, unit), "→", value_text(change.after, unit),
                    ratio_text(change, "less", "more") + (change.is_total ? " in all" : "")});
  }
  page.table({{"", Column::left}, {""}, {""}, {""}, {"", Column::left}}, std::move(rows));
  return true;
}

void write_unmatched(Page& page, const char* heading, const analysis::Groups& groups, bool everything) {
  if (groups.empty()) return;
  const auto names = base::transformed(groups, &analysis::GroupSummary::label);
  page.paragraph({{heading, Tone::strong}, " " + analysis::listed(names, everything ? SIZE_MAX : reasons_by_default)});
}

// In full: a budget can be missed by less than three digits show.
std::string exact_text(const report::Value& value, std::string_view metric) {
  const std::string_view unit = metrics::unit_of(metric);
  const bool is_whole = value.number >= 1000 && value.number < 0x1p63;
  return format("{}{}{}", analysis::estimate_mark(value.origin),
                is_whole ? analysis::with_commas(std::llround(value.number)) : format("{:.5g}", value.number),
                unit.empty()        ? ""
                : unit == "percent" ? " %"
                                    : " " + std::string(unit));
}

std::string ruling_text(const analysis::Ruling& ruling) {
  if (!ruling.value) return ruling.remark;
  std::string text = format("{} is {} ({})", ruling.metric, exact_text(*ruling.value, ruling.metric),
                            report::name_of(ruling.value->origin));
  if (ruling.baseline) text += format(", against {} in the baseline", exact_text(*ruling.baseline, ruling.metric));
  if (ruling.limit) {
    text += format("; the {} allowed is {}", ruling.is_upper_limit ? "most" : "least",
                   exact_text({*ruling.limit}, ruling.metric));
  }
  return text;
}

}  // namespace

void write_difference(Page& page, const analysis::Difference& difference, bool everything) {
  page.sentence(
      {{"warpglass:", Tone::strong}, format(" A is {}; B is {}", difference.source_before, difference.source_after)});
  for (const std::string& caveat : difference.caveats) page.sentence({{"  " + caveat, Tone::warning}});

  const PairLabels labels(difference);
  std::vector<TableRow> rows;
  for (const auto& [pair, time] : difference.pairs) {
    if (!everything && rows.size() == pairs_by_default) break;
    const std::string launches =
        either_way(analysis::with_commas(launches_in(pair.before)), analysis::with_commas(launches_in(pair.after)));
    rows.push_back(times_row(labels.name(pair), labels.shape(pair), launches, time, time_verdict(time)));
  }
  if (const size_t rest = difference.pairs.size() - rows.size()) rows.push_back({format("{} more (--all)", rest)});
  if (const auto& total = difference.total_time) {
    rows.push_back(times_row("all launches together", "", "", total, time_verdict(total, "")));
  }
  page.gap();
  page.table({{"kernel", Column::left}, {"grid/block", Column::left}, {"launches"}, {"A"}, {"B"}, {"", Column::left}},
             std::move(rows));

  size_t explained = 0;
  for (const analysis::PairDifference& pair : difference.pairs) {
    if (!everything && explained == explained_by_default) {
      page.paragraph({{"--all says what changed in the other kernels too.", Tone::faint}});
      break;
    }
    if (write_reasons(page, pair, labels, everything)) ++explained;
  }
  write_unmatched(page, "Only in A:", difference.only_before, everything);
  write_unmatched(page, "Only in B:", difference.only_after, everything);
  if (difference.only_before.empty() || difference.only_after.empty()) return;
  page.sentence({"To compare a kernel that was renamed, add --pair OLD=NEW."});
}

void write_rulings(Page& page, const analysis::Judgement& judgement, bool everything) {
  const auto& [rulings, caveats] = judgement;
  const size_t failures = std::ranges::count(rulings, false, &analysis::Ruling::passed);
  const size_t skipped = std::ranges::count(rulings, false, &analysis::Ruling::is_compared);
  const bool lists_passes = everything || (failures == 0 && rulings.size() <= passes_listed_by_default);
  for (const analysis::Ruling& ruling : rulings) {
    if (ruling.passed && ruling.is_compared && !lists_passes) continue;
    page.sentence({!ruling.passed       ? Span("FAIL ", Tone::problem)
                   : ruling.is_compared ? Span("ok   ")
                                        : Span("skip ", Tone::warning),
                   {ruling.subject.empty() ? "" : ruling.subject + ": ", Tone::strong},
                   ruling_text(ruling)});
  }
  page.gap();
  for (const std::string& caveat : caveats) page.sentence({{caveat, Tone::warning}});
  page.sentence(
      {{"warpglass:", Tone::strong},
       format(" {} passed, {} failed", analysis::counted(rulings.size() - failures - skipped, "check"), failures),
       skipped == 0 ? "" : format(", {} not compared", analysis::counted(skipped, "kernel"))});
}

}  // namespace wg::output
