// What the first view shows. Only the advice reads counts for each instruction, so the rest never waits for those.
#include "analysis/order_dependence.h"
#include "analysis/simulated_counts.h"
#include "output/diagnostics.h"
#include "server/resources/resources.h"

namespace wg::server {
namespace {

constexpr int64_t most_causes = 60;
constexpr size_t most_findings = 40;
constexpr size_t kernels_with_advice = 20;
constexpr int64_t kernels_in_page = 100;
constexpr int64_t activities_in_page = 100;

// Of the shape with counters that takes the most time.
report::Id best_known_launch(const std::vector<report::LaunchGroup>& groups) {
  for (const report::LaunchGroup& group : groups) {
    if (group.counted_launch || group.detailed_launch) return analysis::best_known_launch(group);
  }
  return groups.at(0).first_launch;
}

Json kernel_json(OpenReport& open, const report::KernelTotals& totals) {
  const std::vector<report::LaunchGroup> groups = open.report().groups_of(*totals.kernel);
  const report::Launch launch = open.launch(best_known_launch(groups));
  const bool varies = std::ranges::any_of(
      groups, [&](const report::LaunchGroup& group) { return analysis::is_order_dependent(open.report(), group); });
  Json row = {{"id", totals.kernel->id},
              {"label", open.label(*totals.kernel)},
              {"signature", clip(totals.kernel->signature, 2 * line_bytes)},
              {"launches", totals.launches},
              {"is_replayed", totals.replayed > 0},
              {"launch", launch.id}};
  if (launch.is_library_call()) row["library_call"] = true;
  if (totals.timed > 0) {
    row["time"] = value_json({totals.total_ns, totals.origin()}, varies);
    row["mean"] = value_json({totals.total_ns / static_cast<double>(totals.timed), totals.origin()}, varies);
  }
  const report::Metrics metrics = analysis::all_metrics_of(open.report(), launch);
  if (const auto verdict = analysis::verdict_of(launch, metrics)) row["verdict"] = verdict_json(*verdict);
  for (const auto& [key, name] : {std::pair{"compute", metrics::compute_throughput},
                                  {"memory", metrics::memory_throughput},
                                  {"occupancy", metrics::theoretical_occupancy}}) {
    if (const auto value = analysis::value_in(metrics, name)) row[key] = value_json(*value);
  }
  return row;
}

}  // namespace

Json verdict_json(const analysis::Verdict& verdict) {
  return {{"limit", verdict.limit},
          {"is_unit", verdict.is_unit},
          {"busiest", verdict.busiest.name()},
          {"percent", value_json(verdict.busiest.percent)}};
}

Json cause_json(OpenReport& open, const analysis::Cause& cause) {
  Json item = json_of(cause);
  item["is_severe"] = cause.is_severe();
  put_known(item, "command", cause.command);
  const std::vector<output::DiagnosticPlace> places = output::places_of(cause, open.report());
  for (size_t index = 0; index < places.size(); ++index) {
    const report::Kernel* kernel = places[index].kernel;
    const auto launch = kernel == nullptr
                            ? std::nullopt
                            : std::optional(open.launch(best_known_launch(open.report().groups_of(*kernel))));
    item["places"][index] = with_links(item["places"][index], open, places[index].place, launch);
  }
  return clipped(std::move(item), places.empty() ? paragraph_bytes : line_bytes);
}

Json with_links(Json advice, OpenReport& open, const report::Place& place,
                const std::optional<report::Launch>& launch) {
  if (launch) advice.update({{"launch", launch->id}, {"label", open.label(*launch->kernel)}});
  if (place.line != 0)
    advice.update({{"file_id", place.file_id}, {"source", open.report().source_line(place).value_or("")}});
  return clipped(std::move(advice), line_bytes);
}

Json report_resource(OpenReport& open, Arguments& /*arguments*/) {
  const report::Run& run = open.report().run();
  const analysis::Diagnosis& diagnosis = open.diagnosis();
  const report::LaunchTotals& launches = diagnosis.launches();
  Json head = {
      {"name", clip(open.name(), name_bytes)},
      {"backend", name_of(run.backend)},
      {"tool", clip(run.tool, name_bytes)},
      {"command", clip(run.command, line_bytes)},
      {"source", clip(analysis::source_of(open.report()), line_bytes)},
      {"complete", diagnosis.is_complete()},
      {"time_origin", report::name_of(run.origin_of_times())},
      {"launches", launches.launches},
      {"causes", first_of(diagnosis.causes(), most_causes, [&](const auto& cause) { return cause_json(open, cause); })},
      {"cause_count", diagnosis.causes().size()},
      {"gpu_time", Json::object()}};
  if (open.baseline != nullptr) head["baseline"] = clip(open.baseline->name(), name_bytes);
  if (const auto coverage = analysis::coverage_of(open.report())) head["checks"] = coverage->text();
  put_known(head, "exit_status", run.exit_status);
  put_known(head, "simulated_counts", analysis::note_on_simulated_counts(diagnosis));
  if (launches.timed > 0) {
    report::LaunchTotals listed;
    for (const report::KernelTotals& kernel : open.kernels()) listed += kernel;
    head["kernel_time"] =
        value_json({listed.total_ns, launches.origin()}, open.report().has_metric(metrics::order_dependent));
  }
  double copy_time = 0;
  for (const report::Activity& copies : open.report().activities("transfer", activities_in_page))
    copy_time += copies.total_ns;
  head["copy_time"] = compact(copy_time);
  head["has_collectives"] = std::ranges::any_of(
      open.kernels(), [](const report::KernelTotals& totals) { return report::is_collective(totals.kernel->name); });
  // Between replayed launches lies the profiler's own work.
  if (launches.replayed > 0) return head;
  for (const report::Activity& part : open.report().activities(report::gpu_time_kind, activities_in_page)) {
    head["gpu_time"][clip(part.name, name_bytes)] = compact(part.total_ns);
  }
  return head;
}

Json advice_resource(OpenReport& open, Arguments& /*arguments*/) {
  const analysis::Overview overview = analysis::overview_of(open.report(), kernels_with_advice);
  Json advice = page_of(overview.findings, most_findings, 0, [&](const analysis::Finding& finding) {
    return with_links(json_of(finding), open, finding.advice.place, finding.launch);
  });
  const analysis::AnalysedKernel* own = overview.longest_own_kernel();
  auto sample = own == nullptr ? std::nullopt : own->profile.sample;
  advice["is_well_known"] = sample && sample->is_well_known();
  advice["note"] = overview.note_on_shapes();
  if (sample) open.remember(std::move(*sample));
  return advice;
}

Json kernels_resource(OpenReport& open, Arguments& arguments) {
  return page_of(open.kernels(), kernels_in_page, arguments.number(),
                 [&](const report::KernelTotals& totals) { return kernel_json(open, totals); });
}

Json activities_resource(OpenReport& open, Arguments& arguments) {
  const std::string_view kind = arguments.word();
  const ListPage page(open.report().activity_count(kind), activities_in_page, arguments.number());
  return page.with_rows(open.report().activities(kind, page.size, page.first), [&](const report::Activity& activity) {
    return clipped(json_of(activity, open.report().run().origin_of_times()), line_bytes);
  });
}

}  // namespace wg::server
