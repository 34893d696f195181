#include "record/open_ranges.h"

#include <algorithm>
#include <stdexcept>

#include "record/launch_filter.h"

namespace wg::record {

OpenRanges::OpenRanges(const FilterOptions& options) : exact_name_(options.nvtx_range) {
  for (const std::string& text : options.included_ranges) included_.push_back(parse(text));
  for (const std::string& text : options.excluded_ranges) excluded_.push_back(parse(text));
}

OpenRanges::Expression OpenRanges::parse(std::string_view text) {
  constexpr std::string_view regex_prefix = "regex:";
  const bool is_regex = text.starts_with(regex_prefix);
  const auto matcher = [is_regex](const std::string& name) -> Matcher {
    if (is_regex) return kernel_matcher("regex:^(" + name + ")$");
    return [name](const std::string& other) { return other == name; };
  };
  Expression expression{kernel_matcher("")};
  std::string name;
  const auto end_name = [&] {
    if (name == "+") expression.names.push_back(kernel_matcher(""));
    if (!name.empty() && name != "+" && name != "*") expression.names.push_back(matcher(name));
    name.clear();
  };
  for (size_t index = is_regex ? regex_prefix.size() : 0; index < text.size(); ++index) {
    const char letter = text[index];
    const bool is_last = index + 1 == text.size();
    if (letter == '\\' && !is_last && std::string_view("@,/[]\\").find(text[index + 1]) != std::string_view::npos) {
      name += text[++index];
    } else if (letter == '@') {
      expression.domain = matcher(name == "<default domain>" ? "" : name);
      name.clear();
    } else if (letter == '[' && name.empty() && expression.names.empty()) {
      expression.is_ordered = expression.starts_outermost = true;
    } else if (letter == ']' && is_last && name.find('[') == std::string::npos) {
      expression.is_ordered = expression.ends_innermost = true;
    } else if (letter == '/' || letter == ',') {
      expression.is_ordered |= letter == '/';
      end_name();
    } else {
      name += letter;
    }
  }
  end_name();
  if (expression.names.empty()) throw std::invalid_argument("'" + std::string(text) + "' names no NVTX range");
  return expression;
}

void OpenRanges::open(std::string_view domain, std::string_view name) { open_.emplace_back(domain, name); }

void OpenRanges::close(std::string_view domain, std::string_view name) {
  const auto latest = std::find_if(open_.rbegin(), open_.rend(),
                                   [&](const auto& range) { return range.first == domain && range.second == name; });
  if (latest != open_.rend()) open_.erase(std::next(latest).base());
}

bool OpenRanges::holds(const Expression& expression) const {
  std::vector<std::string> names;
  for (const auto& [domain, name] : open_) {
    if (expression.domain(domain)) names.push_back(name);
  }
  if (names.empty() || (expression.starts_outermost && !expression.names.front()(names.front())) ||
      (expression.ends_innermost && !expression.names.back()(names.back()))) {
    return false;
  }
  auto rest = names.begin();
  for (const Matcher& matches : expression.names) {
    const auto found = std::find_if(rest, names.end(), matches);
    if (found == names.end()) return false;
    if (expression.is_ordered) rest = std::next(found);
  }
  return true;
}

bool OpenRanges::admit() const {
  const auto is_true = [this](const Expression& expression) { return holds(expression); };
  const auto has_exact_name = [this](const auto& range) { return range.second == exact_name_; };
  return (exact_name_.empty() || std::ranges::any_of(open_, has_exact_name)) &&
         (included_.empty() || std::ranges::any_of(included_, is_true)) && std::ranges::none_of(excluded_, is_true);
}

}  // namespace wg::record
