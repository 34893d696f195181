#pragma once

#include <map>
#include <string>

#include "report/report.h"

namespace wg::report {

// By the process's id in the report, and the thread. Only other profilers' files name threads.
std::map<std::pair<Id, int64_t>, std::string> thread_names(const Report& report);

}  // namespace wg::report
