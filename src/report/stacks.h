// Where launches came from: their call stacks, and the NVTX ranges around them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/report.h"

namespace wg::report {

// Any text may be empty, and `line` may be 0.
struct Frame {
  std::string language;
  std::string function;
  std::string path;
  int64_t line;
  std::string source;  // That line, if it is the program's own.
  std::string binary;

  bool is_python() const { return language == "python"; }
  WG_COLUMNS(frame, language, function, path, line, source, binary)
};

// The launches of one kernel from one stack.
struct StackTotals : LaunchTotals {
  Id stack;
  const Kernel* kernel;

  WG_COLUMNS(stack_summary, stack, kernel, launches, completed, timed, replayed, estimated, total_ns)
};

// A report without stacks gives nothing.
class Stacks {
 public:
  explicit Stacks(const Report& report);

  std::optional<Id> of_launch(Id launch) const;
  // Innermost first. They last as long as this object.
  std::vector<const Frame*> frames_of(Id stack) const;
  std::vector<StackTotals> totals() const;  // The longest first.

 private:
  const Report& report_;
  bool exist_;
  mutable std::map<Id, Frame> frames_;
};

struct RangeTotals : LaunchTotals {
  std::optional<std::string> name;  // None for the launches outside all ranges.
};

// The launches whose calls were made within ranges of each name, the longest first. A thread without any range takes
// those of its process. Nothing for a report without ranges. It takes time that grows with the number of events.
std::vector<RangeTotals> totals_by_range(const Report& report, const std::function<bool(const Kernel&)>& is_wanted);

// By the same rules, the name of the range that opened last around each launch that has any.
std::map<Id, std::string> innermost_ranges(const Report& report);

}  // namespace wg::report
