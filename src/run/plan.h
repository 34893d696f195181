#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "record/options.h"
#include "run/job.h"

namespace wg::run {

inline constexpr std::string_view release_name = "warpglass " WARPGLASS_VERSION;

// What to run, and what to record of it.
struct Plan {
  std::vector<std::string> command;
  std::string working_folder;  // Empty for our own.
  std::string configuration;   // Of a Visual Studio project.
  record::Backend backend = record::Backend::unknown;
  record::Options options;
  std::optional<double> delay;
  std::optional<double> duration;
  std::optional<double> time_limit;
  bool ends_at_count = false;  // As soon as a process has recorded all the launches that the filter asks for.
  std::string log;
  std::vector<std::pair<std::string, std::string>> settings;  // The options given, to store in the report.
  std::optional<JobPlace> job;
};

}  // namespace wg::run
