// The functions that the driver gives device code: vprintf, __assertfail, malloc and free.
#pragma once

#include "sim/exec/program.h"

namespace wg::sim {

struct CallSite {
  uint32_t caller = 0;  // Routines.
  uint32_t callee = 0;
  std::vector<Routine::Span> results;  // In the caller's frame.
  std::vector<Routine::Span> arguments;
};

// Null if there is none of that name and signature. Its Op has the frame as its slot, and the CallSite as its detail.
Handler find_builtin(std::string_view name, const CallSite& call);

std::vector<std::string_view> builtin_names();

}  // namespace wg::sim
