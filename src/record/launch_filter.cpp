#include "record/launch_filter.h"

#include <regex>
#include <stdexcept>

#include "base/format.h"
#include "base/paths.h"
#include "platform/self.h"
#include "record/kernel_name.h"

namespace wg::record {
namespace {

// Compiling takes stack in proportion to this.
constexpr size_t longest_pattern = 8192;

// By default std::regex backtracks, and takes a frame of the program's stack for each letter of the name. With
// __polynomial it follows all states at once, in one pass. A search would make that pass from every letter.
std::regex linear_search_for(const std::string& pattern) {
  constexpr auto flags = std::regex::ECMAScript | std::regex::nosubs | std::regex_constants::__polynomial;
  const auto refusal = [&](std::string_view reason) {
    return std::invalid_argument(format("'{}' is not a valid regular expression: {}", pattern.substr(0, 200), reason));
  };
  if (pattern.size() > longest_pattern) throw refusal(format("it has over {} characters", longest_pattern));
  try {
    // Alone first, or its parentheses could pair with those below.
    const std::regex alone(pattern, flags);
    return std::regex(R"([\s\S]*(?:)" + pattern + R"()[\s\S]*)", flags);
  } catch (const std::regex_error& error) {
    const bool refers_back = error.code() == std::regex_constants::error_complexity;
    throw refusal(refers_back ? "back-references are not supported" : error.what());
  }
}

}  // namespace

std::function<bool(const std::string&)> kernel_matcher(const std::string& pattern) {
  constexpr std::string_view regex_prefix = "regex:";
  if (!pattern.starts_with(regex_prefix)) {
    return [pattern](const std::string& name) { return pattern.empty() || name == pattern; };
  }
  const std::string sought = pattern.substr(regex_prefix.size());
  if (sought.find_first_of(R"(^$\.*+?()[]{}|)") == std::string::npos) {
    return [sought](const std::string& name) { return name.find(sought) != std::string::npos; };
  }
  return [search = linear_search_for(sought)](const std::string& name) { return std::regex_match(name, search); };
}

bool admits_program(const std::vector<std::string>& processes, std::string_view path) {
  constexpr std::string_view exclusion = "exclude:";
  const std::string name(base::file_name(path));
  for (const std::string& entry : processes) {
    const bool excludes = entry.starts_with(exclusion);
    if (kernel_matcher(entry.substr(excludes ? exclusion.size() : 0))(name)) return !excludes;
  }
  return std::ranges::all_of(processes, [&](const std::string& entry) { return entry.starts_with(exclusion); });
}

LaunchCounter::LaunchCounter(const FilterOptions& options)
    : options_(options),
      matches_name_(kernel_matcher(options.kernel)),
      matches_number_(kernel_matcher(options.invocations.empty() ? "" : "regex:^(" + options.invocations + ")$")) {}

Tally LaunchCounter::judge(std::string_view mangled_name, const LaunchConfig& config) {
  if (launches_++ < options_.skip_before_match) return Tally::launches_skipped;
  auto kernel = kernels_.find(mangled_name);
  if (kernel == kernels_.end()) {
    const bool name_matches = options_.kernel.empty() || matches_name_(name_in_base(mangled_name, options_.name_base));
    kernel = kernels_.emplace(mangled_name, Kernel{name_matches}).first;
  }
  if (!kernel->second.name_matches) return Tally::launches_other_name;
  if (!matches_number_(std::to_string(++kernel->second.launches))) return Tally::launches_skipped;
  decltype(candidates_)::key_type group;
  if (options_.count_by == "per-gpu") group.second.device = config.device;
  if (options_.count_by == "per-launch-config") {
    group = {&kernel->second, {0, config.grid, config.block, config.dynamic_shared_bytes}};
  }
  const uint64_t position = candidates_[group]++;
  if (position < options_.skip) return Tally::launches_skipped;
  if (position - options_.skip >= options_.count) return Tally::launches_past_count;
  return Tally::launches_admitted;
}

LaunchFilter::LaunchFilter(FilterOptions options, Writer& writer)
    : options_(std::move(options)),
      writer_(writer),
      is_wanted_process_(
          (options_.only_child_of == 0 || options_.only_child_of == platform::parent_process_id()) &&
          (options_.processes.empty() || admits_program(options_.processes, platform::executable_path()))),
      started_(options_.from_start),
      counter_(options_),
      ranges_(options_) {}

bool LaunchFilter::admit(std::string_view mangled_name, uint64_t time, const LaunchConfig& config) {
  const std::lock_guard lock(mutex_);
  const Tally verdict = judge(mangled_name, time, config);
  writer_.count(verdict);
  if (verdict == Tally::launches_admitted) return true;
  auto removal = removals_.find(mangled_name);
  if (removal == removals_.end()) removal = removals_.try_emplace(std::string(mangled_name)).first;
  if (removal->second.insert(verdict).second) {
    writer_.evidence(evidence::FilteredOut{mangled_name, verdict});
  }
  return false;
}

void LaunchFilter::range_opened(std::string_view domain, std::string_view name) {
  if (!ranges_.matter()) return;
  const std::lock_guard lock(mutex_);
  ranges_.open(domain, name);
}

void LaunchFilter::range_closed(std::string_view domain, std::string_view name) {
  if (!ranges_.matter()) return;
  const std::lock_guard lock(mutex_);
  ranges_.close(domain, name);
}

Tally LaunchFilter::judge(std::string_view mangled_name, uint64_t time, const LaunchConfig& config) {
  if (!is_wanted_process_) return Tally::launches_in_children;
  if (!started_) return Tally::launches_before_start;
  if (time < options_.window_start || time >= options_.window_end) return Tally::launches_outside_window;
  if (!ranges_.admit()) return Tally::launches_outside_range;
  return counter_.judge(mangled_name, config);
}

}  // namespace wg::record
