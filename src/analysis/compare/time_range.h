#pragma once

#include "analysis/compare/change.h"

namespace wg::analysis {

// The change in a pair's time. Two estimates are too close to call if each lies within the other's range.
std::optional<Change> change_in_time(const Pair& pair);

}  // namespace wg::analysis
