// The calls through which an instruction was inlined, as one text. Each is a line of it, "12 /src/app.cu", and the
// innermost comes first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.h"

namespace wg::base {

inline constexpr int most_inlined_calls = 32;

// Past the limit, the outermost calls are kept.
inline std::string with_inner_call(std::string_view file, uint32_t line, const std::string& outer_calls) {
  if (line == 0 || std::ranges::count(outer_calls, '\n') >= most_inlined_calls) return outer_calls;
  return std::to_string(line).append(" ").append(file).append("\n").append(outer_calls);
}

void for_each_inlined_call(std::string_view calls, const auto& visit) {
  for (size_t end; (end = calls.find('\n')) != std::string_view::npos; calls.remove_prefix(end + 1)) {
    const size_t space = calls.find(' ');
    if (space >= end) continue;
    if (const auto line = parse_number<uint32_t>(calls.substr(0, space)))
      visit(calls.substr(space + 1, end - space - 1), *line);
  }
}

}  // namespace wg::base
