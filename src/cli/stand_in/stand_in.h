// What the ncu and nvprof commands share.
#pragma once

#include <fstream>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/request.h"
#include "compat/listing.h"

namespace wg::cli {

struct IgnoredOption {
  const char* names;
  bool takes_value = true;
};

class StandIn {
 public:
  // `warning` starts a line on standard error as the tool's own warnings do, so that scripts pass over it.
  StandIn(CommandLine& line, std::ostream& usual_stream, std::string warning)
      : line_(line), out_(&usual_stream), warning_(std::move(warning)) {}
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn();

  Request request;
  std::string imported;
  bool wants_version = false;
  bool warns_among_csv = false;  // Scripts would take a warning with many commas for a row.
  // From what -o was given to the pattern of the report's name.
  std::function<std::string(std::string)> name_report = [](std::string given) { return given; };

  // Adds warpglass's own --backend and --gpu, and the program.
  void add_options(std::span<const IgnoredOption> ignored);

  // From "CONTEXT:STREAM:NAME:INVOCATION", any part of which may be empty. Returns NAME.
  std::string read_kernel_id(const std::string& id, const char* option);

  void warn(const std::string& message) const;
  void warn_of_missing(const std::vector<std::string>& metrics) const;
  // Prints the report's path after `start`, if -o was given and the report was written there.
  void name_saved_report(const std::string& start) const;

  using Print = std::function<void(const compat::Printout&)>;
  // Runs the program or opens the file, and prints the report. Returns the exit status.
  int run(const Print& print);

 private:
  void open_log();
  void prepare_run();
  void present(const report::Report& report, const Print& print);

  CommandLine& line_;
  std::ostream* out_;
  std::string warning_;
  compat::LaunchChoice choice_;
  std::vector<std::string> devices_;
  std::string log_file_;
  std::string log_path_;
  std::ofstream log_;
  bool is_settled_ = false;
  bool has_saved_ = false;
};

}  // namespace wg::cli
