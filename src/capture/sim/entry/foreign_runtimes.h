// Copies of NVIDIA's runtime that cannot be entered: stripped ones, and those inside closed libraries. Merely loading
// one is harmless. On its first use it asks the driver for a private table, and that is when it is reported.
#pragma once

#include <string_view>

#include "platform/loaded_code.h"

namespace wg::capture {

// `library` is empty unless it is one of the closed ones.
void watch_foreign_runtime(const platform::LoadedObject& object, std::string_view library);

void note_private_request(const void* caller) noexcept;

}  // namespace wg::capture
