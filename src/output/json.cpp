#include "analysis/compare/balance.h"
#include "analysis/order_dependence.h"
#include "analysis/simulated_counts.h"
#include "base/containers.h"
#include "base/text.h"
#include "output/checkup.h"
#include "output/formats.h"
#include "output/json_objects.h"
#include "output/json_stream.h"

namespace wg::output {
namespace {

constexpr int json_version = 1;

Json json_of_catalogue() {
  Json all;
  for (const metrics::MetricInfo& metric : metrics::catalogue()) {
    Json& item = all[metric.name] = {{"label", metric.label}, {"meaning", metric.meaning}, {"unit", metric.unit}};
    put_known(item, "part", metric.part);
  }
  return all;
}

Json array_of(const auto& items) {
  return base::transformed(items, [](const auto& item) { return json_of(item); });
}

Json json_of_analysis(const analysis::LaunchProfile& profile, bool with_instructions) {
  Json item;
  if (profile.verdict) item["limited_by"] = profile.verdict->limit;
  if (analysis::is_order_dependent(profile.metrics)) item["order_dependent"] = true;
  Json& values = item["metrics"] = Json::object();
  for (const auto& [name, value] : profile.metrics) {
    values[name] = {{"value", json_number(value.number)},
                    {"unit", metrics::unit_of(name)},
                    {"origin", report::name_of(value.origin)}};
  }
  if (profile.has_counters) item["sections"] = array_of(analysis::sections_of(profile));
  const std::vector<analysis::OpcodeCount> mix = analysis::instruction_mix(profile.sites, profile.metrics);
  if (!profile.sites.empty() || !mix.empty()) item["instruction_mix"] = array_of(mix);
  item["lines"] = array_of(analysis::lines_of(profile.sites));
  if (with_instructions) item["instructions"] = array_of(profile.sites);
  item["advice"] = base::transformed(profile.advice, [&](auto& advice) { return json_of(advice, profile.launch); });
  return item;
}

// A loop's launches mostly repeat each other, and are then analysed once.
class LaunchTexts {
 public:
  LaunchTexts(const report::Report& report, const analysis::Callers& callers, bool with_instructions)
      : report_(report), callers_(callers), with_instructions_(with_instructions) {}

  void write(std::ostream& out, const report::Launch& launch) {
    if (analyses_.size() == most_remembered) analyses_.clear();
    const analysis::Caller& caller = callers_.of(launch);
    std::string& analysed = analyses_[{launch.same_metrics_as.value_or(launch.id), launch.duration, launch.device,
                                       launch.grid, launch.block, launch.dynamic_shared_bytes, &caller}];
    if (analysed.empty())
      analysed = serialised(json_of_analysis(analysis::profile_of(report_, launch), with_instructions_));
    // The two objects become one.
    Json item = json_of(launch);
    put_caller(item, caller);
    std::string own = serialised(item);
    own.back() = ',';
    out << own << std::string_view(analysed).substr(1);
  }

 private:
  static constexpr size_t most_remembered = 256;
  using Known = std::optional<int64_t>;

