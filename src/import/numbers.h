// Numbers as any locale or spreadsheet writes them: "1,234.5", "1.234,5", "1 234", "1.2E+07", "45%".
#pragma once

#include <optional>
#include <string_view>

namespace wg::import {

struct Number {
  double value;
  char decimal_mark = 0;  // The one that its writer must use, if this number shows it.
  // "1,234" and "1.234" have two readings. `value` takes `doubtful_mark` for a group separator.
  char doubtful_mark = 0;
};

// Nothing if the text is not a number.
std::optional<Number> read_number(std::string_view text);

}  // namespace wg::import
