// The functions that the driver gives device code: vprintf, __assertfail, malloc and free; and the device runtime.
#pragma once

#include "sim/exec/program.h"

namespace wg::sim {

struct CallSite {
  uint32_t caller = 0;  // Routines.
  uint32_t callee = 0;
  std::vector<Routine::Span> results;  // In the caller's frame.
  std::vector<Routine::Span> arguments;
  const Image* image = nullptr;
};

// Of the device runtime's symbols. Its own code, where a program has it, needs the driver, and is never run.
constexpr std::string_view device_runtime_prefix = "__cudaCDP2";

// Null if there is none of that name and signature. Its Op has the frame as its slot, the CallSite as its detail, and
// the counter of an uncounted store.
Handler find_builtin(std::string_view name, const CallSite& call);

std::vector<std::string_view> builtin_names();

}  // namespace wg::sim
