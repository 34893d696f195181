#include "compat/ncu_tables.h"

#include <algorithm>
#include <cmath>

#include "import/ncu/vocabulary.h"
#include "output/page.h"

namespace wg::compat {

NcuScale scale_for(const std::string& unit, double value) {
  const bool is_time = unit == "ns";
  if (!is_time && !unit.starts_with("byte") && unit != "hz") return {unit};
  const Cells units =
      is_time ? Cells{"ns", "us", "ms", "s"} : Cells{unit, "K" + unit, "M" + unit, "G" + unit, "T" + unit};
  size_t step = 0;
  double divisor = 1;
  for (; step + 1 < units.size() && std::abs(value) >= 1000 * divisor; ++step) divisor *= 1000;
  return {units[step], divisor};
}

std::string ncu_number(std::string_view metric, double value, const NcuScale& scale, bool groups_digits, int decimals) {
  const bool is_count = metric.ends_with(".sum") || metric.ends_with(".max") || metric.ends_with(".min");
  const bool is_whole = is_count || (metric.find('.') == std::string_view::npos && value == std::trunc(value));
  std::string text = format("{:.{}f}", value / scale.divisor, is_whole && scale.divisor == 1 ? 0 : decimals);
  const size_t sign = text.starts_with('-') ? 1 : 0;
  for (size_t end = std::min(text.find('.'), text.size()); groups_digits && end > sign + 3; end -= 3)
    text.insert(end - 3, ",");
  return text;
}

std::string ncu_process_name(const report::Process& process) {
  const std::string_view command = process.command;
  const bool is_quoted = command.starts_with('\'');
  const std::string_view program =
      is_quoted ? command.substr(1, command.find('\'', 1) - 1) : command.substr(0, command.find(' '));
  return std::string(program.substr(program.find_last_of("/\\") + 1));
}

std::string ncu_host(const report::Process& process) {
  return process.run->is_simulated() ? format("127.0.0.1 ({})", import::simulated_mark) : "127.0.0.1";
}

void write_ncu_table(std::ostream& out, const Cells& headings, std::span<const Cells> rows) {
  std::vector<size_t> widths(headings.size());
  const auto measure = [&](const Cells& cells) {
    for (size_t index = 0; index < widths.size(); ++index) widths[index] = std::max(widths[index], cells[index].size());
  };
  measure(headings);
  std::ranges::for_each(rows, measure);
  const auto write = [&](const Cells& cells) {
    out << format("    {:{}}", output::printable(cells[0]), widths[0]);
    for (size_t index = 1; index < widths.size(); ++index)
      out << format(" {:>{}}", output::printable(cells[index]), widths[index]);
    out << '\n';
  };
  Cells rule;
  for (const size_t width : widths) rule.emplace_back(width, '-');
  write(rule);
  write(headings);
  write(rule);
  std::ranges::for_each(rows, write);
  write(rule);
  out << '\n';
}

}  // namespace wg::compat
