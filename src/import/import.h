// Other profilers' files. Each reader streams one format into a Sink; import.cpp tells the formats apart.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace wg::import {

// The message goes after "cannot read FILE: ".
class Unreadable : public std::runtime_error {
  using runtime_error::runtime_error;
};

// Is told often what share of the file has been read. After 1 come the report's summaries.
using OnProgress = std::function<void(double share)>;

// Whether the file starts as one of warpglass's own reports does.
bool is_report(const std::string& path);

// Writes a new report from another profiler's file, which is untrusted and is never changed. Of a damaged file it keeps
// what can be read, and records the damage. Throws Unreadable.
void convert(const std::string& path, const std::string& report_path, const OnProgress& on_progress);

}  // namespace wg::import
