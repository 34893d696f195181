#include "analysis/callers.h"

#include <algorithm>
#include <cctype>

#include "base/cuda_headers.h"
#include "base/text.h"

namespace wg::analysis {
namespace {

using Frames = std::vector<const report::Frame*>;

bool begins_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

// As in "torch/nn/functional.py". Empty for a frame that is in no package.
std::string_view path_in_packages(const report::Frame& frame) {
  return base::path_in_python_packages(frame.is_python() ? frame.path : frame.binary);
}

bool is_in_framework(const report::Frame& frame) {
  return begins_with_any(path_in_packages(frame), {"torch/", "triton/", "numba", "cupy", "pycuda/", "cuda/", "jax"});
}

// Packages run code that they generate with exec, which gives it the file name that `python -c` gives its own.
Frames without_generated_code(const Frames& frames) {
  Frames kept;
  for (size_t index = 0; index < frames.size(); ++index) {
    const bool is_called_by_package = index + 1 < frames.size() && !path_in_packages(*frames[index + 1]).empty();
    if (frames[index]->path != "<string>" || !is_called_by_package) kept.push_back(frames[index]);
  }
  return kept;
}

// The part of a function's name that follows `scope`, up to the next "::".
std::string_view name_after(std::string_view function, std::string_view scope) {
  if (!function.starts_with(scope)) return {};
  function.remove_prefix(scope.size());
  return function.substr(0, function.find("::"));
}

// PyTorch enters its dispatcher through at::_ops::NAME_OVERLOAD, as in add_Tensor, add__Scalar and sum_dim_IntList.
std::string operation_in(const Frames& frames) {
  for (const report::Frame* frame : frames) {
    if (frame->function.starts_with("aten::")) return frame->function;  // From PyTorch's own profiler.
    std::string_view name = name_after(frame->function, "at::_ops::");
    if (name.empty()) continue;
    const auto capital = std::ranges::find_if(name, [](unsigned char letter) { return std::isupper(letter) != 0; });
    if (capital != name.end()) name = name.substr(0, name.rfind('_', capital - name.begin()));
    if (const size_t end = name.find("__"); end != 0 && end != std::string_view::npos) name = name.substr(0, end + 1);
    for (const std::string_view overload : {"_out", "_grad_input", "_dim", "_dtype", "_int", "_stable", "_start"}) {
      if (name.ends_with(overload)) name.remove_suffix(overload.size());
    }
    return "aten::" + std::string(name);
  }
  return {};
}

Framework framework_of(const Frames& frames, const report::Kernel& kernel, bool has_operation) {
  using enum Framework;
  if (has_operation || base::contains(kernel.signature, "at::native::")) return pytorch;
  if (begins_with_any(kernel.name, {"triton_poi_", "triton_per_", "triton_red_", "triton_tem_", "triton_for_"}))
    return torch_compile;
  if (kernel.name.starts_with("cupy_")) return cupy;
  constexpr std::pair<std::string_view, Framework> packages[] = {
      {"triton/", triton}, {"torch/_inductor/", triton}, {"numba", numba},
      {"cupy", cupy},      {"pycuda/", pycuda},          {"cuda/core/", cuda_core},
  };
  for (const report::Frame* frame : frames) {
    for (const auto& [package, framework] : packages) {
      if (path_in_packages(*frame).starts_with(package)) return framework;
    }
    if (frame->is_python() && !is_in_framework(*frame)) return python;
  }
  return none;
}

// Triton's do_bench and Inductor's benchmarks fill a buffer that is larger than L2 before each call.
bool is_cache_flush(const Frames& frames, const report::Kernel& kernel) {
  const auto innermost = std::ranges::find_if(frames, &report::Frame::is_python);
  if (innermost == frames.end() || !base::contains(kernel.signature, "FillFunctor<int>")) return false;
  return begins_with_any(path_in_packages(**innermost),
                         {"triton/testing.py", "triton/backends/", "torch/_inductor/runtime/benchmarking.py"});
}

// The innermost frame of the best kind that the stack has.
void locate(Caller& caller, const Frames& frames, const report::Kernel& kernel) {
  const auto take = [&](const auto& is_wanted) {
    const auto found = std::ranges::find_if(frames, [&](const report::Frame* frame) { return is_wanted(*frame); });
    if (found == frames.end()) return false;
    caller.function = (*found)->function;
    if ((*found)->line != 0 && !(*found)->path.empty()) caller.place = {0, (*found)->path, (*found)->line};
    return true;
  };
  const auto is_own = [&](const report::Frame& frame) { return is_own_frame(frame, kernel); };
  const auto is_in_other_package = [](const report::Frame& frame) {
    return frame.is_python() && !path_in_packages(frame).empty() && !is_in_framework(frame);
  };
  if (take([&](const report::Frame& frame) { return frame.is_python() && is_own(frame); })) return;
  if (take(is_in_other_package) || take([&](const report::Frame& frame) { return frame.line != 0 && is_own(frame); }))
    return;
  for (const report::Frame* frame : frames) {
    const std::string_view node = name_after(frame->function, "torch::autograd::generated::");
    if (base::contains(node, "Backward")) caller.function = node;
    if (frame->function.starts_with("torch::autograd::Engine::") && caller.function.empty())
      caller.function = "autograd";
  }
  if (caller.function.empty()) take(is_own);
}

}  // namespace

bool is_own_frame(const report::Frame& frame, const report::Kernel& kernel) {
  if (frame.is_python()) return !frame.path.empty() && !base::is_library_source(frame.path);
  // nvcc makes a host function of each kernel's name.
  const bool is_stub = frame.function == kernel.name || frame.function.ends_with("::" + kernel.name);
  const bool is_in_library = !path_in_packages(frame).empty() || base::contains(frame.binary, "/__triton_launcher");
  if (frame.function.empty() || is_stub || is_in_library) return false;
  return frame.path.empty() ? !base::is_library_function(frame.function) : !base::is_library_source(frame.path);
}

const Caller& Callers::of(std::optional<report::Id> stack, const report::Kernel& kernel) const {
  const auto [entry, is_new] = known_.try_emplace({stack, kernel.id});
  Caller& caller = entry->second;
  if (!is_new) return caller;
  const Frames frames = stack ? without_generated_code(stacks_.frames_of(*stack)) : Frames();
  caller = {.stack = stack, .clears_cache = is_cache_flush(frames, kernel), .operation = operation_in(frames)};
  caller.framework = framework_of(frames, kernel, !caller.operation.empty());
  caller.author = author_of(kernel, frames);
  caller.is_built_in = caller.framework == Framework::pytorch || caller.framework == Framework::torch_compile ||
                       kernel.name.starts_with("cupy_") ||
                       (caller.framework == Framework::cupy && base::contains(kernel.signature, "cub::"));
  locate(caller, frames, kernel);
  return caller;
}

Frames Callers::frames_of(report::Id stack, bool everything) const {
  Frames frames = stacks_.frames_of(stack);
  if (!everything) frames = without_generated_code(frames);
  std::erase_if(frames, [&](const report::Frame* frame) {
    if (frame->function.empty()) return !everything || frame->binary.empty();
    return !everything && !frame->is_python() &&
           begins_with_any(frame->function, {"c10::", "std::", "pybind11::", "at::wrapper_", "at::cuda::wrapper_"});
  });
  return frames;
}

std::vector<CallerTotals> Callers::totals() const {
  return base::transformed(stacks_.totals(), [&](const report::StackTotals& totals) {
    return CallerTotals{totals, &of(totals.stack, *totals.kernel)};
  });
}

std::vector<LineTotals> totals_by_line(const std::vector<CallerTotals>& totals) {
  std::vector<LineTotals> lines;
  std::map<std::pair<report::Place, std::string>, size_t> indices;
  for (const CallerTotals& part : totals) {
    const Caller& caller = *part.caller;
    if (caller.clears_cache) continue;
    const auto [index, is_new] =
        indices.try_emplace({caller.place, caller.place.line == 0 ? caller.function : ""}, lines.size());
    LineTotals& line = is_new ? lines.emplace_back(LineTotals{{}, &caller}) : lines[index->second];
    line += part;
    const std::string& work = caller.operation.empty() ? part.kernel->name : caller.operation;
    if (std::ranges::count(line.work, work) == 0) line.work.push_back(work);
  }
  std::ranges::stable_sort(lines, std::greater(), &LineTotals::total_ns);
  return lines;
}

}  // namespace wg::analysis
