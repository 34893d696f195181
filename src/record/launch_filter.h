#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "record/options.h"
#include "record/writer.h"

namespace wg::record {

// A test of bare function names against -k. Throws std::invalid_argument for a bad regular expression.
std::function<bool(const std::string&)> kernel_matcher(const std::string& pattern);

// Decides which launches enter the report, the same way for both back ends, and tallies why the others do not. The
// first time that a filter removes a kernel, it leaves the evidence "filtered-out" {kernel, filter}, where `kernel` is
// mangled and `filter` names a Tally. Safe on any thread.
class LaunchFilter {
 public:
  LaunchFilter(FilterOptions options, Writer& writer);

  // Call once for each kernel launch that is about to run, in order.
  bool admit(std::string_view mangled_name, uint64_t time);

  bool admits_everything() const { return options_ == FilterOptions{}; }

  void set_profiler_started(bool started) { started_ = started; }
  void range_opened(std::string_view name) { open_ranges_ += static_cast<int>(name == options_.nvtx_range); }
  void range_closed(std::string_view name) { open_ranges_ -= static_cast<int>(name == options_.nvtx_range); }

 private:
  struct Kernel {
    bool name_matches;
    std::set<Tally> removed_by;
  };

  Tally judge(const Kernel& kernel, uint64_t time);

  const FilterOptions options_;
  Writer& writer_;
  const std::function<bool(const std::string&)> matches_;
  std::atomic<bool> started_;
  std::atomic<int> open_ranges_ = 0;
  std::mutex mutex_;
  std::map<std::string, Kernel, std::less<>> kernels_;
  uint64_t candidates_ = 0;
};

}  // namespace wg::record
