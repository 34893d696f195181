#pragma once

#include <array>
#include <memory>
#include <vector>

#include "capture/gpu/counters/instrument.h"
#include "capture/gpu/devices.h"

namespace wg::collector {

// Where the passes of a measurement come from.
enum class Passes {
  replayed,       // One launch, which is run again from saved memory.
  over_launches,  // Successive launches of one kernel and shape.
  over_runs,      // The same launch in successive runs of the program.
};

// What can be measured on one GPU. It learns from failures, and leaves evidence of each.
class DeviceCounters {
 public:
  DeviceCounters(Recording& recording, const CounterApi& api, const cupti::HostApi& host, const DeviceInfo& device,
                 CUcontext context);

  // False once nothing can be.
  bool usable() const;

  bool needs_replay() const { return selection_.passes() > 1; }

  std::vector<Step> steps(Passes passes, bool is_graph) const;

  // Null if that fails.
  std::unique_ptr<Instrument> attach(const Step& step, CUcontext context, size_t kernels, const Findings& so_far,
                                     double expected_ns);

  void failed(Step::Kind kind, const std::exception& error);

 private:
  void open(const cupti::HostApi& host, CUcontext context);
  bool is_supported();
  bool works(Step::Kind kind) const;

  Recording& recording_;
  const CounterApi& api_;
  const DeviceInfo& device_;
  std::string chip_;
  cupti::Selection selection_;
  cupti::Selection quick_;
  bool open_ = false;
  std::array<int, 3> failures_{};
};

}  // namespace wg::collector
