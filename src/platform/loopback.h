// What a server for this machine's own browser needs.
#pragma once

#include <cstdint>
#include <string>

namespace wg::platform {

struct Listener {
  int socket;  // Never blocks. The caller owns it.
  uint16_t port;
};

// On 127.0.0.1, and any free port if `port` is 0. From now on, a peer that hangs up does not end this process. Throws
// std::system_error.
Listener listen_on_loopback(uint16_t port);

// Does not wait for the browser. False if there is no desktop to show one on.
bool open_in_browser(const std::string& url);

}  // namespace wg::platform
