#pragma once

#include <string>
#include <string_view>

namespace wg::import {

// Text from Windows may keep its terminator.
inline std::string up_to_null(std::string_view text) { return std::string(text.substr(0, text.find('\0'))); }

}  // namespace wg::import
