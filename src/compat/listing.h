// What the output of both tools is made from.
#pragma once

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "analysis/compare/summary.h"
#include "record/options.h"

namespace wg::compat {

// Which of a report's launches to print.
struct LaunchChoice {
  record::FilterOptions filter;  // Only its names and numbers apply, and its programs.
  std::vector<int64_t> devices;  // Empty for all.
  std::optional<int64_t> context;
  std::optional<int64_t> stream;

  bool names_a_place() const { return !devices.empty() || context || stream; }
  bool has_place(const report::Device* device, std::optional<int64_t> its_context, int64_t its_stream) const;
};

using analysis::Extent;
using Cells = std::vector<std::string>;

inline Cells operator+(Cells first, const Cells& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// A report that is being printed.
struct Printout {
  std::ostream& out;
  const report::Report& report;
  const LaunchChoice& choice;

  void for_each_chosen(const std::function<void(const report::Launch&)>& visit) const;
  void write_csv_row(const Cells& cells) const;  // As they are.
};

// Each cell in quotes.
Cells in_quotes(Cells cells);

}  // namespace wg::compat
