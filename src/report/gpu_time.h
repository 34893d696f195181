#pragma once

#include <string_view>

#include "report/database.h"

namespace wg::report {

// The kind of the rows of activity_summary that say where time went between each process's first and last work on a
// GPU. docs/report-format.md lists their names.
inline constexpr std::string_view gpu_time_kind = "gpu_time";

// Adds those rows, in one pass over the timeline.
void summarise_gpu_time(Database& database);

}  // namespace wg::report
