#pragma once

#include <ostream>
#include <string_view>

#include "output/selection.h"

namespace wg::output {

// Advice as SARIF 2.1.0 results, for code review, and causes as its notifications. `release` is "warpglass VERSION".
void write_sarif(std::ostream& out, const report::Report& report, const Selection& selection, std::string_view release);

}  // namespace wg::output
