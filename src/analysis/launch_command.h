#pragma once

#include <string>

#include "report/report.h"

namespace wg::analysis {

// The command that collects all counters for this one launch, if the program launches its kernels in the same order.
std::string command_for_launch(const report::Report& report, const report::Launch& launch);

}  // namespace wg::analysis
