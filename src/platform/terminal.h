#pragma once

#include <cstddef>
#include <optional>

namespace wg::platform {

enum class Stream { output = 1, error = 2 };

struct Terminal {
  size_t rows;
  size_t columns;
  bool understands_escapes;
  // False in a background job, and while a program such as an editor or a debugger has taken the terminal over.
  bool free_to_draw_on;
};

// Nothing if the stream is a file or a pipe.
std::optional<Terminal> terminal_of(Stream stream);

}  // namespace wg::platform
