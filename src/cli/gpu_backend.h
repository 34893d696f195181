#pragma once

#include <memory>

#include "cli/backend.h"
#include "report/from_records.h"

namespace wg::cli {

std::unique_ptr<Backend> make_gpu_backend();

// Finds lines and instructions in cubins. Any folder of records is read with it, on a machine with no GPU too.
report::SiteResolver make_site_resolver();

}  // namespace wg::cli
