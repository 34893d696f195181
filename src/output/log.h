#pragma once

#include <ostream>

#include "report/report.h"

namespace wg::output {

// The facts behind the causes, for a bug report: every process with its tallies, every failed call, all evidence.
void write_log(std::ostream& out, const report::Report& report);

}  // namespace wg::output
