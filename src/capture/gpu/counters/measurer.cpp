#include "capture/gpu/counters/measurer.h"

#include <algorithm>
#include <set>

#include "capture/gpu/counters/measurement_writer.h"
#include "capture/gpu/launch_errors.h"
#include "platform/format.h"
#include "platform/self.h"

namespace wg::collector {
namespace {

constexpr std::chrono::seconds longest_wait_at_gate(2);

// What does not fit on the GPU is saved to the host, and then to disk, at every pass.
constexpr size_t most_bytes_saved_to_host = size_t{2} << 30;

uint64_t bit_of(const DeviceInfo& device) { return uint64_t{1} << (device.ordinal % 64); }

std::string shape_key(const LaunchCall& call, const DeviceInfo& device, std::span<const std::string> kernels) {
  const CUlaunchConfig& shape = call.config;
  std::string key = format("{} {},{},{} {},{},{} {}", device.ordinal, shape.gridDimX, shape.gridDimY, shape.gridDimZ,
                           shape.blockDimX, shape.blockDimY, shape.blockDimZ, shape.sharedMemBytes);
  for (const std::string& kernel : kernels) key.append(" ").append(kernel);
  return key;
}

}  // namespace

Measurer::Measurer(Recording& recording, const DriverApi& driver, const Subscription& cupti, LaunchLedger& ledger,
                   ActivityTrace& trace, const std::atomic<int>& captures)
    : cubins(recording, api_),
      recording_(recording),
      driver_(driver),
      cupti_path_(cupti.installation.path),
      api_{cupti.api.library},
      host_{cupti.api.library},
      ledger_(ledger),
      trace_(trace),
      captures_(captures),
      schedule_(recording),
      stall_watch_(recording) {}

bool Measurer::begin(const LaunchCall& call, const DeviceInfo& device, std::span<const std::string> kernels) {
  // Waiting for the GPU would break a stream capture on any thread.
  if ((given_up_ & bit_of(device)) != 0 || kernels.empty() || !call.can_repeat() || captures_ > 0) return false;
  std::optional<Measurement> measurement = schedule_.take(shape_key(call, device, kernels), kernels);
  if (!measurement) return false;
  if (recording_.options.counters.replay_mode.empty()) {
    if (const std::string_view hazard = hazards.of(call, kernels, driver_); !hazard.empty()) {
      recording_.evidence_once("replay-unsafe", measurement->kernel,
                               {{"kernel", measurement->kernel}, {"hazard", hazard}});
      return false;
    }
  }

  if (gate.close(longest_wait_at_gate)) {
    bool started = false;
    recording_.attempt("counters", [&] { started = start(call, device, kernels.size(), *measurement); });
    if (started) return true;
    release();
  }
  if (!measurement->shape.empty()) schedule_.put_back(std::move(*measurement));
  return false;
}

bool Measurer::start(const LaunchCall& call, const DeviceInfo& device, size_t kernels, Measurement& measurement) {
  if (captures_ > 0) return false;
  if (counters_.empty()) {
    cupti::open_counter_libraries(cupti_path_);
    if (const auto library = cupti::open_sibling(cupti_path_, "libcheckpoint.so")) checkpoints_ = {*library};
  }
  DeviceCounters& counters =
      counters_.try_emplace(device.ordinal, recording_, api_, host_, device, call.context).first->second;
  if (!counters.usable()) {
    given_up_ |= bit_of(device);
    return false;
  }
  stall_watch_.begin(measurement.kernel);
  if (const int code = driver_.synchronize.attempt(); code != CUDA_SUCCESS) {
    if (is_kernel_fault(code)) return false;
    throw cupti::Error("cuCtxSynchronize", code);
  }

  const bool must_change =
      measurement.passes == Passes::replayed && replay_has_failed_ && measurement.findings.steps_done == 0;
  if (measurement.steps.empty() || must_change) {
    measurement.is_graph = call.is_graph();
    measurement.passes = choose_passes(measurement, device, counters);
    measurement.steps = counters.steps(measurement.passes, call.is_graph());
    if (measurement.findings.wants_lines) measurement.steps.push_back({Step::Kind::instructions});
  }
  const record::Launch launch = describe(call, device);
  const bool can_copy = checkpoints_ && measurement.passes == Passes::replayed && !replay_has_failed_ &&
                        measurement.steps.size() > 1 && !call.is_graph() && !cubins.may_print(call.kernel);
  Current& current = current_.emplace(Current{device, std::exchange(measurement, {}), launch});
  current.steps.emplace(driver_, counters, current.measurement, kernels);
  ledger_.hold(call.correlation);
  recording_.attempt("counters", [&] { current.steps->before(call, can_copy ? &*checkpoints_ : nullptr); });
  return true;
}

void Measurer::end(const LaunchCall& call, CUresult& result) {
  recording_.attempt("counters", [&] { finish(call, result); });
  release();
}

void Measurer::finish(const LaunchCall& call, CUresult& result) {
  MeasuredLaunch& steps = *current_->steps;
  const int fault = steps.after(result);
  trace_.flush();
  if (result != CUDA_SUCCESS && fault == CUDA_SUCCESS && steps.was_instrumented()) {
    result = steps.launch_bare(call, result);
    trace_.flush();
  }
  std::vector<KernelRun> runs = one_run_for_each_kernel(ledger_.release(call.correlation));
  if (is_kernel_fault(fault)) note_kernel_fault(recording_, call.call_name, fault, call.kernel);
  if (fault != CUDA_SUCCESS && !is_kernel_fault(fault)) {
    recording_.failure("collector-failed", "counters", cupti::Error("cuCtxSynchronize", fault));
  }
  if (result != CUDA_SUCCESS && fault == CUDA_SUCCESS) return;
  if (fault != CUDA_SUCCESS) {
    for (KernelRun& run : runs) run.launch.timing = record::Timing::none;
  } else if (steps.replay_failure()) {
    give_up_replay(*steps.replay_failure());
  }
  write_measurement(recording_, ledger_, cubins, std::move(runs), current_->measurement);
  if (fault == CUDA_SUCCESS) schedule_.put_back(std::move(current_->measurement));
}

void Measurer::release() {
  current_.reset();
  recording_.attempt("the watch for stalls", [&] { stall_watch_.end(); });
  gate.open();
}

Passes Measurer::choose_passes(const Measurement& measurement, const DeviceInfo& device,
                               const DeviceCounters& counters) {
  const std::string& mode = recording_.options.counters.replay_mode;
  if (mode == "application") return Passes::over_runs;
  if (replay_has_failed_) return Passes::over_launches;
  if (mode == "kernel" || !counters.needs_replay()) return Passes::replayed;

  size_t free = 0;
  size_t total = 0;
  driver_.memory_info.attempt(&free, &total);
  const bool fits = total - free <= free + most_bytes_saved_to_host;
  if (fits && !hazards.uses_graphics()) return Passes::replayed;
  const std::string_view reason = fits ? "graphics" : "memory";
  recording_.evidence_once("replay-failed", reason,
                           {{"reason", reason},
                            {"kernel", measurement.kernel},
                            {"gpu", device.name},
                            {"used_bytes", std::to_string(total - free)},
                            {"free_bytes", std::to_string(free)}});
  return Passes::over_launches;
}

void Measurer::give_up_replay(const ReplayFailure& failure) {
  Measurement& measurement = current_->measurement;
  const Step& step = measurement.steps[measurement.findings.steps_done];
  if (measurement.passes != Passes::replayed || (step.pass && measurement.steps.size() == 1)) {
    return counters_.at(current_->device.ordinal).failed(step.kind, failure.error);
  }
  replay_has_failed_ = true;
  const std::string_view reason = failure.results_in_doubt ? "restore" : "error";
  recording_.evidence_once("replay-failed", reason,
                           {{"reason", reason},
                            {"kernel", measurement.kernel},
                            {"gpu", current_->device.name},
                            {"call", failure.error.call()},
                            {"code", std::to_string(failure.error.code())}});
}

// Asked before anything is attached: a patched kernel has more registers than the user's.
record::Launch Measurer::describe(const LaunchCall& call, const DeviceInfo& device) const {
  const auto attribute = [&](CUfunction_attribute which) {
    return static_cast<uint32_t>(call.attribute(driver_, which, device.ordinal).value_or(0));
  };
  return {
      .key = {call.correlation, 0},
      .start = platform::wall_clock_ns(),
      .timing = record::Timing::replayed,
      .mangled_name = recording_.writer.text(call.kernel),
      .device = static_cast<uint32_t>(device.ordinal),
      .grid = call.grid(),
      .block = call.block(),
      .registers_per_thread = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
      .static_shared_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
      .dynamic_shared_bytes = call.config.sharedMemBytes,
      .local_bytes_per_thread = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
  };
}

std::vector<KernelRun> Measurer::one_run_for_each_kernel(std::vector<KernelRun> runs) const {
  if (current_->measurement.is_graph) {
    std::set<uint64_t> nodes;
    std::erase_if(runs, [&](const KernelRun& run) { return !nodes.insert(run.graph_node).second; });
  } else {
    record::Launch launch = current_->launch;
    launch.end = platform::wall_clock_ns();
    if (!runs.empty() && runs.back().launch.timing == record::Timing::traced) {
      const record::Launch& last = runs.back().launch;
      std::tie(launch.start, launch.end, launch.timing) = std::tie(last.start, last.end, last.timing);
      std::tie(launch.context, launch.stream) = std::tie(last.context, last.stream);
    }
    runs = {{launch, 0}};
  }
  if (current_->steps->was_instrumented()) {
    for (KernelRun& run : runs) run.launch.timing = record::Timing::replayed;
  }
  return runs;
}

}  // namespace wg::collector
