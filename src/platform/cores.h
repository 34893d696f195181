#pragma once

#include <cstdint>

namespace wg::platform {

// How many cores the calling thread's affinity mask allows.
uint32_t usable_cores();

}  // namespace wg::platform
