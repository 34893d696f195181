#include "import/lines.h"

#include <algorithm>

namespace wg::import {
namespace {

// The header of ncu's raw page, with every metric, takes a tenth of this.
constexpr size_t longest_line = size_t{4} << 20;

}  // namespace

bool Lines::next() {
  line_.clear();
  line_has_end_ = false;
  while (!line_has_end_ && !input_.buffered().empty()) {
    const std::string_view bytes = input_.buffered();
    const auto* end = std::ranges::find_if(bytes, [](char letter) { return letter == '\n' || letter == '\r'; });
    line_.append(bytes.begin(), end);
    if (line_.size() > longest_line) throw Unreadable("it is no profiler's table: a line is longer than 4 MiB");
    line_has_end_ = end != bytes.end();
    const bool is_return = line_has_end_ && *end == '\r';
    input_.take(end - bytes.begin() + (line_has_end_ ? 1 : 0));
    if (is_return && input_.buffered().starts_with('\n')) input_.take(1);
  }
  ++line_number_;
  return line_has_end_ || !line_.empty();
}

bool Lines::next_plain() {
  if (!next()) return false;
  size_t kept = 0;
  for (size_t index = 0; index < line_.size(); ++index) {
    const std::string_view rest = std::string_view(line_).substr(index);
    if (rest.starts_with("\033[")) {
      index += std::min(rest.find_first_not_of("0123456789;", 2), rest.size());
    } else if (rest.starts_with("\xc2\xa0")) {
      line_[kept++] = ' ';
      ++index;
    } else {
      line_[kept++] = rest.front();
    }
  }
  line_.resize(kept);
  return true;
}

}  // namespace wg::import
