#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include "output/selection.h"

namespace wg::output {

// A row for each metric of each launch. docs/exports.md lists the columns.
void write_csv(std::ostream& out, const report::Report& report, const Selection& selection);

// Text in quotes, made safe for a terminal, and for a spreadsheet, which would run a formula.
std::string csv_text(std::string_view text);

}  // namespace wg::output
