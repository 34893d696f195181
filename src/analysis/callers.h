// What a launch's call stack says: the program's own line, and the framework and operation in between.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/library_kernels.h"

namespace wg::analysis {

// `python` is a script that launches CUDA C++ by other means, as through an extension.
enum class Framework { none, python, pytorch, torch_compile, triton, numba, cupy, pycuda, cuda_core };

struct Caller {
  std::optional<report::Id> stack;
  Framework framework = Framework::none;
  Author author = Author::user;
  bool is_built_in = false;   // The kernel is the framework's own work, so only its arguments can be changed.
  bool clears_cache = false;  // For a benchmark, between the calls that it times.
  std::string operation;      // As in "aten::add".
  report::Place place;        // The program's own innermost line, if it has one.
  std::string function;       // That line's. On autograd's thread, the node's.
};

// The launches of one kernel from one stack.
struct CallerTotals : report::StackTotals {
  const Caller* caller;
};

// The launches from one line, or from one function that has no lines.
struct LineTotals : report::LaunchTotals {
  const Caller* caller;
  std::vector<std::string> work;  // Operations, or else kernels, the longest first.
};

class Callers {
 public:
  explicit Callers(const report::Report& report) : stacks_(report) {}

  // A launch without a stack has only what its kernel's name tells. The result lasts as long as this object.
  const Caller& of(const report::Launch& launch) const { return of(stacks_.of_launch(launch.id), *launch.kernel); }
  const Caller& of(std::optional<report::Id> stack, const report::Kernel& kernel) const;

  // Innermost first. Unless `everything`, without the plumbing of C++ libraries.
  std::vector<const report::Frame*> frames_of(report::Id stack, bool everything) const;

  // The longest first.
  std::vector<CallerTotals> totals() const;

 private:
  report::Stacks stacks_;
  mutable std::map<std::pair<std::optional<report::Id>, report::Id>, Caller> known_;
};

// The longest first, and without a benchmark's cache flushes.
std::vector<LineTotals> totals_by_line(const std::vector<CallerTotals>& totals);

// Whether the program's author wrote it.
bool is_own_frame(const report::Frame& frame, const report::Kernel& kernel);

}  // namespace wg::analysis
