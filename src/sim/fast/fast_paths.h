// Vector versions of the commonest handlers. Each gives the same results and counts as the plain one that it replaces.
#pragma once

#include <string_view>
#include <vector>

#include "sim/exec/program.h"

namespace wg::sim {

struct FastPath {
  std::string_view names;  // Of the steps that it can run, with spaces between.
  Handler run;
};

// Of the steps "shape.fixed" and "shape.passing": the accesses that will use their result.
struct ShapeMode {
  uint8_t bytes;
  AccessKind kind;
};

// Null if there is none of that name.
Handler find_fast_path(FastPaths level, std::string_view name);

std::vector<std::string_view> fast_path_names();

}  // namespace wg::sim
