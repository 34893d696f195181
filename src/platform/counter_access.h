#pragma once

#include <optional>
#include <string>

namespace wg::platform {

// What decides whether this machine lets a process read a GPU's counters.
struct CounterAccess {
  std::optional<bool> admin_only;  // The driver's setting; empty if it cannot be read.
  bool in_wsl = false;
  std::string holder;  // A running program that is known to keep the counters for itself.
};

// `root` stands for "/".
CounterAccess counter_access(const std::string& root = "/");

}  // namespace wg::platform
