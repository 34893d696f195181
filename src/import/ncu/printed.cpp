// What ncu's CSV and its text spell alike.
#include <charconv>
#include <cmath>

#include "base/table.h"
#include "base/text.h"
#include "import/ncu/result.h"
#include "import/ncu/vocabulary.h"

namespace wg::import {
namespace {

// Null for a label that is not known, and for a metric's own name.
const NcuLabel* find_label(std::string_view label, std::string_view unit) {
  static const auto by_label = [] {
    std::multimap<std::string, const NcuLabel*> index;
    for (const NcuLabel& known : ncu_labels()) {
      index.emplace(base::fold(known.label), &known);
      if (!known.old_label.empty()) index.emplace(base::fold(known.old_label), &known);
    }
    return index;
  }();
  const auto [first, last] = by_label.equal_range(base::fold(label));
  for (auto entry = first; entry != last; ++entry) {
    // "Memory Throughput" is a percentage in one section and a rate in another.
    const bool is_percent = entry->second->unit == "%";
    if (std::next(first) == last || is_percent == (unit == "%")) return entry->second;
  }
  return nullptr;
}

}  // namespace

std::string metric_labelled(std::string_view section, std::string_view label, std::string_view unit, Sink::Run& run) {
  // --print-metric-name label-name prints "Duration (gpu__time_duration.sum)".
  if (const size_t open = label.rfind(" (");
      label.ends_with(')') && open != label.npos && label.find("__", open) != label.npos) {
    label = label.substr(open + 2, label.size() - open - 3);
  }
  if (const NcuLabel* known = find_label(label, unit)) {
    run.sections.insert(known->section);
    return known->metric;
  }
  const bool is_name =
      base::contains(label, "__") || section.empty() || base::fold(section) == base::fold(named_metrics_title);
  return is_name ? *run.named_metrics.insert(in_usual_case(label)).first : format("{}: {}", section, label);
}

std::string in_usual_case(std::string_view name) {
  const bool was_changed = name.find("__") < name.find('.') && std::islower(static_cast<unsigned char>(name[0])) == 0;
  return was_changed ? base::lower_case(name) : std::string(name);
}

std::optional<Number> metric_value_in(std::string_view cell) {
  return read_number(cell.substr(0, cell.find_first_of("({")));
}

std::array<Maybe, 3> shape_in_text(std::string_view cell) {
  std::array<Maybe, 3> shape;
  for (Maybe& size : shape) {
    cell.remove_prefix(std::min(cell.size(), cell.find_first_of("0123456789")));
    int64_t value = 1;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    if (error != std::errc() && &size == shape.data()) return {};
    size = value;
    cell.remove_prefix(end - cell.data());
  }
  return shape;
}

void add_compute_capability(NcuResult& result, std::string_view text) {
  const auto number = read_number(text);
  if (!number || number->value >= 100) return;
  result.metrics.emplace(metrics::compute_capability_major, std::floor(number->value));
  result.metrics.emplace(metrics::compute_capability_minor, std::round(std::fmod(number->value, 1) * 10));
}

}  // namespace wg::import
