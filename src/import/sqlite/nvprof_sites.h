#pragma once

#include "import/sqlite/foreign_database.h"

namespace wg::import {

// The counts for each instruction that nvprof --analysis-metrics and --source-level-analysis collect, and their sums
// for each launch. The launches must be in the report.
void read_nvprof_sites(ForeignDatabase& database, Sink& sink);

}  // namespace wg::import
