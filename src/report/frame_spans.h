#pragma once

#include "report/stack_writer.h"

namespace wg::report {

// Call stacks for a trace of one process that says when each function ran, and not who called whom.
class FrameSpans {
 public:
  explicit FrameSpans(Writer& writer);

  // In any order, but for spans of the same times the caller first. A stack goes no further out than `is_outermost`.
  void add(Maybe thread, int64_t start, int64_t end, const Frame& frame, bool is_outermost);

  // If there is any span, gives each launch those around its call, and the ranges of that domain as native frames. It
  // comes after the launches have their final ids.
  void give_to_launches(std::string_view domain);

 private:
  Database& database_;
  StackWriter stacks_;
  bool has_spans_ = false;
};

}  // namespace wg::report
