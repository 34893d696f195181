#pragma once

#include <string_view>

namespace wg::server {

// The whole of web/, as Vite built it: one HTML file with its script and styles.
extern const std::string_view viewer_page;

}  // namespace wg::server
