// All that is known of a kernel, for each grid and block that it was launched with.
#include <algorithm>
#include <utility>

#include "analysis/order_dependence.h"
#include "analysis/sections.h"
#include "analysis/simulated_counts.h"
#include "analysis/wording.h"
#include "base/containers.h"
#include "base/format.h"
#include "output/figures.h"
#include "output/text_parts.h"

namespace wg::output {
namespace {

constexpr size_t instances_by_default = 4;
constexpr size_t shapes_by_default = 3;
constexpr size_t signature_rows = 3;
constexpr const char* simulated_mark = "^";  // Only beside measured figures.

void write_group_heading(Page& page, const report::LaunchGroup& group, const analysis::LaunchProfile& profile,
                         bool has_causes) {
  const report::Launch& launch = profile.launch;
  std::string times = total_time_text(group);
  if (group.shortest_ns && group.longest_ns && group.timed > 1) {
    times += format(" in all, from {} to {} each", time_text(*group.shortest_ns, group.origin()),
                    time_text(*group.longest_ns, group.origin()));
  }
  if (launch.is_library_call()) {
    page.paragraph(
        {{"library call:", Tone::strong}, format(" {}, {}.", analysis::counted(group.launches, "launch"), times)});
    return page.sentence(
        {"The simulator computes its result on the CPU, and estimates its time from the GPU's peak "
         "rates. It has no grid, block or counters."});
  }
  page.paragraph({{format("grid {}, block {}:", analysis::shape_text(launch.grid), analysis::shape_text(launch.block)),
                   Tone::strong},
                  format(" {}, {}.", analysis::counted(group.launches, "launch"), times),
                  profile.is_well_known() && profile.advice.empty() && !profile.has_advice_for_others && !has_causes
                      ? " Nothing to fix."
                      : "",
                  group.launches > 1 ? format(" The figures are of launch {}.", launch.id) : ""});
  if (const std::string note = analysis::note_on_simulated_counts(launch, profile.metrics); !note.empty()) {
    page.sentence({format("  {} {} marks an exact count from the simulator.", note, simulated_mark)});
  }
  if (analysis::is_order_dependent(profile.metrics)) {
    page.sentence({{"  order-dependent:", Tone::warning}, format(" {}.", analysis::meaning_of_order_dependence)});
  }
}

// Most of a kernel's counts are zero, and say nothing.
bool is_telling(const analysis::Figure& figure) {
  return figure.value.number != 0 || figure.metric->name.ends_with("_hit_rate.pct");
}

void write_section(Page& page, const analysis::Section& section, const report::Launch& launch,
                   const Selection& selection) {
  const metrics::MetricInfo* last = nullptr;
  for (const analysis::Figure& figure : section.figures) {
    if (!selection.everything && !is_telling(figure)) continue;
    if (last == nullptr)
      page.paragraph(
          {{std::string(section.title), Tone::strong}, section.summary.empty() ? "" : "  " + section.summary});
    const metrics::MetricInfo& metric = *figure.metric;
    const bool is_replayed = metric.name == metrics::duration && launch.timing == record::Timing::replayed;
    const std::string_view part = last == nullptr || last->part != metric.part ? metric.part : "";
    last = &metric;
    const std::string margin =
        metric.part.empty() ? "" : format("{:{}}  ", part, std::max<size_t>(metric.part.size(), 6));
    const bool is_joined = figure.value.origin == report::Origin::simulated && !launch.is_simulated();
    page.line({format("  {:44}{:>16}", margin + std::string(metric.label),
                      value_text(figure.value, metric.unit) + (is_replayed ? "*"
                                                               : is_joined ? simulated_mark
                                                                           : ""))});
    if (selection.explain) page.sentence({{format("    {} ({})", metric.meaning, metric.name), Tone::faint}});
  }
}

// Those that the catalogue lacks. Another profiler's report may hold thousands, so they wait to be asked for.
void write_other_metrics(Page& page, const analysis::LaunchProfile& profile, bool everything) {
  const auto& settings = profile.launch.process->run->settings;
  std::vector<TableRow> rows;
  for (const auto& [name, value] : profile.metrics) {
    if (metrics::find_in_catalogue(name) == nullptr) rows.push_back({name, value_text(value, metrics::unit_of(name))});
  }
  if (rows.empty() || !(everything || settings.contains("--metrics"))) return;
  page.gap();
  page.line({{"Other metrics", Tone::strong}});
  page.table({{"", Column::left}, {""}}, std::move(rows), Page::no_column);
}

void write_group(Page& page, const report::Report& report, const report::LaunchGroup& group, const Selection& selection,
                 bool has_causes) {
  const analysis::LaunchProfile profile = analysis::profile_of(report, group);
  write_group_heading(page, group, profile, has_causes);
  if (profile.launch.is_library_call()) return write_call_stack(page, report, profile.launch, selection.everything);
  const auto as_finding = [&](const analysis::Advice& advice) { return analysis::Finding{advice, profile.launch}; };
  write_advice(page, report, base::transformed(profile.advice, as_finding),
               {{profile.launch.kernel, profile.launch.kernel->name}});
  write_call_stack(page, report, profile.launch, selection.everything);
  const std::vector<report::Site> sites =
      group.detailed_launch ? report.sites_of(*group.detailed_launch) : profile.sites;
  for (const analysis::Section& section : analysis::sections_of(profile)) {
    write_section(page, section, profile.launch, selection);
    if (section.id == "instructions")
      write_opcodes(page, analysis::instruction_mix(sites, profile.metrics), selection.everything);
  }
  write_source(page, report, sites, selection.everything);
  write_other_metrics(page, profile, selection.everything);
  if (profile.is_well_known()) return;
  page.gap();
  page.line({"To collect all counters: ", {analysis::command_for_details(profile.launch), Tone::strong}});
}

// How many of `count` items to show; says so if that is not all.
size_t limit_with_note(Page& page, size_t count, size_t limit, std::string_view noun) {
  if (count <= limit) return count;
  page.paragraph({{format("Showing the {} longest of {}; --all shows the rest.", limit, analysis::counted(count, noun)),
                   Tone::faint}});
  return limit;
}

}  // namespace

void write_kernel_detail(Page& page, const report::Report& report, const Selection& selection, bool has_causes) {
  const auto limit = [&](size_t usual) { return selection.everything ? SIZE_MAX : usual; };
  std::vector<report::KernelTotals> kernels = selected_kernels(report, selection);
  kernels.resize(limit_with_note(page, kernels.size(), limit(instances_by_default), "kernel"));
  bool has_figures = false;
  for (const report::KernelTotals& kernel : kernels) {
    page.paragraph({{clipped(kernel.kernel->signature, limit(signature_rows * page.width())), Tone::strong}});
    std::vector<report::LaunchGroup> groups = report.groups_of(*kernel.kernel);
    groups.resize(limit_with_note(page, groups.size(), limit(shapes_by_default), "shape"));
    for (const report::LaunchGroup& group : groups) write_group(page, report, group, selection, has_causes);
    has_figures |= !report.launch(groups.at(0).first_launch).is_library_call();
  }
  if (selection.everything || selection.explain || !has_figures) return;
  page.paragraph({{"--explain says what each figure means, and --all leaves nothing out.", Tone::faint}});
}

}  // namespace wg::output
