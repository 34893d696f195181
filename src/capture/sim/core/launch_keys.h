// Keys that tell launches apart, as bytes.
#pragma once

#include <string>

#include "capture/sim/core/commands.h"

namespace wg::capture {

// All but its arguments.
void append_shape(std::string& key, const KernelCommand& command);
void append_shape(std::string& key, const LibraryCommand& command);

}  // namespace wg::capture
