#include "record/launch_filter.h"

#include <regex>
#include <stdexcept>

#include "record/kernel_name.h"

namespace wg::record {

std::function<bool(const std::string&)> kernel_matcher(const std::string& pattern) {
  constexpr std::string_view regex_prefix = "regex:";
  if (!pattern.starts_with(regex_prefix)) {
    return [pattern](const std::string& name) { return pattern.empty() || name == pattern; };
  }
  try {
    return [expression = std::regex(pattern.substr(regex_prefix.size()))](const std::string& name) {
      return std::regex_search(name, expression);
    };
  } catch (const std::regex_error& error) {
    throw std::invalid_argument("'" + pattern + "' is not a valid regular expression: " + error.what());
  }
}

LaunchFilter::LaunchFilter(FilterOptions options, Writer& writer)
    : options_(std::move(options)),
      writer_(writer),
      matches_(kernel_matcher(options_.kernel)),
      started_(options_.from_start) {}

bool LaunchFilter::admit(std::string_view mangled_name, uint64_t time) {
  const std::lock_guard lock(mutex_);
  auto kernel = kernels_.find(mangled_name);
  if (kernel == kernels_.end()) {
    const bool name_matches = options_.kernel.empty() || matches_(demangle_kernel(mangled_name).bare);
    kernel = kernels_.emplace(mangled_name, Kernel{name_matches}).first;
  }
  const Tally verdict = judge(kernel->second, time);
  writer_.count(verdict);
  if (verdict == Tally::launches_admitted) return true;
  if (kernel->second.removed_by.insert(verdict).second) {
    writer_.evidence("filtered-out", {{"kernel", mangled_name}, {"filter", tally_names[static_cast<size_t>(verdict)]}});
  }
  return false;
}

Tally LaunchFilter::judge(const Kernel& kernel, uint64_t time) {
  if (!started_) return Tally::launches_before_start;
  if (time < options_.window_start || time >= options_.window_end) return Tally::launches_outside_window;
  if (!options_.nvtx_range.empty() && open_ranges_ <= 0) return Tally::launches_outside_range;
  if (!kernel.name_matches) return Tally::launches_other_name;
  const uint64_t position = candidates_++;
  if (position < options_.skip) return Tally::launches_skipped;
  if (position - options_.skip >= options_.count) return Tally::launches_past_count;
  return Tally::launches_admitted;
}

}  // namespace wg::record
