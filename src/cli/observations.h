// What the launcher sees from outside the program. It goes into the launcher's own record file.
#pragma once

#include "cli/backend.h"
#include "cli/request.h"

namespace wg::cli {

// The command, the options and CUDA's own variables. No other part of the environment is stored.
void note_start(const Run& run, const Request& request);

// How the program ended and what it started and, if it launched nothing, whatever may explain that.
void note_end(const Run& run, const Request& request, const platform::Outcome& outcome);

}  // namespace wg::cli
