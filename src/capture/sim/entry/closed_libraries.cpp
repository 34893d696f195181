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

constexpr auto closed_files = std::to_array<std::string_view>(
    {"libcublas", "libcudnn", "libcufft", "libcufile", "libcupti", "libcurand", "libcusolver", "libcusparse",
     "libcutensor", "libnccl", "libnpp", "libnvblas", "libnvjpeg", "libnvshmem"});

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

bool is_closed_library(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(closed_files, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace wg::capture