  const report::Report& report_;
  const analysis::Callers& callers_;
  bool with_instructions_;
  std::map<std::tuple<report::Id, Known, const report::Device*, report::Shape, report::Shape, Known,
                      const analysis::Caller*>,
           std::string>
      analyses_;
};

void put_activities(JsonStream& json, std::string_view key, const report::Report& report, std::string_view kind) {
  json.start_list(key);
  for (const report::Activity& activity : report.activities(kind, INT64_MAX)) {
    json.add(json_of(activity, report.run().origin_of_times()));
  }
}

void put_stacks(JsonStream& json, const analysis::Callers& callers, const std::set<const report::Kernel*>& wanted,
                bool everything) {
  std::vector<analysis::CallerTotals> parts = callers.totals();
  std::erase_if(parts, [&](const analysis::CallerTotals& part) { return !wanted.contains(part.kernel); });
  json.start_list("by_line");
  for (const analysis::LineTotals& line : analysis::totals_by_line(parts)) json.add(json_of(line));
  json.start_list("stacks");
  std::set<report::Id> stacks;
  for (const analysis::CallerTotals& part : parts) stacks.insert(part.stack);
  for (const report::Id stack : stacks) {
    Json frames = Json::array();
    for (const report::Frame* frame : callers.frames_of(stack, everything)) frames.push_back(json_of(*frame));
    json.add({{"id", stack}, {"frames", std::move(frames)}});
  }
}

Json json_of_ranks(const analysis::Balance& balance) {
  Json ranks = Json::array();
  for (const analysis::RankLoad& load : balance.ranks) {
    Json& item = ranks.emplace_back(Json::object());
    put_known(item, "rank", load.run->rank);
    put_known(item, "host", load.run->host);
    item["launches"] = load.launches;
    item["kernel_ns"] = json_number(load.total_ns);
    item["origin"] = report::name_of(load.run->origin_of_times());
  }
  return ranks;
}

Json json_of_run(const report::Report& report) {
  const report::Run& run = report.run();
  const analysis::Diagnosis diagnosis(report);
  Json head = {{"version", json_version}, {"backend", name_of(run.backend)}, {"complete", diagnosis.is_complete()}};
  put_known(head, "mode", name_of(run.mode));
  put_known(head, "host", run.host);
  put_known(head, "command", run.command);
  put_known(head, "exit_status", run.exit_status);
  put_known(head, "rank", report.runs().size() == 1 ? run.rank : std::nullopt);
  if (const auto balance = analysis::balance_of(report)) {
    head["ranks"] = json_of_ranks(*balance);
    head["imbalance"] = balance->all.ratio();
  }
  head["devices"] = base::transformed(report.devices(), [](const auto& entry) { return json_of(entry.second); });
  head["causes"] = array_of(diagnosis.causes());
  if (const auto coverage = analysis::coverage_of(report)) head["checks"] = json_of(*coverage);
  put_known(head, "simulated_counts", analysis::note_on_simulated_counts(diagnosis));
  head["advice"] = array_of(analysis::overview_of(report, analysis::all_kernels).findings);
  return head;
}

}  // namespace

void write_json(std::ostream& out, const Checkup& checkup) {
  const auto key_for = [](const std::string& words) { return base::replaced(words, " ", "_"); };
  Json all = {{"version", json_version}};
  for (const auto& [topic, value] : checkup.facts) all["facts"][key_for(topic)].push_back(value);
  all["causes"] = array_of(checkup.causes);
  for (const auto& [name, works, note, backend] : checkup.abilities) {
    all["works"][key_for(name)] = works;
    if (!note.empty()) all["notes"][key_for(name)] = note;
  }
  out << serialised(all, 2) << '\n';
}

void write_json(std::ostream& out, const report::Report& report, const Selection& selection) {
  const auto wanted = selected_kernel_set(report, selection);
  const Json head = json_of_run(report);
  JsonStream json(out, JsonStream::Layout::line_for_member);
  json.put_members(head);
  put_activities(json, "api_calls", report, "api_call");
  put_activities(json, "transfers", report, "transfer");
  put_activities(json, "nvtx_ranges", report, "nvtx_range");
  put_activities(json, "unified_memory", report, "unified_memory");
  json.put("memory", array_of(report.memory_peaks()));
  json.put("catalogue", json_of_catalogue());
  json.start_list("by_range");
  for (const report::RangeTotals& range :
       report::totals_by_range(report, [&](const report::Kernel& kernel) { return wanted.contains(&kernel); })) {
    json.add(json_of(range));
  }
  const analysis::Callers callers(report);
  put_stacks(json, callers, wanted, selection.everything);
  json.start_list("launches");
  LaunchTexts texts(report, callers, selection.everything);
  report.for_each_launch([&](const report::Launch& launch) {
    if (out && wanted.contains(launch.kernel)) texts.write(json.add_line(), launch);
  });
  json.finish();
}

}  // namespace wg::output
