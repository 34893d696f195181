#pragma once

#include <functional>
#include <string>

#include "import/import.h"
#include "report/report.h"

namespace wg::import {

// Another profiler's file as a report. It is converted once, and kept in the user's cache folder until the file or
// warpglass changes, or newer ones need the room. Where that folder cannot be written, it is converted each time.
report::Report open_converted(const std::string& path, const OnProgress& on_progress);

// The report that `write` makes at the path that it is given. Its file is gone, but stays readable while it is open.
report::Report open_temporary(const std::function<void(const std::string& path)>& write);

}  // namespace wg::import
