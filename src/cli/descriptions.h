#pragma once

#include <vector>

#include "cli/commands.h"

namespace wg::cli {

struct CommandDescription {
  const Command& command;
  std::vector<CommandLine::Description> options;
  std::vector<CommandLine::Description> operands;
  bool takes_program;
};

// What each command declares, so that completions and the manual cannot fall behind.
std::vector<CommandDescription> describe_commands();

}  // namespace wg::cli
