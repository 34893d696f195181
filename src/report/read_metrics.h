#pragma once

#include "report/from_records.h"
#include "report/record_file.h"

namespace wg::report {

// Reads a file a second time for its metrics, once its launches have their ids.
void read_metrics(const RecordFile& file, Builder& builder, const SiteResolver& resolve_site);

}  // namespace wg::report
