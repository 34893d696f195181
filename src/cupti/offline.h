// Questions about chips and metrics, put to CUPTI on a machine that may have no GPU.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cupti/host_api.h"

namespace wg::cupti {

// Empty to leave the question to the next CUPTI, which may know other chips.
using Question = std::function<std::optional<std::string>(const HostApi&)>;

// Asks each CUPTI on this machine until one answers. Each is loaded in a process of its own, since two cannot share
// one, and some releases crash without a driver.
std::optional<std::string> ask_offline(const Question& question);

// Throws std::invalid_argument for a name that no chip has, with the nearest that one does. Without CUPTI, all pass.
void check_metric_names(const std::vector<std::string>& metrics);

}  // namespace wg::cupti
