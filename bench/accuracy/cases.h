// Launches measured on GPUs, each beside its simulation.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "metrics/names.h"
#include "sim/timing/time_model.h"

namespace wg::accuracy {

using Figures = std::map<std::string, double, std::less<>>;

inline constexpr std::string_view dram_bytes = "dram__bytes.sum";

struct Case {
  std::string program;
  std::string kernel;
  gpu::Gpu gpu;  // With the clocks that it ran at.
  sim::Workload work;
  Figures measured;
  Figures simulated;

  double measured_ns() const { return measured.find(metrics::duration)->second; }
};

// The GPU of that name, at the clocks to which a profiler holds it, where those are known.
gpu::Gpu under_profiler(const std::string& name);

// Leaves out debug builds, and launches that have no simulation.
std::vector<Case> load_cases(const std::string& table_path, const std::string& report_folder);

}  // namespace wg::accuracy
