// Tells the kernels of libraries, which the user cannot change, from the user's own.
#pragma once

#include <span>

#include "report/stacks.h"

namespace wg::analysis {

enum class Author {
  user,
  headers,  // A template of CUB or Thrust, which may call the user's functions.
  library,  // Compiled into cuBLAS, cuDNN or the like.
};

// By the libraries in the launch's call stack, if it has one, and by the names that profiles show for their kernels.
Author author_of(const report::Kernel& kernel, std::span<const report::Frame* const> frames);

}  // namespace wg::analysis
