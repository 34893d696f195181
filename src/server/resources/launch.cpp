#include "analysis/derived_metrics.h"
#include "analysis/framework_terms.h"
#include "analysis/launch_profile.h"
#include "analysis/occupancy.h"
#include "analysis/order_dependence.h"
#include "gpu/constants.h"
#include "server/resources/resources.h"

namespace wg::server {
namespace {

constexpr int64_t launches_in_page = 200;
constexpr int64_t metrics_in_page = 500;
constexpr int64_t most_opcodes = 200;
constexpr int64_t most_advice = 20;
constexpr int64_t most_frames = 100;

Json metric_json(const report::Metrics& metrics, std::string_view name, const report::Value& value) {
  return value_json(value, analysis::is_order_dependent(metrics) && !metrics::is_launch_setting(name));
}

void put_analysis(Json& item, OpenReport& open, const analysis::LaunchProfile& profile) {
  for (const char* key : {"sections", "loads"}) item[key] = Json::array();
  item["metrics"] = Json::object();
  for (const analysis::Section& section : analysis::sections_of(profile)) {
    item["sections"].push_back(json_of(section));
    for (const auto& [metric, value] : section.figures)
      item["metrics"][metric->name] = metric_json(profile.metrics, metric->name, value);
  }
  for (const analysis::Load& load : analysis::loads_in(profile.metrics)) {
    item["loads"].push_back({{"metric", load.unit->name}, {"name", load.name()}, {"is_compute", load.is_compute()}});
  }
  if (profile.verdict) item["verdict"] = verdict_json(*profile.verdict);
  item["instruction_mix"] = first_of(analysis::instruction_mix(profile.sites, profile.metrics), most_opcodes,
                                     [](const auto& count) { return clipped(json_of(count), name_bytes); });
  item["advice"] = first_of(profile.advice, most_advice, [&](const analysis::Advice& advice) {
    Json finding = with_links(json_of(advice, profile.launch), open, advice.place, profile.launch);
    if (const auto site = analysis::site_of(advice, profile.sites)) {
      finding["instruction_index"] = site->index;
      put_known(finding, "metric", site->metric);
    }
    return finding;
  });
}

// Those at a line of the launch's code. Instances of a template share their lines, and so their bugs.
Json bugs_json(OpenReport& open, const analysis::LaunchProfile& profile) {
  Json bugs = Json::array();
  for (const analysis::Cause& cause : open.diagnosis().causes()) {
    Json bug;
    for (size_t index = 0; index < cause.places.size() && std::ssize(bugs) < most_advice; ++index) {
      const analysis::CausePlace& place = cause.places[index];
      const bool is_in_kernel = place.kernel == profile.launch.kernel->mangled;
      const auto site = std::ranges::find_if(profile.sites, [&](const report::Site& some) {
        if (place.line != 0) return some.place.line == place.line && some.place.file == place.file;
        return is_in_kernel && !place.instruction.empty() && some.instruction == place.instruction;
      });
      if (site == profile.sites.end() && !is_in_kernel) continue;
      if (bug.is_null()) bug = cause_json(open, cause);
      bug["places"][index]["launch"] = profile.launch.id;
      if (site != profile.sites.end()) bug["places"][index]["instruction_index"] = site - profile.sites.begin();
    }
    if (!bug.is_null()) bugs.push_back(std::move(bug));
  }
  return bugs;
}

void put_call_stack(Json& item, const report::Report& report, const report::Launch& launch) {
  const analysis::Callers callers(report);
  const analysis::Caller& caller = callers.of(launch);
  item["lines_hint"] = analysis::how_to_get_lines(caller.framework);
  if (!caller.stack) return;
  item["frames"] = first_of(callers.frames_of(*caller.stack, false), most_frames, [&](const report::Frame* frame) {
    Json row = clipped(json_of(*frame), name_bytes);
    row["is_own"] = analysis::is_own_frame(*frame, *launch.kernel);
    return row;
  });
}

}  // namespace

Json catalogue_resource(OpenReport& /*open*/, Arguments& /*arguments*/) {
  Json all;
  for (const metrics::MetricInfo& metric : metrics::catalogue()) {
    all.emplace_back() = {{"name", metric.name}, {"label", metric.label}, {"section", metric.section},
                          {"part", metric.part}, {"unit", metric.unit},   {"meaning", metric.meaning}};
  }
  return all;
}

Json launch_resource(OpenReport& open, Arguments& arguments) {
  const analysis::LaunchProfile& profile = open.profile(arguments.number());
  const report::Launch& launch = profile.launch;
  Json item = clipped(json_of(launch), paragraph_bytes);
  item["signature"] = clip(launch.kernel->signature, 16 * paragraph_bytes);
  item["kernel_id"] = launch.kernel->id;
  item["label"] = open.label(*launch.kernel);
  item["is_on_timeline"] = launch.start && launch.end;
  item["is_well_known"] = profile.is_well_known();
  item["command"] = clip(analysis::command_for_launch(open.report(), launch), 16 * paragraph_bytes);
  put_known(item, "command_note", analysis::note_on_command(launch));
  for (const auto& [id, device] : open.report().devices()) {
    if (&device == launch.device) item.update({{"device_id", id}, {"device_name", clip(device.name, name_bytes)}});
  }
  put_analysis(item, open, profile);
  put_call_stack(item, open.report(), launch);
  item["bugs"] = bugs_json(open, profile);
  // Other launches of the kernel stand in for what this one lacks.
  const report::Report& report = open.report();
  put_known(item, "counted_launch", profile.has_counters ? launch.id : report.counted_launch_like(launch, false));
  put_known(item, "code_launch", profile.sites.empty() ? report.counted_launch_like(launch, true) : launch.id);
  return item;
}

Json launches_resource(OpenReport& open, Arguments& arguments) {
  const report::Id kernel = arguments.number();
  const ListPage page(open.report().launch_count(kernel), launches_in_page, arguments.number());
  return page.with_rows(open.report().launches_of(kernel, page.size, page.first), [&](report::Id id) {
    const report::Launch launch = open.report().launch(id);
    Json item = {{"id", launch.id},     {"pid", launch.process->pid}, {"stream", launch.stream},
                 {"grid", launch.grid}, {"block", launch.block},      {"has_counters", open.report().has_metrics(id)}};
    if (const auto duration = analysis::duration_of(launch)) item["time"] = value_json(*duration);
    return item;
  });
}

Json metrics_resource(OpenReport& open, Arguments& arguments) {
  const report::Metrics& metrics = open.profile(arguments.number()).metrics;
  return page_of(metrics, metrics_in_page, arguments.number(), [&](const auto& metric) {
    Json row = metric_json(metrics, metric.first, metric.second);
    row["name"] = clip(metric.first, 2 * name_bytes);
    row["unit"] = metrics::unit_of(metric.first);
    return row;
  });
}

// NVIDIA's calculator in tables, so that the page can answer any what-if at once. Each has the blocks that one resource
// alone allows, and the least of those fit. A resource that is not used allows one more than there are slots.
Json occupancy_resource(OpenReport& open, Arguments& arguments) {
  const auto device = open.report().devices().find(arguments.number());
  if (device == open.report().devices().end()) throw NoSuchResource();
  const gpu::Gpu gpu = analysis::gpu_of({.device = &device->second});
  const auto occupancy_of = [&](const gpu::BlockResources& block) {
    return gpu::theoretical_occupancy(gpu, block).value_or(gpu::Occupancy{0, 0, 0, 0, 0});
  };
  const gpu::Occupancy smallest = occupancy_of({gpu::warp_size});
  const auto allowed = [most = smallest.limit_blocks + 1](std::optional<uint32_t> limit) {
    return std::min(limit.value_or(most), most);
  };
  Json by_warps = Json::array(), by_registers = Json::array(), steps = Json::array();
  for (uint32_t threads = gpu::warp_size; smallest.blocks > 0 && threads <= gpu::max_threads_per_block;
       threads += gpu::warp_size) {
    by_warps.push_back(occupancy_of({threads}).limit_warps);
    Json& row = by_registers.emplace_back();
    constexpr uint32_t step = gpu::register_allocation_unit;
    for (uint32_t registers = 0; registers < gpu::max_registers_per_thread + step; registers += step)
      row.push_back(
          allowed(occupancy_of({threads, std::min(registers, gpu::max_registers_per_thread)}).limit_registers));
  }
  for (uint64_t bytes = 0; smallest.blocks > 0 && bytes <= gpu.max_shared_memory_per_multiprocessor;
       bytes += gpu::shared_memory_allocation_unit) {
    const uint32_t blocks = allowed(occupancy_of({gpu::warp_size, 0, 0, bytes}).limit_shared_memory);
    if (blocks == 0) break;
    if (steps.empty() || steps.back()["blocks"] != blocks) steps.push_back({{"blocks", blocks}});
    steps.back()["up_to"] = bytes;
  }
  return {{"warp_slots", gpu.max_warps_per_multiprocessor}, {"block_slots", smallest.limit_blocks},
          {"register_step", gpu::register_allocation_unit}, {"by_warps", by_warps},
          {"by_warps_and_registers", by_registers},         {"by_shared_memory", steps}};
}

}  // namespace wg::server
