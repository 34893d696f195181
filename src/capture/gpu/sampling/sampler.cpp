#include "capture/gpu/sampling/sampler.h"

#include <algorithm>

#include "base/containers.h"
#include "binary/bytes.h"
#include "capture/gpu/counters/idle_wait.h"
#include "capture/gpu/sampling/helper_call.h"
#include "record/kernel_name.h"

namespace wg::collector {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds shortest_wait_for_sample(10);
constexpr int most_missing_helpers = 3;
// Of warps, for each nanosecond of the limit: a fraction of what one core can do, so that a sample usually repeats.
constexpr double instructions_in_a_ns = 0.02;
// A sample aims at this share of the bytes that the run has left.
constexpr uint64_t samples_sharing_the_bytes = 16;

bool may_pass(SampleObstacle obstacle) {
  return obstacle == SampleObstacle::busy || obstacle == SampleObstacle::capture ||
         obstacle == SampleObstacle::context || obstacle == SampleObstacle::no_helper;
}

uint64_t ns_since(SteadyClock::time_point start) {
  return std::chrono::nanoseconds(SteadyClock::now() - start).count();
}

// Charges the run with the time and the bytes, however the work ends.
struct Expense {
  ~Expense() { schedule.spend(ns_since(start), bytes); }

  SampleSchedule& schedule;
  SteadyClock::time_point start = SteadyClock::now();
  uint64_t bytes = 0;
};

}  // namespace

Sampler::Sampler(Recording& recording, const DriverApi& driver, const TraceApi& api, Measurer& measurer,
                 LaunchLedger& ledger, const std::atomic<int>& captures)
    : schedule(recording),
      graphs(driver, schedule),
      recording_(recording),
      driver_(driver),
      api_(api),
      measurer_(measurer),
      captures_(captures),
      is_wanted_name_(record::kernel_matcher(recording.options.filter.kernel)),
      wait_for_idle_(std::chrono::milliseconds(recording.options.samples.kernel_ns / 1'000'000)),
      sources_(recording.writer, recording.options) {
  ledger.on_run = [this](std::string_view kernel, const record::Launch& launch) {
    schedule.add_time({kernel, launch.grid, launch.block}, launch.end - launch.start);
  };
}

bool Sampler::goes_before_counters() const {
  const record::CounterOptions& counters = recording_.options.counters;
  return (counters.replay_mode == record::ReplayMode::none && counters.set == record::MetricSet::standard) ||
         recording_.writer.total(record::Tally::launches_measured) == 0;
}

void Sampler::on_measured(const LaunchCall& call) {
  call.is_graph() ? graphs.forget(call.graph) : schedule.finish({call.kernel, call.grid(), call.block()});
}

void Sampler::before_launch(const LaunchCall& call, const DeviceInfo& device) {
  if (!has_code()) return;
  if (call.is_graph()) return before_graph(call, device);
  const KernelShape shape{call.kernel, call.grid(), call.block()};
  if (!call.is_plain() || call.kernel.empty()) return schedule.note(shape, SampleObstacle::arguments);
  if (!schedule.take(shape, [&] { return measurer_.is_program_timing(); })) return;
  take_sample(call,
              {std::string(call.kernel), shape.grid, shape.block, call.config.sharedMemBytes, call.is_cooperative(),
               call, call.cluster()},
              device);
}

// What earlier nodes write is not there yet. From the second launch on, what they wrote last time stands in for it.
void Sampler::before_graph(const LaunchCall& call, const DeviceInfo& device) {
  const auto [kernels, was_launched] = graphs.launched(call.graph);
  if (!kernels) return;
  std::vector<std::pair<uint64_t, const SampledLaunch*>> by_time;
  for (const SampledLaunch& launch : *kernels) {
    if (!schedule.is_finished(launch.shape())) by_time.emplace_back(schedule.time_of(launch.shape()), &launch);
  }
  if (by_time.empty() || schedule.is_exhausted()) graphs.forget(call.graph);
  std::ranges::stable_sort(by_time, std::greater(), [](const auto& entry) { return entry.first; });
  for (const auto& [time, launch] : by_time) {
    if (launch->follows_other_nodes && !was_launched) {
      schedule.note(launch->shape(), SampleObstacle::graph);
    } else if (schedule.take(launch->shape(), [&] { return measurer_.is_program_timing(); })) {
      const bool is_wanted =
          recording_.options.filter.kernel.empty() || is_wanted_name_(record::demangle_kernel(launch->kernel).bare);
      is_wanted ? take_sample(call, *launch, device) : schedule.finish(launch->shape());
    }
  }
}

