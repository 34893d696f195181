// All that is known of a kernel, for each grid and block that it was launched with.
#include <algorithm>
#include <utility>

#include "analysis/advice/waste.h"
#include "analysis/wording.h"
#include "output/figures.h"
#include "output/text_parts.h"
#include "platform/format.h"

namespace wg::output {
namespace {

constexpr size_t instances_by_default = 4;
constexpr size_t shapes_by_default = 3;
constexpr size_t lines_by_default = 12;
constexpr size_t signature_rows = 3;

std::string shape_text(const report::Shape& shape) {
  if (shape[2] != 1) return format("{}x{}x{}", shape[0], shape[1], shape[2]);
  return shape[1] != 1 ? format("{}x{}", shape[0], shape[1]) : std::to_string(shape[0]);
}

void write_group_heading(Page& page, const report::LaunchGroup& group, const analysis::LaunchProfile& profile) {
  const report::Launch& launch = profile.launch;
  std::string times = total_time_text(group);
  if (group.shortest_ns && group.longest_ns && group.timed > 1) {
    const auto origin = group.estimated > 0 ? report::Origin::estimated : report::Origin::measured;
    times += format(" in all, from {} to {} each", time_text(*group.shortest_ns, origin),
                    time_text(*group.longest_ns, origin));
  }
  page.gap();
  page.sentence({{format("grid {}, block {}:", shape_text(launch.grid), shape_text(launch.block)), Tone::strong},
                 format(" {}, {}.", analysis::counted(group.launches, "launch"), times),
                 profile.verdict ? format(" Limited by {}.", profile.verdict->limit) : "",
                 group.launches > 1 ? format(" The figures are of launch {}.", launch.id) : ""});
}

// A section whose counts are all zero says nothing, and is left out.
void write_sections(Page& page, const analysis::LaunchProfile& profile, bool everything) {
  std::vector<TableRow> rows;
  std::string_view section;
  const auto add = [&](std::string_view its_section, const std::string& label, const std::string& name) {
    const report::Value& value = profile.metrics.at(name);
    if (value.number == 0 && !everything && !name.starts_with("l1tex__data_bank_conflicts")) return;
    const bool is_replayed = name == report::duration_metric && profile.launch.timing == "replayed";
    rows.push_back({std::string(std::exchange(section, its_section) == its_section ? "" : its_section), label,
                    value_text(value, analysis::unit_of(name)) + (is_replayed ? "*" : ""),
                    everything && label != name ? name : ""});
  };
  for (const analysis::Load& load : analysis::loads_in(profile.metrics))
    add("use of peak", load.unit->label, load.unit->name);
  for (const analysis::MetricInfo& metric : analysis::catalogue()) {
    if (metric.section != analysis::limit_section && profile.metrics.contains(metric.name)) {
      add(metric.section, metric.label, metric.name);
    }
  }
  for (const auto& [name, value] : profile.metrics) {
    if (analysis::find_metric(name) == nullptr) add("other", name, name);
  }
  page.gap();
  page.table({{"", Column::left}, {"", Column::left}, {""}, {"", Column::left}}, std::move(rows), Page::no_column);
}

struct LineCost {
  const analysis::Line* line;
  double sectors;
  double wavefronts;
  double samples;
  std::optional<report::Value> instructions;

  // Sampled time is the best measure. Without it, each unit of work counts alike.
  auto weight() const { return std::pair(samples, sectors + wavefronts + (instructions ? instructions->number : 0)); }
};

LineCost cost_of(const analysis::Line& line) {
  const auto instructions = line.metrics.find("smsp__inst_executed.sum");
  return {&line, analysis::sum_for_both(line.metrics, analysis::global_sectors),
          analysis::sum_for_both(line.metrics, analysis::shared_wavefronts),
          analysis::number_in(line.metrics, "smsp__pcsamp_sample_count").value_or(0),
          instructions == line.metrics.end() ? std::nullopt : std::optional(instructions->second)};
}

void write_lines(Page& page, const report::Report& report, const std::vector<report::Site>& sites, size_t limit) {
  const std::vector<analysis::Line> lines = analysis::lines_of(sites);
  std::vector<LineCost> costs(lines.size());
  std::ranges::transform(lines, costs.begin(), cost_of);
  std::ranges::stable_sort(costs, std::greater(), &LineCost::weight);
  costs.resize(std::min(costs.size(), limit));
  std::ranges::sort(costs, {}, &LineCost::line);
  const auto count = [](double number) { return number > 0 ? value_text({number}, "") : ""; };
  std::vector<TableRow> rows;
  for (const LineCost& cost : costs) {
    const std::string place = place_text(cost.line->place, report.run());
    rows.push_back({place.substr(place.rfind('/') + 1), count(cost.samples),
                    cost.instructions ? value_text(*cost.instructions, "") : "", count(cost.sectors),
                    count(cost.wavefronts), source_text(report, cost.line->place)});
  }
  page.gap();
  page.table({{"line", Column::left}, {"samples"}, {"instructions"}, {"sectors"}, {"wavefronts"}, {"", Column::left}},
             std::move(rows), 5);
}

void write_group(Page& page, const report::Report& report, const report::LaunchGroup& group, bool everything) {
  const analysis::LaunchProfile profile = analysis::profile_of(report, group);
  write_group_heading(page, group, profile);
  std::vector<LabelledAdvice> advice;
  advice.reserve(profile.advice.size());
  for (const analysis::Advice& item : profile.advice)
    advice.push_back({profile.launch.kernel->name, item, profile.launch});
  write_advice(page, report, advice);
  write_sections(page, profile, everything);
  if (group.detailed_launch) {
    write_lines(page, report, report.sites_of(*group.detailed_launch), everything ? SIZE_MAX : lines_by_default);
  }
  if (profile.has_counters) return;
  page.gap();
  page.line({"  To collect counters: ", {analysis::command_for_details(profile.launch), Tone::strong}});
}

// How many of `count` items to show; says so if that is not all.
size_t limit_with_note(Page& page, size_t count, size_t limit, std::string_view noun) {
  if (count <= limit) return count;
  page.gap();
  page.sentence({{format("Showing the {} longest of {}; --all shows the rest.", limit, analysis::counted(count, noun)),
                  Tone::faint}});
  return limit;
}

}  // namespace

void write_kernel_detail(Page& page, const report::Report& report, const Selection& selection) {
  const auto limit = [&](size_t usual) { return selection.everything ? SIZE_MAX : usual; };
  std::vector<report::KernelTotals> kernels = selected_kernels(report, selection);
  kernels.resize(limit_with_note(page, kernels.size(), limit(instances_by_default), "kernel"));
  for (const report::KernelTotals& kernel : kernels) {
    page.gap();
    page.sentence({{clipped(kernel.kernel->signature, limit(signature_rows * page.width())), Tone::strong}});
    std::vector<report::LaunchGroup> groups = report.groups_of(*kernel.kernel);
    groups.resize(limit_with_note(page, groups.size(), limit(shapes_by_default), "shape"));
    for (const report::LaunchGroup& group : groups) write_group(page, report, group, selection.everything);
  }
}

}  // namespace wg::output
