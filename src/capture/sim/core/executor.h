// Executes launches: a kernel in the simulator, and a library's call on the host.
#pragma once

#include <set>

#include "capture/sim/core/advice_evidence.h"
#include "capture/sim/core/commands.h"
#include "capture/sim/core/count_recorder.h"
#include "capture/sim/core/device_state.h"
#include "capture/sim/core/earlier_estimates.h"
#include "capture/sim/core/repeated_launches.h"
#include "capture/sim/core/scheduler.h"
#include "sim/timing/time_model.h"

namespace wg::capture {

// A launch that has its start on the clock.
struct Ticket {
  const std::string& name;
  record::Launch launch;
  bool is_admitted;   // By the filters.
  bool follows_wait;  // The host has waited for the device since it submitted the last one.
  bool is_fast;       // It may be left out or sampled.
  bool is_brief;      // It is known to end within microseconds, so it needs no watching and no hashing.
  bool needs_metrics = false;
  uint64_t number = 0;                                                // Among the context's launches.
  std::function<void(std::vector<sim::ChildLaunch>)> start_children;  // As in sim::LaunchConfig.
};

// For the threads of Engine::kernels.
class Executor {
 public:
  Executor(DeviceState& device, Scheduler& scheduler) : device_(device), scheduler_(scheduler) {}

  // Both finish the visit. Nothing after a fault, or if the launch is cancelled.
  std::optional<Outcome> execute(const KernelCommand& command, const Ticket& ticket, LaunchCache::Visit& visit);
  std::optional<Outcome> execute(const LibraryCommand& command, const Ticket& ticket, LaunchCache::Visit& visit);

  RepeatedLaunches repeats;

 private:
  struct Simulation {
    RepeatedLaunches::Result result;
    std::string printed;
    bool has_started_children = false;
  };

  void compute(const LibraryCommand& command, const Ticket& ticket);
  Simulation simulate(const KernelCommand& command, const Ticket& ticket, LaunchCache::Visit& visit,
                      sim::LaunchConfig& config);
  RepeatedLaunches::Result check_and_launch(const KernelCommand& command, const Ticket& ticket,
                                            const sim::LaunchConfig& config);
  sim::LaunchConfig config_for(const KernelCommand& command, uint64_t start) const;
  Outcome estimate(const KernelCommand& command, const record::Launch& launch, bool needs_metrics,
                   const sim::LaunchResult& result, const LaunchEvidence& evidence = {});

  DeviceState& device_;
  Scheduler& scheduler_;
  AdviceEvidence evidence_;
  EarlierEstimates estimates_;

  std::mutex mutex_;  // Guards the rest.
  CountRecorder counts_{device_.session.writer, !device_.session.options.no_source};
  std::set<std::pair<uintptr_t, const sim::PtxSite*>> out_of_bounds_sites_;  // By function.
  std::set<uintptr_t> waiting_functions_;                                    // That have waited for other work.
};

}  // namespace wg::capture
