#include "cli/commands.h"
#include "cli/launcher.h"

namespace wg::cli {

int trace_command(CommandLine& line) {
  Request request;
  request.options.trace_only = true;
  return read_request(line, request) ? launch(request) : 0;
}

}  // namespace wg::cli
