#include "sim/fast/fast_paths.h"

namespace wg::sim {

FastPaths best_fast_paths() { return FastPaths::none; }

Handler find_fast_path(FastPaths /*level*/, std::string_view /*name*/) { return nullptr; }

}  // namespace wg::sim
