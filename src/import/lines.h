#pragma once

#include <string>

#include "import/input.h"

namespace wg::import {

// A text file's lines, however they end.
class Lines {
 public:
  Lines(const std::string& path, OnProgress on_progress) : input_(path, std::move(on_progress)) {
    input_.skip_byte_order_mark();
  }

  // False at the end of the file. Throws Unreadable for a line of over 4 MiB.
  bool next();
  // The same, without the colours of a terminal and the no-break spaces of a web page, for text that is laid out.
  bool next_plain();

  const std::string& text() const { return line_; }
  uint64_t number() const { return line_number_; }
  bool has_end() const { return line_has_end_; }
  const std::string& problem() const { return input_.problem(); }

 private:
  Input input_;
  std::string line_;
  uint64_t line_number_ = 0;
  bool line_has_end_ = false;
};

}  // namespace wg::import
