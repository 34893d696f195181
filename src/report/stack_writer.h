#pragma once

#include <map>
#include <vector>

#include "report/stacks.h"
#include "report/writer.h"

namespace wg::report {

// Stores each frame and each stack once.
class StackWriter {
 public:
  explicit StackWriter(Writer& writer);

  Id frame_id(const Frame& frame);
  Id stack_id(const std::vector<Id>& frames);  // Innermost first.

 private:
  Database& database_;
  std::map<std::tuple<std::string, std::string, std::string, int64_t>, Id> frames_;
  std::map<std::vector<Id>, Id> stacks_;
};

}  // namespace wg::report
