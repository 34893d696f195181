#pragma once

#include <string>
#include <utility>
#include <vector>

namespace wg::cli {

// The options in one mode's section of ncu's configuration file, which has lines such as "--section = Occupancy".
// Without `path` it is config.ncu-cfg in the current folder or the user's own, if there is one.
std::vector<std::pair<std::string, std::string>> ncu_config_options(const std::string& path, bool is_import);

}  // namespace wg::cli
