#include "capture/gpu/counters/measured_launch.h"

namespace wg::collector {

void MeasuredLaunch::before(const LaunchCall& call, const CheckpointApi* checkpoints) {
  if (checkpoints != nullptr && measurement_.findings.steps_done + 1 < measurement_.steps.size()) {
    measure_copies(call, *checkpoints);
  }
  if (!replay_failure_ && !measurement_.is_finished()) attach_next(call.context);
}

void MeasuredLaunch::measure_copies(const LaunchCall& call, const CheckpointApi& checkpoints) {
  bool memory_changed = false;
  try {
    Checkpoint checkpoint(checkpoints, call.context);
    // Better to learn now than after the kernel has run that memory cannot be put back.
    checkpoint.restore();
    while (!replay_failure_ && measurement_.findings.steps_done + 1 < measurement_.steps.size()) {
      attach_next(call.context);
      if (!instrument_) {
        ++measurement_.findings.steps_done;
        continue;
      }
      memory_changed = true;
      try {
        call.repeat(driver_);
        driver_.synchronize();
        read_and_detach();
      } catch (const cupti::Error& error) {
        instrument_.reset();
        replay_failure_ = {error};
      }
      checkpoint.restore();
      memory_changed = false;
    }
  } catch (const cupti::Error& error) {
    replay_failure_ = {error, memory_changed};
  }
}

int MeasuredLaunch::after(CUresult launch_result) {
  const int fault = driver_.synchronize.attempt();
  if (launch_result != CUDA_SUCCESS || fault != CUDA_SUCCESS) {
    instrument_.reset();
  } else if (instrument_) {
    read_and_detach();
  } else if (!replay_failure_ && !measurement_.is_finished()) {
    ++measurement_.findings.steps_done;
  }
  return fault;
}

CUresult MeasuredLaunch::launch_bare(const LaunchCall& call, CUresult first_result) {
  try {
    call.repeat(driver_);
  } catch (const cupti::Error& error) {
    return static_cast<CUresult>(error.code());
  }
  replay_failure_ = {cupti::Error("the launch", first_result)};
  was_instrumented_ = false;
  driver_.synchronize.attempt();
  return CUDA_SUCCESS;
}

void MeasuredLaunch::attach_next(CUcontext context) {
  const Step& step = measurement_.steps[measurement_.findings.steps_done];
  instrument_ = counters_.attach(step, context, kernels_, measurement_.findings);
  was_instrumented_ |= instrument_ != nullptr;
}

void MeasuredLaunch::read_and_detach() {
  const Step& step = measurement_.steps[measurement_.findings.steps_done++];
  try {
    instrument_->read(measurement_.findings);
  } catch (const std::exception& error) {
    counters_.failed(step.kind, error);
  }
  instrument_.reset();
}

}  // namespace wg::collector
