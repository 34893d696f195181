#include "cupti/selection.h"

#include <algorithm>
#include <sstream>

#include "platform/spelling.h"

namespace wg::cupti {
namespace {

constexpr const char* metric_sets_text =
#include "metric_sets.inc"
    ;

using Spellings = std::vector<std::string>;

std::vector<Spellings> members_of(std::string_view set) {
  std::vector<Spellings> members;
  std::istringstream lines(metric_sets_text);
  bool reached = set.empty();
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with('[')) {
      if (reached) break;
      reached = std::string_view(line).substr(1, line.size() - 2) == set;
      continue;
    }
    std::istringstream words(line);
    members.emplace_back();
    for (std::string word; words >> word;) {
      if (word != "|") members.back().push_back(word);
    }
  }
  if (!reached) throw std::invalid_argument("there is no set named '" + std::string(set) + "'");
  return members;
}

std::string usual_suffix(CUpti_MetricType type) {
  if (type == CUPTI_METRIC_TYPE_COUNTER) return ".sum";
  return type == CUPTI_METRIC_TYPE_RATIO ? ".ratio" : ".avg.pct_of_peak_sustained_elapsed";
}

std::vector<std::string> set_on_chip(const Chip& chip, std::string_view set, Selection& selection) {
  std::vector<std::string> names;
  for (const Spellings& spellings : members_of(set)) {
    const auto known =
        std::ranges::find_if(spellings, [&](const auto& name) { return chip.describe(name).has_value(); });
    if (known == spellings.end()) continue;
    names.push_back(*known);
    if (known != spellings.begin()) selection.usual_names[*known] = spellings.front();
  }
  while (set == "quick" && names.size() > 1 && chip.configure(names).passes() > 1) names.pop_back();
  return names;
}

}  // namespace

size_t Selection::passes() const {
  size_t total = 0;
  for (const Configuration& configuration : configurations) total += configuration.passes();
  return total;
}

const std::string& Selection::reported_name(const std::string& metric) const {
  const auto usual = usual_names.find(metric);
  return usual == usual_names.end() ? metric : usual->second;
}

Selection select_metrics(const Chip& chip, std::string_view set, const std::vector<std::string>& metrics) {
  Selection selection;
  std::vector<std::string> of_context = set_on_chip(chip, set, selection);
  std::vector<std::string> of_device;
  for (const std::string& metric : metrics) {
    if (needs_no_counter(metric)) continue;
    const auto name = collectable_name(chip, metric);
    if (!name) {
      selection.unknown.push_back({metric, nearest_metric(chip, metric)});
      continue;
    }
    auto& names = is_device_level(*name) ? of_device : of_context;
    if (std::ranges::find(names, *name) == names.end()) names.push_back(*name);
  }
  // A replayed launch has no other duration.
  const std::string duration = "gpu__time_duration.sum";
  const bool any = !of_context.empty() || !of_device.empty();
  if (any && std::ranges::find(of_context, duration) == of_context.end()) of_context.push_back(duration);

  for (auto* names : {&of_context, &of_device}) {
    if (!names->empty()) selection.configurations.push_back(chip.configure(std::move(*names)));
  }
  return selection;
}

std::optional<std::string> collectable_name(const Chip& chip, const std::string& metric) {
  const size_t dot = metric.find('.');
  if (dot == std::string::npos) {
    for (const auto type : {CUPTI_METRIC_TYPE_COUNTER, CUPTI_METRIC_TYPE_RATIO, CUPTI_METRIC_TYPE_THROUGHPUT}) {
      const auto info = chip.describe(metric + usual_suffix(type));
      if (info && info->type == type) return info->name;
    }
    return std::nullopt;
  }
  if (!chip.describe(metric)) return std::nullopt;
  // CUPTI describes some names that it cannot collect, and one of those would spoil the whole configuration.
  try {
    chip.configure({metric});
  } catch (const Error&) {
    return std::nullopt;
  }
  return metric;
}

std::string nearest_metric(const Chip& chip, const std::string& metric) {
  const size_t dot = std::min(metric.find('.'), metric.size());
  const std::string base(platform::nearest_word(metric.substr(0, dot), chip.base_metrics()));
  if (const auto same_suffix = collectable_name(chip, base + metric.substr(dot))) return *same_suffix;
  return collectable_name(chip, base).value_or(base);
}

bool needs_no_counter(std::string_view metric) {
  return metric.starts_with("launch__") || metric.starts_with("device__attribute_") ||
         metric.starts_with("sm__maximum_warps_");
}

}  // namespace wg::cupti
