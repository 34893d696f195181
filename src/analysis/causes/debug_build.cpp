// The program was built for a debugger, so its figures are not those of the build that people use.
#include <algorithm>

#include "analysis/causes/rules.h"

namespace wg::analysis {

void rules::debug_build(Diagnosis& diagnosis) {
  auto unoptimised = diagnosis.about<evidence::DebugBuild>();
  // On a GPU they are read from the program's file, which also holds kernels that did not run.
  std::erase_if(unoptimised, [&](const auto& seen) {
    const auto is_it = [&](const auto& entry) { return entry.second.mangled == seen.kernel; };
    return seen.process == nullptr && std::ranges::none_of(diagnosis.report().kernels(), is_it);
  });
  const auto runtime = diagnosis.first<evidence::DebugRuntime>();
  const std::string configuration = runtime ? format("{} is a Debug build", file_name(runtime->file)) : "";
  const std::string in_visual_studio =
      "In Visual Studio, build the Release configuration, with CUDA C/C++ > Device > Generate Line Number Information "
      "set to Yes.";
  if (!unoptimised.empty()) {
    diagnosis.add(format("{}-G turned off the optimiser for {}, so times and counts are not those of a real build.",
                         runtime ? configuration + ": " : "", listed(kernels_named_in(unoptimised))),
                  format("{}: it gives source lines and changes no code.{}",
                         diagnosis.in_terms(
                             "Build with -lineinfo in place of -G",
                             {{Framework::numba, "Give cuda.jit lineinfo=True in place of debug=True and opt=False"},
                              {Framework::python, "Compile with -lineinfo in place of -G"}}),
                         diagnosis.on_windows() ? " " + in_visual_studio : ""));
  } else if (runtime && !diagnosis.run().is_simulated() && diagnosis.launches().completed > 0) {
    diagnosis.add(configuration + ", whose host code is slow, so the gaps between its kernels are too long.",
                  in_visual_studio);
  }
}

}  // namespace wg::analysis
