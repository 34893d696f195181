#include "output/json_objects.h"

#include "analysis/wording.h"

namespace wg::output {
namespace {

void put_place(Json& object, const report::Place& place) {
  if (place.line == 0) return;
  object["file"] = place.file;
  object["line"] = place.line;
}

// Plain numbers under "metrics", their origin, and the names of any that are only estimates.
void put_counts(Json& object, const report::Metrics& metrics) {
  auto origin = report::Origin::estimated;
  for (const auto& [name, value] : metrics) origin = std::min(origin, value.origin);
  object["origin"] = report::name_of(origin);
  object["metrics"] = Json::object();
  for (const auto& [name, value] : metrics) {
    object["metrics"][name] = json_number(value.number);
    if (value.origin == report::Origin::estimated) object["estimated"].push_back(name);
  }
}

void put_totals(Json& object, const report::LaunchTotals& totals) {
  object["launches"] = totals.launches;
  if (totals.timed == 0) return;
  object["total_ns"] = json_number(totals.total_ns);
  object["origin"] = report::name_of(totals.origin());
}

}  // namespace

Json json_of(const report::Value& value) {
  return {{"value", json_number(value.number)}, {"origin", report::name_of(value.origin)}};
}

Json json_of(const analysis::Advice& advice, const std::optional<report::Launch>& launch) {
  Json item = {{"id", advice.id}};
  put_place(item, advice.place);
  put_known(item, "instruction", advice.instruction);
  for (const report::Place& place : advice.other_places) put_place(item["other_places"].emplace_back(), place);
  item["message"] = advice.message;
  item["fix"] = advice.fix;
  item["origin"] = report::name_of(advice.origin);
  item["speedup_at_most"] = {{"value", advice.speedup}, {"origin", "estimated"}};
  if (launch && !advice.is_located()) item["locate_with"] = analysis::command_for_details(*launch);
  return item;
}

Json json_of(const analysis::Finding& finding) {
  Json item = json_of(finding.advice, finding.launch);
  if (finding.launch) {
    item["kernel"] = finding.launch->kernel->name;
    item["launch"] = finding.launch->id;
  }
  item["saving_at_most"] = {{"value", std::llround(finding.saving_ns)}, {"unit", "ns"}, {"origin", "estimated"}};
  return item;
}

Json json_of(const analysis::Section& section) {
  Json item = {{"id", section.id}, {"title", section.title}};
  put_known(item, "summary", section.summary);
  for (const analysis::Figure& figure : section.figures) item["metrics"].push_back(figure.metric->name);
  return item;
}

Json json_of(const analysis::OpcodeCount& count) {
  return {{"opcode", count.opcode},
          {"warp_instructions", json_number(count.warp_instructions.number)},
          {"origin", report::name_of(count.warp_instructions.origin)}};
}

Json json_of(const analysis::Line& line) {
  Json item;
  put_place(item, line.place);
  put_counts(item, line.metrics);
  return item;
}

Json json_of(const report::Site& site) {
  Json item = {{"function", site.function}, {"position", site.position}};
  put_known(item, "text", site.instruction);
  put_place(item, site.place);
  put_counts(item, site.metrics);
  return item;
}

Json json_of(const analysis::Cause& cause) {
  Json item = {{"id", cause.id}, {"message", cause.message}, {"fix", cause.fix_with_command()}};
  if (cause.is_bug()) item["bug"] = true;
  for (const analysis::CausePlace& place : cause.places) {
    Json& where = item["places"].emplace_back(Json{{"role", place.role}});
    put_place(where, {0, place.file, place.line});
    put_known(where, "instruction", place.instruction);
    if (!place.kernel.empty()) where["kernel"] = analysis::bare_name(place.kernel);
  }
  return item;
}

Json json_of(const analysis::CheckCoverage& coverage) {
  return {{"level", name_of(coverage.level)},
          {"launches", coverage.launches},
          {"launches_checked", coverage.launches_checked},
          {"launches_reused", coverage.launches_reused},
          {"cut_short", coverage.is_cut_short},
          {"blocks", coverage.blocks},
          {"blocks_checked", coverage.blocks_checked},
          {"commands_checked", coverage.commands_checked},
          {"message", coverage.text()}};
}

Json json_of(const report::Device& device) {
  Json item = {{"ordinal", device.ordinal}, {"name", device.name}};
  put_known(item, "chip", device.chip);
  put_known(item, "compute_capability", device.compute_capability());
  for (const auto& [name, value] : device.attributes) item["attributes"][name] = json_number(value);
  return item;
}

Json json_of(const report::MemoryPeak& peak) {
  Json item = {{"pid", peak.process->pid}, {"memory", peak.memory}};
  if (peak.device != nullptr) item["device"] = peak.device->ordinal;
  item["allocations"] = peak.allocations;
  item["peak_bytes"] = json_number(peak.peak_bytes);
  return item;
}

Json json_of(const report::Launch& launch) {
  Json item = {{"id", launch.id}};
  item["kernel"] = launch.kernel->name;
  item["signature"] = launch.kernel->signature;
  item["pid"] = launch.process->pid;
  if (launch.process->run->rank) put_known(item, "host", launch.process->run->host);
  put_known(item, "rank", launch.process->run->rank);
  if (launch.device != nullptr) item["device"] = launch.device->ordinal;
  item["stream"] = launch.stream;
  put_known(item, "start", launch.start);
  put_known(item, "timing", name_of(launch.timing));
  put_shape(item, launch);
  return item;
}

Json json_of(const report::Frame& frame) {
  Json item = {{"language", frame.language}};
  put_known(item, "function", frame.function);
  put_place(item, {0, frame.path, frame.line});
  put_known(item, "source", frame.source);
  put_known(item, "binary", frame.binary);
  return item;
}

void put_caller(Json& launch, const analysis::Caller& caller) {
  put_known(launch, "stack", caller.stack);
  put_known(launch, "operation", caller.operation);
  if (!caller.function.empty()) {
    launch["launched_at"] = {{"function", caller.function}};
    put_place(launch["launched_at"], caller.place);
  }
  if (caller.clears_cache) launch["clears_cache"] = true;
}

Json json_of(const analysis::LineTotals& line) {
  Json item = Json::object();
  put_place(item, line.caller->place);
  put_known(item, "function", line.caller->function);
  item["work"] = line.work;
  put_totals(item, line);
  return item;
}

Json json_of(const report::RangeTotals& range) {
  Json item = Json::object();
  if (range.name) item["name"] = *range.name;
  put_totals(item, range);
  return item;
}

Json json_of(const report::Activity& activity, report::Origin origin) {
  Json item = {{"name", activity.name},
               {"count", activity.count},
               {"total_ns", json_number(activity.total_ns)},
               {"longest_ns", json_number(activity.longest_ns)},
               {"origin", report::name_of(origin)}};
  if (activity.amount > 0) item[activity.counts_faults() ? "faults" : "bytes"] = json_number(activity.amount);
  return item;
}

Json json_of(const analysis::Change& change) {
  Json item = {{"a", json_of(change.before)}, {"b", json_of(change.after)}, {"noise", json_number(change.noise)}};
  if (change.is_total) item["total"] = true;
  return item;
}

Json json_of_time(const analysis::Change& time) {
  Json item = json_of(time);
  item["verdict"] = analysis::name_of_time_trend(time.trend);
  return item;
}

Json json_of(const analysis::Groups& groups) {
  const analysis::GroupSummary& longest = *groups.front();
  Json item = {{"kernel", longest.kernel->name}, {"signature", longest.kernel->signature}};
  put_shape(item, longest);
  if (groups.size() > 1) item["shapes"] = groups.size();
  item["launches"] = analysis::launches_in(groups);
  if (analysis::has_order_dependent(groups)) item["order_dependent"] = true;
  return item;
}

}  // namespace wg::output