void Sampler::take_sample(const LaunchCall& call, const SampledLaunch& launch, const DeviceInfo& device) {
  record::SampleResult result;
  try {
    result = simulate(call, launch, device);
  } catch (const cupti::Error& error) {
    result = {SampleObstacle::driver, error.what()};
  } catch (const binary::Malformed& error) {
    result = {SampleObstacle::unsupported, error.what()};
  } catch (const std::exception&) {
    result = {SampleObstacle::crashed};
  }
  if (result.obstacle != SampleObstacle::none) schedule.note(launch.shape(), result.obstacle, result.problem);
  may_pass(result.obstacle) ? schedule.postpone(launch.shape()) : schedule.finish(launch.shape());
}

record::SampleResult Sampler::simulate(const LaunchCall& call, const SampledLaunch& launch, const DeviceInfo& device) {
  ProgramHold hold(recording_);
  Expense expense{schedule};
  const std::shared_ptr<DeviceCode> known = code.of(launch.call, driver_);
  if (!known && code.files_to_search().empty()) return {SampleObstacle::unseen};
  if (known && known->lacks_ptx) return {SampleObstacle::no_ptx};
  if (Hazards::is_collective(launch.kernel)) return {SampleObstacle::waits};
  if (missing_helpers_ >= most_missing_helpers) return {SampleObstacle::no_helper};
  if (const SampleObstacle obstacle = stop_program(call, hold); obstacle != SampleObstacle::none) return {obstacle};

  // Until now the GPU was doing the program's own work.
  expense.start = SteadyClock::now();
  const uint64_t limit_ns = std::min(recording_.options.samples.kernel_ns, schedule.ns_left());
  const DeviceReader reader(driver_, launch, known.get());
  hold.copy_in(api_.stream_id.get_or_zero(call.context, reader.stream(), 0));
  record::SampleRequest request = request_for(launch, device, known.get());
  const bool is_one_source_file = request.parts.size() == 1;
  // A twentieth is for recording the result.
  record::SampleResult result =
      call_helper(recording_.options.samples.service, std::move(request), reader,
                  expense.start + std::chrono::nanoseconds(limit_ns - limit_ns / 20), expense.bytes);
  missing_helpers_ = result.obstacle == SampleObstacle::no_helper ? missing_helpers_ + 1 : 0;
  if (known && is_one_source_file && result.obstacle == SampleObstacle::no_ptx) known->lacks_ptx = true;
  if (result.obstacle != SampleObstacle::none) return result;
  const std::string binary = known && !known->file.empty() ? known->file : platform::executable_path();
  for (const auto& [path, modified, bytes] : result.sources) sources_.record(path, {modified, bytes}, binary);
  write_sample(recording_, call.correlation, launch, result);
  return {};
}

// Earlier work may be waiting for this very launch, so each wait has a limit.
SampleObstacle Sampler::stop_program(const LaunchCall& call, ProgramHold& hold) {
  // Waiting for the GPU would break a stream capture on any thread.
  if (captures_ > 0) return SampleObstacle::capture;
  if (measurer_.hazards.runs_in_another_context(call)) return SampleObstacle::context;
  const std::chrono::milliseconds limit = wait_for_idle_;
  const platform::Deadline deadline = SteadyClock::now() + limit;
  GpuState state = GpuState::busy;
  if (hold.close(measurer_.gate, limit)) {
    if (captures_ > 0) return SampleObstacle::capture;
    state = wait_until_idle(driver_, call.context, measurer_.hazards.has_non_blocking_streams(),
                            platform::time_until(deadline));
  }
  switch (state) {
    case GpuState::idle: hold.gpu_fell_idle(); return SampleObstacle::none;
    case GpuState::busy: wait_for_idle_ = std::max(limit / 2, shortest_wait_for_sample); return SampleObstacle::busy;
    case GpuState::faulted: return SampleObstacle::fault;
    default: return SampleObstacle::old_driver;
  }
}

record::SampleRequest Sampler::request_for(const SampledLaunch& launch, const DeviceInfo& device,
                                           const DeviceCode* known) {
  const auto attribute = [&](CUfunction_attribute which) {
    return static_cast<uint32_t>(launch.call.attribute(driver_, which, device.ordinal).value_or(0));
  };
  record::SampleRequest request{
      .kernel = launch.kernel,
      .grid = launch.grid,
      .block = launch.block,
      .cluster = launch.cluster[0] != 0 ? launch.cluster
                                        : record::Shape{attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                                                        attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                                                        attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)},
      .dynamic_shared_bytes = launch.dynamic_shared_bytes,
      .is_cooperative = launch.is_cooperative,
      .registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
      .static_shared_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
      .local_bytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
      .gpu = device.name,
      .instructions = static_cast<uint64_t>(instructions_in_a_ns * recording_.options.samples.kernel_ns),
      .usual_bytes = schedule.bytes_left() / samples_sharing_the_bytes + 1,
      .most_bytes = schedule.bytes_left() / 2,
      .keeps_code = !recording_.options.no_source};
  if (known != nullptr) {
    request.parts = known->parts_for(device.architecture());
  } else {
    request.files = code.files_to_search();
  }
  for (const auto& [name, value] : device.attributes) request.attributes.emplace(name, value);
  return request;
}

}  // namespace wg::collector
