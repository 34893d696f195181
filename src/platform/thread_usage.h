#pragma once

#include <chrono>
#include <cstdint>

namespace wg::platform {

struct ThreadUsage {
  std::chrono::nanoseconds running;  // On a processor.
  int64_t waits;                     // How often it has given the processor up of its own accord.
};

// Of the calling thread, since it began.
ThreadUsage thread_usage();

}  // namespace wg::platform
