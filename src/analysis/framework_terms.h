// Fixes in the terms of a Python framework. Each is written beside its wording for CUDA C++, and chosen here.
#pragma once

#include <string>
#include <vector>

#include "analysis/callers.h"

namespace wg::analysis {

struct Wording {
  Framework framework;
  std::string text;
};

// The framework's own; failing that, the one of the framework whose arrays it uses; failing that, the one for `python`.
std::optional<std::string> wording_for(Framework framework, const std::vector<Wording>& wordings);

// Triton's kernels work on PyTorch's tensors.
Framework owner_of_arrays(Framework framework);

// The one whose kernels take the most time, or failing that `python` if the program is that.
Framework main_framework(const report::Report& report);

// Sentences on how to get a kernel's source lines.
std::string how_to_get_lines(Framework framework);

}  // namespace wg::analysis
