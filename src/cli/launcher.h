#pragma once

#include "cli/request.h"

namespace wg::cli {

// Runs the program under its back end, writes the report and prints the verdict. Returns warpglass's exit status.
int launch(const Request& request);

}  // namespace wg::cli
