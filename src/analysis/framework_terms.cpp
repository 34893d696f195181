#include "analysis/framework_terms.h"

#include <algorithm>

#include "base/paths.h"

namespace wg::analysis {

std::optional<std::string> wording_for(Framework framework, const std::vector<Wording>& wordings) {
  if (framework == Framework::none) return std::nullopt;
  for (const Framework wanted : {framework, owner_of_arrays(framework), Framework::python}) {
    const auto found = std::ranges::find(wordings, wanted, &Wording::framework);
    if (found != wordings.end()) return found->text;
  }
  return std::nullopt;
}

Framework owner_of_arrays(Framework framework) {
  using enum Framework;
  return framework == triton || framework == torch_compile ? pytorch : framework;
}

Framework main_framework(const report::Report& report) {
  using enum Framework;
  const Callers callers(report);
  std::map<Framework, double> times;
  for (const CallerTotals& part : callers.totals()) times[part.caller->framework] += part.total_ns;
  if (times.empty()) {
    for (const report::KernelTotals& part : report.kernel_totals())
      times[callers.of(std::nullopt, *part.kernel).framework] += part.total_ns;
  }
  times.erase(none);
  const auto most = std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; });
  if (most != times.end()) return most->first;
  // A script may only start a program in C++, which is then the process that used CUDA.
  const auto is_python = [](std::string_view command) {
    const std::string_view program = base::file_name(command.substr(0, command.find(' ')));
    return program.starts_with("python") || program.ends_with(".py");
  };
  const auto& processes = report.processes();
  const bool all_are =
      std::ranges::all_of(processes, [&](const auto& entry) { return is_python(entry.second.command); });
  return (processes.empty() ? is_python(report.run().program) : all_are) ? python : none;
}

std::string how_to_get_lines(Framework framework) {
  using enum Framework;
  const std::string harmless = " to see source lines. It does not slow the program down.";
  switch (framework) {
    case none: return "Build with nvcc -lineinfo" + harmless;
    case python: return "Compile the kernel with -lineinfo, as in extra_cuda_cflags=[\"-lineinfo\"]," + harmless;
    case triton: return "Unset TRITON_DISABLE_LINE_INFO" + harmless;
    case numba: return "Write @cuda.jit(lineinfo=True)" + harmless;
    case cupy: return "Give the kernel options=(\"-lineinfo\",)" + harmless;
    case pycuda: return "Give SourceModule options=[\"-lineinfo\"]" + harmless;
    case cuda_core: return "Compile with ProgramOptions(lineinfo=True)" + harmless;
    default: return "PyTorch's own kernels have no source lines. The call stack names the line that launched each.";
  }
}

}  // namespace wg::analysis
