// What the rules of cause.h share.
#pragma once

#include "analysis/causes/diagnosis.h"
#include "analysis/wording.h"
#include "base/format.h"
#include "base/paths.h"
#include "record/evidence.h"

namespace wg::analysis {

// The same in the runtime and in the driver.
enum CudaError {
  shutting_down = 4,
  stub_library = 34,
  driver_too_old = 35,
  no_device = 100,
  invalid_device = 101,
  no_binary_for_gpu = 209,
  invalid_graphics_context = 219,
  ptx_too_new = 222,
  operating_system = 304,
  launch_timeout = 702,
  failed_assertion = 710,
  launch_failed = 719,
  kernel_module_differs = 803,
  no_forward_compatibility = 804,
  unknown_error = 999
};

inline std::string file_name(const std::string& path) { return std::string(base::file_name(path)); }

// A sentence, after a space, if any CUDA call failed.
inline std::string first_failure(const Diagnosis& diagnosis) {
  const std::string failure = diagnosis.first_failed_call();
  return failure.empty() ? "" : format(" The first failure: {}.", failure);
}

// Empty for Python, whose frameworks raise such errors by themselves.
inline std::string how_to_see_launch_errors(const Diagnosis& diagnosis) {
  return diagnosis.in_terms("Call cudaGetLastError() after each launch to see such errors.", {{Framework::python, ""}});
}

inline std::string block_barrier(const Diagnosis& diagnosis) {
  return diagnosis.in_terms("__syncthreads()",
                            {{Framework::triton, "tl.debug_barrier()"}, {Framework::numba, "cuda.syncthreads()"}});
}

// A sentence, after a space, on each launch that was running when its process ended.
std::string launches_cut_short(const Diagnosis& diagnosis);

std::optional<Cause> failed_allocation(const Diagnosis& diagnosis);

// The kernels that some evidence names, as the user knows them.
std::vector<std::string> kernels_named_in(const auto& items) {
  std::vector<std::string> names;
  for (const auto& item : items) {
    if (!item.kernel.empty()) names.push_back(bare_name(item.kernel));
  }
  return names;
}

}  // namespace wg::analysis
