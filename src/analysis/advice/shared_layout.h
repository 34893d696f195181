// How to lay out shared memory so that its bank conflicts go.
#pragma once

#include "analysis/advice/advice.h"

namespace wg::analysis {

// The paddings or swizzles that the simulator found to work on a block's addresses. Without those, what is safe to try.
std::string layout_fix(const RuleInput& input, Framework framework);

}  // namespace wg::analysis
