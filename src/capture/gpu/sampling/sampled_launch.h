#pragma once

#include "capture/gpu/launch_call.h"
#include "capture/gpu/sampling/sample_schedule.h"

namespace wg::collector {

// A kernel that is about to run: that of a plain launch, or one of a graph's.
struct SampledLaunch {
  KernelShape shape() const { return {kernel, grid, block}; }

  std::string kernel;  // Mangled.
  record::Shape grid, block;
  uint32_t dynamic_shared_bytes;
  bool is_cooperative;
  KernelCall call;
  record::Shape cluster{};                                   // Zeros unless the launch gives one.
  std::optional<std::vector<std::string>> copied_arguments;  // Of a graph's kernel, whose `call` has none.
  bool follows_other_nodes = false;                          // Which have not yet written what it reads.
};

}  // namespace wg::collector
