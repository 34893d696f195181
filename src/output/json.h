#pragma once

#include <ostream>

#include "output/selection.h"

namespace wg::output {

// Writes a launch at a time, each on a line of its own. docs/usage.md lists the keys.
void write_json(std::ostream& out, const report::Report& report, const Selection& selection);

}  // namespace wg::output
