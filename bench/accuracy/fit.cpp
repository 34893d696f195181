#include "fit.h"

#include <cmath>
#include <numeric>

namespace wg::accuracy {
namespace {

using sim::FittedConstants;

// A search starts from the middle of each range, so that it owes nothing to an earlier fit.
struct Constant {
  std::string_view name;
  double FittedConstants::*value;
  double least;
  double most;
};

constexpr Constant constants_to_fit[] = {
    {"launch_ns", &FittedConstants::launch_ns, 300, 3000},
    {"launch_cycles", &FittedConstants::launch_cycles, 500, 4000},
    {"block_start_cycles", &FittedConstants::block_start_cycles, 20, 150},
    {"block_turnover_cycles", &FittedConstants::block_turnover_cycles, 50, 1000},
    {"issue_efficiency", &FittedConstants::issue_efficiency, 0.8, 1},  // Tuned kernels reach more; the data has none.
    {"dram_latency_ns", &FittedConstants::dram_latency_ns, 100, 600},
    {"dram_efficiency", &FittedConstants::dram_efficiency, 0.8, 1},
    {"write_request_cycles", &FittedConstants::write_request_cycles, 0.25, 4},
    {"drift_cycles", &FittedConstants::drift_cycles, 50, 5000},
};

double loss_with(std::vector<Case>& cases, const FittedConstants& constants) {
  for (Case& item : cases) item.constants = constants;
  const std::vector<double> errors =
      by_kernel(cases, [](const Case& item) { return std::abs(std::log(item.estimated_ns() / item.measured_ns())); });
  return std::accumulate(errors.begin(), errors.end(), 0.0);
}

}  // namespace

FittedConstants fit_to(std::vector<Case> cases) {
  FittedConstants best;
  for (const Constant& constant : constants_to_fit) best.*constant.value = std::sqrt(constant.least * constant.most);
  double least_loss = loss_with(cases, best);
  for (double step = 0.4; step > 0.004;) {
    const double loss_before = least_loss;
    for (const Constant& constant : constants_to_fit) {
      for (const double factor : {1 + step, 1 / (1 + step)}) {
        FittedConstants trial = best;
        trial.*constant.value = std::clamp(trial.*constant.value * factor, constant.least, constant.most);
        if (const double loss = loss_with(cases, trial); loss < least_loss) least_loss = loss, best = trial;
      }
    }
    if (least_loss == loss_before) step /= 2;
  }
  return best;
}

std::string describe(const FittedConstants& constants) {
  std::string text;
  for (const Constant& constant : constants_to_fit)
    text += format("{} = {:.3g}\n", constant.name, constants.*constant.value);
  return text;
}

}  // namespace wg::accuracy
