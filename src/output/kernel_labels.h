#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/model.h"

namespace wg::output {

using KernelLabels = std::map<const report::Kernel*, std::string>;

// Short names that tell kernels apart: "scan<float, 256>" where that fits in `width`, and otherwise "scan<…>", or
// the words in which a kernel differs from others of its name, as in "elementwise<…AddFunctor…>".
KernelLabels label_kernels(const std::vector<report::KernelTotals>& kernels, size_t width);

}  // namespace wg::output
