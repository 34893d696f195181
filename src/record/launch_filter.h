#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "record/open_ranges.h"
#include "record/options.h"
#include "record/writer.h"

namespace wg::record {

// A test of bare function names against -k. Throws std::invalid_argument for a bad regular expression.
std::function<bool(const std::string&)> kernel_matcher(const std::string& pattern);

// Whether a list as FilterOptions::processes has it takes this program. Throws like kernel_matcher.
bool admits_program(const std::vector<std::string>& processes, std::string_view path);

// What FilterOptions::count_by tells launches apart by. Zeros where it is not known.
struct LaunchConfig {
  int64_t device = 0;
  Shape grid{};
  Shape block{};
  int64_t dynamic_shared_bytes = 0;

  friend auto operator<=>(const LaunchConfig&, const LaunchConfig&) = default;
};

// The filters that go by a launch's name and number, which can be applied to a finished report too.
class LaunchCounter {
 public:
  explicit LaunchCounter(const FilterOptions& options);  // Throws std::invalid_argument for a bad regular expression.

  // Call once for each launch, in order.
  Tally judge(std::string_view mangled_name, const LaunchConfig& config);

 private:
  struct Kernel {
    bool name_matches;
    uint64_t launches = 0;
  };

  FilterOptions options_;
  std::function<bool(const std::string&)> matches_name_;
  std::function<bool(const std::string&)> matches_number_;
  std::map<std::string, Kernel, std::less<>> kernels_;
  uint64_t launches_ = 0;
  std::map<std::pair<const Kernel*, LaunchConfig>, uint64_t> candidates_;
};

// Decides which launches enter the report, the same way for both back ends, and tallies why the others do not. The
// first time that a filter removes a kernel, it leaves evidence. Safe on any thread.
class LaunchFilter {
 public:
  LaunchFilter(FilterOptions options, Writer& writer);

  // Call once for each kernel launch that is about to run, in order.
  bool admit(std::string_view mangled_name, uint64_t time, const LaunchConfig& config = {});

  bool admits_everything() const { return options_ == FilterOptions{}; }

  void set_profiler_started(bool started) {
    if (!options_.ignores_start_stop) started_ = started;
  }
  void range_opened(std::string_view domain, std::string_view name);
  void range_closed(std::string_view domain, std::string_view name);

 private:
  Tally judge(std::string_view mangled_name, uint64_t time, const LaunchConfig& config);

  const FilterOptions options_;
  Writer& writer_;
  const bool is_wanted_process_;
  std::atomic<bool> started_;
  std::mutex mutex_;
  LaunchCounter counter_;
  OpenRanges ranges_;
  std::map<std::string, std::set<Tally>, std::less<>> removals_;
};

}  // namespace wg::record
