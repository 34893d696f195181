#include <iostream>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/viewed_reports.h"
#include "platform/loopback.h"
#include "platform/machine.h"

namespace wg::cli {

int view_command(CommandLine& line) {
  std::string file;
  std::string baseline;
  bool no_open = false;
  uint64_t port = 0;
  line.operand("FILE", file, "A report, another profiler's file, or a folder of records");
  line.option("--baseline", "FILE", baseline, "A second file to compare with");
  line.flag("--no-open", no_open, "Only print the address");
  line.option("--port", "N", port, "Listen on this port of 127.0.0.1; by default, on any that is free");
  if (!line.parse()) return 0;
  if (port > UINT16_MAX) throw std::invalid_argument(format("--port takes a number up to {}", UINT16_MAX));

  const auto announce = [&](const server::Address& address) {
    std::cout << address.url << std::endl;
    if (no_open || !platform::open_in_browser(address.single_use_url)) {
      say(format("to open it on another machine, first run there: ssh -N -L {0}:127.0.0.1:{0} {1}", address.port,
                 platform::host_name()));
    }
    say("press Ctrl-C to stop");
  };
  with_viewed_reports(file, baseline, [&](auto reports) { server::serve(reports, port, announce); });
  return 0;
}

}  // namespace wg::cli
