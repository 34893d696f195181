#pragma once

#include "report/database.h"

namespace wg::report {

// Fills the summary tables that come from launches and calls. It reads each of those tables once, which takes a
// fraction of the time that a GROUP BY for each summary would.
void summarise_launches_and_calls(const Database& database);

}  // namespace wg::report
