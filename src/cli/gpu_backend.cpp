#include "cli/gpu_backend.h"

namespace wg::cli {
namespace {

class GpuBackend : public Backend {
 public:
  void prepare(Run& run) override {
    run.set_variable("CUDA_INJECTION64_PATH", run.guest("gpu"));
    run.set_variable("NVTX_INJECTION64_PATH", run.guest("gpu"));
  }
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend() { return std::make_unique<GpuBackend>(); }

report::SiteResolver make_site_resolver() { return {}; }

}  // namespace wg::cli
