#pragma once

#include "gpu/gpu.h"
#include "sample/kernel_code.h"
#include "sample/older_memory.h"
#include "sample/remote_memory.h"
#include "sim/probe/probe.h"

namespace wg::sample {

// The simulation of one request.
class SampleRun {
 public:
  // Both throw Refusal, or std::runtime_error for PTX that we cannot read. At a limit they end the process instead,
  // with what the blocks so far have shown.
  SampleRun(CollectorLink& link, const record::SampleRequest& request, platform::Deadline deadline);
  record::SampleResult run();

 private:
  std::vector<std::byte> parameters_for(const sim::Kernel& kernel);
  uint64_t l1_bytes() const;
  sim::LaunchConfig config_for(std::span<const std::byte> parameters);
  void check_limits(uint64_t bytes);
  [[noreturn]] void stop_early(SampleObstacle obstacle);
  record::SampleResult result_of(sim::LaunchResult counted) const;

  CollectorLink& link_;
  const record::SampleRequest& request_;
  const platform::Deadline deadline_;
  const gpu::Gpu gpu_;
  const KernelCode code_;
  RemoteMemory remote_;
  sim::DeviceMemory memory_;
  std::optional<OlderMemory> older_memory_;
  std::optional<sim::Module> module_;
  std::vector<record::SampledSource> sources_;
  uint32_t resident_blocks_ = 1;  // On one multiprocessor.
  uint32_t spilled_bytes_ = 0;
  bool polls_ = false;
  std::optional<sim::LaunchResult> so_far_;
  sim::AccessEvidence evidence_;
};

}  // namespace wg::sample
