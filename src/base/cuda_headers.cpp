#include "base/cuda_headers.h"

#include <algorithm>
#include <array>

#include "base/paths.h"
#include "base/text.h"

namespace wg::base {
namespace {

bool has_common_mark(std::string_view path) {
  // nvcc names its headers from its own folder, as in bin/../targets/x86_64-linux/include.
  constexpr auto marks = std::to_array<std::string_view>({
      "/bin/../include/",
      "/bin/..//include/",
      "-linux/include/",
      "/include/cccl/",
      "/include/crt/",
      "/include/c++/",
      "/include/cuda/",
      "/include/cub/",
      "/include/thrust/",
      "/include/cooperative_groups",
      "/cuda/include/",
      "-packages/nvidia/",
      "-packages/triton/",
      "-packages/numba/",
      "-packages/numba_cuda/",
      "-packages/cupy/",
  });
  return std::ranges::any_of(marks, [&](std::string_view mark) { return contains(path, mark); });
}

bool is_windows_header(std::string_view path) {
  // Visual Studio names the toolkit's own include folder, which may be anywhere: hence the names of headers.
  constexpr auto marks = std::to_array<std::string_view>({
      "/nvidia gpu computing toolkit/",
      "/vc/tools/msvc/",
      "/vc/include/",
      "/windows kits/",
      "/library/include/targets/",
      "/include/cuda_bf16.",
      "/include/cuda_fp",
      "/include/curand_",
      "/include/device_atomic_functions.",
      "/include/device_double_functions.",
      "_intrinsics.hpp",
      "_atomic_functions.hpp",
      "_indirect_functions.h",
  });
  std::string text = lower_case(replaced(path, "\\", "/"));
  while (contains(text, "//")) text = replaced(text, "//", "/");
  const size_t release = text.find("/cuda/v1");
  if (release != std::string::npos && contains(text.substr(release, 20), "/include/")) return true;
  return has_common_mark(text) || std::ranges::any_of(marks, [&](auto mark) { return contains(text, mark); });
}

}  // namespace

bool is_cuda_header(std::string_view path) {
  if (is_windows_path(path)) return is_windows_header(path);
  if (path.starts_with("/usr/include/")) return true;
  return (path.starts_with("/usr/local/cuda") && contains(path, "/include/")) || has_common_mark(path);
}

bool is_library_source(std::string_view path) {
  constexpr auto marks =
      std::to_array<std::string_view>({"/lib/python3", "/lib64/python3", "<frozen ", "<eval_with_key>",
                                       "/torchinductor_", "/compiled/inductor/", "/tmpxft_"});
  return is_cuda_header(path) || !path_in_python_packages(path).empty() ||
         std::ranges::any_of(marks, [&](std::string_view mark) { return contains(path, mark); });
}

bool is_library_function(std::string_view name) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"std::", "thrust::", "cub::", "cuda::", "__gnu_cxx::", "at::", "aten::", "c10::", "torch::", "cudaMalloc",
       "cudaHostAlloc", "cudaMemcpy", "cudaLaunch", "cublas", "cudnn", "__libc_"});
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

std::string_view path_in_python_packages(std::string_view path) {
  for (const std::string_view folder : {"/site-packages/", "/dist-packages/"}) {
    if (const size_t start = path.find(folder); start != std::string_view::npos)
      return path.substr(start + folder.size());
  }
  return {};
}

std::string tidy_source_path(std::string_view path) {
  return is_windows_path(path) && !is_cuda_header(path) ? normal_path(path) : std::string(path);
}

}  // namespace wg::base
