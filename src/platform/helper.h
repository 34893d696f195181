// Work done by a helper process, whose failure or crash must not be ours.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace wg::platform {

// What a program writes to standard output. Empty unless it ends with status 0. Its errors are not shown.
std::optional<std::string> output_of(const std::vector<std::string>& command);

// Runs `work` in a copy of this process, which must have one thread. Empty if the copy crashes. An exception from
// `work` is thrown again here, as a std::runtime_error.
std::optional<std::string> in_child_process(const std::function<std::string()>& work);

}  // namespace wg::platform
