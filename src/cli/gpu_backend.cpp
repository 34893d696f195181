#include "cli/gpu_backend.h"

#include "cli/application_replay.h"
#include "cupti/installations.h"
#include "cupti/offline.h"
#include "platform/self.h"

namespace wg::cli {
namespace {

class GpuBackend : public Backend {
 public:
  void prepare(Run& run) override {
    cupti::check_metric_names(run.options.counters.metrics);
    run.options.cupti.patterns = cupti::search_patterns();
    run.options.cupti.chosen = !platform::environment_variable(cupti::library_variable).value_or("").empty();
    run.set_variable("CUDA_INJECTION64_PATH", run.guest("gpu"));
    run.set_variable("NVTX_INJECTION64_PATH", run.guest("gpu"));
  }

  platform::Outcome execute(Run& run, const RunOnce& run_once) override {
    return run.options.counters.replay_mode == "application" ? replay_application(run, run_once) : run_once();
  }
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend() { return std::make_unique<GpuBackend>(); }

}  // namespace wg::cli
