#include "capture/sim/entry/closed_libraries.h"

#include <algorithm>
#include <array>

#include "capture/sim/core/session.h"

namespace wg::capture {
namespace {

constexpr auto closed_entries = std::to_array<ClosedEntry>({
    {"cublasCreate_v2", "cuBLAS", 1},
    {"cublasInit", "cuBLAS", 1},
    {"cublasLtCreate", "cuBLASLt", 1},
    {"cublasXtCreate", "cuBLAS", 1},
    {"cudnnCreate", "cuDNN", 1001},
    {"cufftCreate", "cuFFT", 7},
    {"cufftPlan1d", "cuFFT", 7},
    {"cufftPlan2d", "cuFFT", 7},
    {"cufftPlan3d", "cuFFT", 7},
    {"cufftPlanMany", "cuFFT", 7},
    {"curandCreateGenerator", "cuRAND", 203},
    {"cusolverDnCreate", "cuSOLVER", 1},
    {"cusolverSpCreate", "cuSOLVER", 1},
    {"cusparseCreate", "cuSPARSE", 1},
    {"cutensorCreate", "cuTENSOR", 1},
    {"ncclCommInitAll", "NCCL", 1},
    {"ncclCommInitRank", "NCCL", 1},
    {"ncclCommInitRankConfig", "NCCL", 1},
});

constexpr std::pair<std::string_view, std::string_view> closed_files[] = {
    {"libcublas", "cuBLAS"},  {"libcudnn", "cuDNN"},       {"libcufft", "cuFFT"},       {"libcufile", "cuFile"},
    {"libcurand", "cuRAND"},  {"libcusolver", "cuSOLVER"}, {"libcusparse", "cuSPARSE"}, {"libcutensor", "cuTENSOR"},
    {"libnccl", "NCCL"},      {"libnpp", "NPP"},           {"libnvinfer", "TensorRT"},  {"libnvjpeg", "nvJPEG"},
    {"libnvshmem", "NVSHMEM"}};

}  // namespace

const ClosedEntry* find_closed_entry(std::string_view function) {
  const auto* found = std::ranges::find(closed_entries, function, &ClosedEntry::function);
  return found == closed_entries.end() ? nullptr : found;
}

int refuse_closed_entry(const ClosedEntry* entry) noexcept {
  try {
    const std::lock_guard lock(runtime_mutex());
    Session::current().note("unsupported-library", {{"library", entry->library}, {"call", entry->function}});
  } catch (const std::exception& error) {
    complain(error);
  }
  return entry->failure;
}

std::string_view closed_library_at(std::string_view path) {
  for (const auto& [prefix, library] : closed_files) {
    if (path.substr(path.rfind('/') + 1).starts_with(prefix)) return library;
  }
  return {};
}

}  // namespace wg::capture
