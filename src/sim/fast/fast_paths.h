// Hand-written vector handlers, for what the compiler cannot vectorise: memory accesses, shuffles and half precision.
// Each gives the same results and counts as the plain one that it replaces.
#pragma once

#include <map>

#include "ptx/form.h"
#include "sim/exec/program.h"

namespace wg::sim {

using FastPathIndex = std::map<ptx::Form, Handler>;

const FastPathIndex& fast_paths_of(FastPaths level);

// Null if there is none.
Handler find_fast_path(FastPaths level, const ptx::Form& form);

QuickLocator find_quick_locator(FastPaths level);

}  // namespace wg::sim
