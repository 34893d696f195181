#include "analysis/library_kernels.h"

#include <algorithm>

#include "base/paths.h"
#include "base/text.h"

namespace wg::analysis {
namespace {

constexpr std::string_view kernel_libraries[] = {"cublas", "cudnn",  "cufft", "cusparse",  "cusolver",
                                                 "curand", "nccl",   "npp",   "nvinfer",   "cutensor",
                                                 "nvjpeg", "nvcomp", "cudss", "custatevec"};

// Kernels that are written in machine code have no parameters in their names, and are named for their architecture.
constexpr std::string_view starts_of_plain_names[] = {
    "maxwell_", "pascal_", "volta_", "turing_", "ampere_",  "ada_",     "hopper_",  "blackwell_", "sm50_",
    "sm60_",    "sm70_",   "sm75_",  "sm80_",   "sm86_",    "sm89_",    "sm90_",    "sm100_",     "sm120_",
    "nvjet_",   "cudnn_",  "trt_",   "__myl_",  "sgemm_sm", "dgemm_sm", "cutlass_", "cutlass3x_"};

constexpr std::string_view starts_of_kernel_names[] = {"gemv2T_kernel",
                                                       "gemv2N_kernel",
                                                       "gemvNSP_kernel",
                                                       "gemmk1_kernel",
                                                       "gemmSN_",
                                                       "splitKreduce_kernel",
                                                       "magma_",
                                                       "fft1d_",
                                                       "fft2d_",
                                                       "regular_fft",
                                                       "vector_fft",
                                                       "composite_2way_fft",
                                                       "spRadix",
                                                       "dpRadix",
                                                       "spVector",
                                                       "dpVector",
                                                       "gen_sequenced",
                                                       "generate_seed_pseudo",
                                                       "ncclKernel",
                                                       "ncclDevKernel",
                                                       "ncclAll",
                                                       "implicit_convolve",
                                                       "precomputed_conv",
                                                       "explicit_convolve",
                                                       "dgrad_engine",
                                                       "dgrad2d_",
                                                       "wgrad_alg",
                                                       "wgrad2d_",
                                                       "winogradForward",
                                                       "winogradWgrad",
                                                       "nchwToNhwcKernel",
                                                       "nhwcToNchwKernel",
                                                       "computeOffsetsKernel",
                                                       "sgemm_largek_lds64",
                                                       "cunn_",
                                                       "THCudaTensor",
                                                       "csrmv_v",
                                                       "csrMv_kernel"};

// Namespaces, and the types of parameters.
constexpr std::string_view parts_of_signatures[] = {"cublasGemv",
                                                    "cublasDotParams",
                                                    "cublasAxpyParams",
                                                    "cublasScalParams",
                                                    "cublasNrm2Params",
                                                    "cublasAsumParams",
                                                    "cublasIamaxParams",
                                                    "cublasCopyParams",
                                                    "cublasTr",
                                                    "cublasSplitK",
                                                    "cublasLt",
                                                    "gemvx::",
                                                    "cudnn::",
                                                    "cudnnTensor",
                                                    "cudnnKernel",
                                                    "cask_",
                                                    "xmma_",
                                                    "cusparse::",
                                                    "nvinfer1::",
                                                    "<cutlass_",
                                                    "epilogue::impl::globalKernel"};

constexpr std::string_view header_namespaces[] = {"cub::", "thrust::"};

bool has_start_in(std::span<const std::string_view> starts, std::string_view text) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool is_in_kernel_library(const report::Frame* frame) {
  std::string_view name = base::file_name(frame->binary);
  // The name of a DLL goes on with a number, as in cublas64_12.
  const bool is_library = name.starts_with("lib") || base::contains(name, "64_");
  if (name.starts_with("lib")) name.remove_prefix(3);
  return is_library && has_start_in(kernel_libraries, name);
}

}  // namespace

Author author_of(const report::Kernel& kernel, std::span<const report::Frame* const> frames) {
  std::string_view signature = kernel.signature;
  if (signature.starts_with("void ")) signature.remove_prefix(5);
  if (has_start_in(header_namespaces, signature)) return Author::headers;
  const bool is_plain = signature == kernel.name;
  const auto is_part = [&](std::string_view part) { return base::contains(signature, part); };
  const bool is_librarys = (is_plain && has_start_in(starts_of_plain_names, signature)) ||
                           has_start_in(starts_of_kernel_names, kernel.name) ||
                           std::ranges::any_of(parts_of_signatures, is_part) ||
                           std::ranges::any_of(frames, is_in_kernel_library);
  return is_librarys ? Author::library : Author::user;
}

}  // namespace wg::analysis
