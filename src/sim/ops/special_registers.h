#pragma once

#include "sim/decode/draft.h"

namespace wg::sim {

// Adds the step that reads a register such as %tid.x: into `into` if that has its width, or else a new Value.
// Empty if there is no such register.
std::optional<Value> read_special_register(Draft& draft, std::string_view name, std::optional<Value> into = {});

std::vector<std::string_view> special_register_names();

Step advance_clock(uint32_t instructions);

}  // namespace wg::sim
