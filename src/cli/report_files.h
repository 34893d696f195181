// Where reports are kept and found.
//
// The last run is `last.wgr` in the cache folder: the report itself, or a link to the file that -o named. While a run
// is under way it is a link to the run's records, so that `show` recovers them if warpglass is killed.
#pragma once

#include <functional>
#include <string>

#include "report/report.h"

namespace wg::cli {

// Throws if a report could not be written to `path`, so that the program is not run for nothing.
void check_report_target(const std::string& path, bool replace);

// Removes what killed runs left behind, as far as nobody will ask for it.
void discard_stale_runs();

// Makes a report from a folder of records. The target appears whole or not at all. What is returned stays this
// run's report even if another run then takes the name.
report::Report write_report(const std::string& records, const std::string& target, bool replace, bool store_sources);

// Throws std::system_error if there is no cache folder to be had.
std::string last_run_path();

// Points the last run at a report or a folder of records, if there is a cache folder.
void remember_last_run(const std::string& path);

// Opens a report, another profiler's file, a folder of records or, if `path` is empty, the last run. Errors name the
// file.
void with_report(const std::string& path, const std::function<void(const report::Report&)>& use);

// The same, for a command that keeps several open. Only errors in opening name the file.
report::Report open_report(const std::string& path);

std::string command_to_show(const std::string& path);

}  // namespace wg::cli
