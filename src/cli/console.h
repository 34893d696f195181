#pragma once

#include <string_view>

#include "output/page.h"
#include "platform/terminal.h"

namespace wg::cli {

inline constexpr std::string_view release_name = "warpglass " WARPGLASS_VERSION;

// Colour and wrapping on a terminal, and neither elsewhere. NO_COLOR is honoured.
output::Style style_for(platform::Stream stream);

// Prints "warpglass: MESSAGE" on standard error.
void say(std::string_view message);

}  // namespace wg::cli
