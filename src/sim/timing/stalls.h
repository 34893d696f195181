// Why warps wait, by instruction, under the names that a GPU gives its stall reasons.
#pragma once

#include "sim/timing/time_model.h"

namespace wg::sim {

class Stalls {
 public:
  Stalls(const gpu::Gpu& gpu, const LaunchResult& result, const WarpPath& path, const Workload& work,
         const TimeEstimate& time);

  // The cycles that a warp waits for each instruction that it issues.
  void add_totals(std::vector<Metric>& metrics) const;
  // As a GPU's PC samples. `site` counts among the result's.
  void add_samples(size_t site, std::vector<Metric>& metrics) const;

  enum Reason : uint8_t {
    selected,
    not_selected,
    wait,
    short_scoreboard,
    long_scoreboard,
    barrier,
    membar,
    branch_resolving,
    math_pipe_throttle,
    mio_throttle,
    lg_throttle,
    tex_throttle,
    gmma,
    reason_count
  };

 private:
  using Cycles = std::array<double, reason_count>;  // Summed over all warps.

  void share_out_queueing(double cycles, const gpu::Gpu& gpu, const LaunchResult& result, const Workload& work);

  std::vector<Cycles> sites_;
  Cycles totals_{};
};

}  // namespace wg::sim
