#include "import/ncu/vocabulary.h"

#include <optional>
#include <vector>

#include "base/table.h"

namespace wg::import {
namespace {

constexpr std::string_view ncu_sections_text =
#include "ncu_sections.inc"
    ;

std::optional<double> nanoseconds_in(std::string_view unit) {
  if (unit == "s" || unit == "second") return 1e9;
  if (unit == "ms" || unit == "msecond") return 1e6;
  if (unit == "us" || unit == "usecond") return 1e3;
  if (unit == "ns" || unit == "nsecond") return 1;
  return std::nullopt;
}

double prefix_of(std::string_view unit) {
  constexpr std::string_view prefixes = "kmgtp";
  if (unit.empty()) return 1;
  const std::string_view base = unit.substr(1);
  const size_t power = prefixes.find(unit.front());
  const bool is_binary = base == "ibyte" || base == "ib";
  const bool is_scaled = is_binary || base == "byte" || base == "bytes" || base == "b" || base == "hz";
  double scale = 1;
  for (size_t step = 0; is_scaled && power != std::string_view::npos && step <= power; ++step) {
    scale *= is_binary ? 1024 : 1000;
  }
  return scale;
}

}  // namespace

std::span<const NcuLabel> ncu_labels() {
  static const std::vector<NcuLabel> labels = [] {
    std::vector<NcuLabel> rows;
    for (auto& [line, cells] : base::split_rows(ncu_sections_text, '\t')) {
      cells.resize(7);
      if (line > 1) rows.push_back({cells[0], cells[1], cells[2], cells[3], cells[4], cells[5], cells[6]});
    }
    return rows;
  }();
  return labels;
}

double scale_of(std::string_view unit) {
  const size_t slash = unit.find('/');
  const std::string top = base::fold(unit.substr(0, slash));
  const double scale = nanoseconds_in(top).value_or(prefix_of(top));
  if (slash == std::string_view::npos) return scale;
  return scale * (1e9 / nanoseconds_in(base::fold(unit.substr(slash + 1))).value_or(1e9));
}

}  // namespace wg::import
