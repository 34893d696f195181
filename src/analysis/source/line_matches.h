#pragma once

#include <span>
#include <string>
#include <vector>

namespace wg::analysis {

// Lines that two versions of a file have in common. They count from 1.
struct CommonLines {
  size_t line;
  size_t other_line;
  size_t count;
};

// In order. Indentation makes no difference.
std::vector<CommonLines> common_lines(std::span<const std::string> lines, std::span<const std::string> other_lines);

}  // namespace wg::analysis
