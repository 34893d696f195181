#pragma once

#include <ostream>

#include "output/selection.h"

namespace wg::output {

// The timeline in the JSON trace format, which Perfetto and chrome://tracing open. Written an event at a time.
void write_perfetto(std::ostream& out, const report::Report& report, const Selection& selection);

}  // namespace wg::output
