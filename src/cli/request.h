#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/command_line.h"
#include "record/options.h"

namespace wg::cli {

// A run, as the user asked for it.
struct Request {
  std::vector<std::string> command;
  std::string backend = "auto";
  record::Options options;
  std::optional<double> delay;
  std::optional<double> duration;
  std::string output;  // With its patterns expanded. Empty for the cache folder.
  bool force = false;
  bool no_source = false;
  std::string log;
  std::string keep_records;
  std::vector<std::pair<std::string, std::string>> settings;  // The options given, to store in the report.
};

// Adds the options that `profile` and `trace` share, parses the line into `request`, and settles the back end. False
// if there was only help to print.
[[nodiscard]] bool read_request(CommandLine& line, Request& request);

}  // namespace wg::cli
