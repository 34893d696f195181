// Vector versions of the commonest handlers. Each gives the same results and counts as the plain one that it replaces.
#pragma once

#include <string_view>

#include "sim/exec/op.h"
#include "sim/launch.h"

namespace wg::sim {

// Null if there is none of that name.
Handler find_fast_path(FastPaths level, std::string_view name);

}  // namespace wg::sim
