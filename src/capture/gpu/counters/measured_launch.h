#pragma once

#include <memory>
#include <optional>

#include "capture/gpu/counters/checkpoint.h"
#include "capture/gpu/counters/measurement.h"
#include "capture/gpu/launch_call.h"

namespace wg::collector {

// Why replay cannot be used: the call that failed.
struct ReplayFailure {
  cupti::Error error;
  bool results_in_doubt = false;  // The kernel has run, and memory could not be put back.
};

// Takes a measurement's next steps around one launch, on an idle GPU that no other thread is using. Whatever fails, the
// program's kernel takes effect once.
class MeasuredLaunch {
 public:
  MeasuredLaunch(const DriverApi& driver, DeviceCounters& counters, Measurement& measurement, size_t kernels)
      : driver_(driver), counters_(counters), measurement_(measurement), kernels_(kernels) {}

  // With `checkpoints`, all steps but the last are taken now, on copies of the launch. The next is then attached to
  // the program's own.
  void before(const LaunchCall& call, const CheckpointApi* checkpoints);

  // Waits for the kernel. The result is the code of its fault, or 0.
  int after(CUresult launch_result);

  // For a launch that failed with an instrument attached, and has not run: makes it again, without.
  CUresult launch_bare(const LaunchCall& call, CUresult first_result);

  bool was_instrumented() const { return was_instrumented_; }
  const std::optional<ReplayFailure>& replay_failure() const { return replay_failure_; }

 private:
  void measure_copies(const LaunchCall& call, const CheckpointApi& checkpoints);
  void attach_next(CUcontext context);
  void read_and_detach();

  const DriverApi& driver_;
  DeviceCounters& counters_;
  Measurement& measurement_;
  const size_t kernels_;
  std::unique_ptr<Instrument> instrument_;
  bool was_instrumented_ = false;
  std::optional<ReplayFailure> replay_failure_;
};

}  // namespace wg::collector
