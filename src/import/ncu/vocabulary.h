// The sections, labels and units under which ncu prints metrics: data/ncu_sections.tsv.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace wg::import {

inline constexpr std::string_view named_metrics_title = "Command line profiler metrics";

// In the host's or the device's name, where `warpglass ncu` or `warpglass nvprof` prints a simulated run.
inline constexpr std::string_view simulated_mark = "simulated";

struct NcuLabel {
  std::string section;  // As --section takes it.
  std::string title;
  std::string label;
  std::string metric;
  std::string unit;       // Unscaled.
  std::string old_label;  // Before 2021.
  std::string body_item;  // The table of a row that only --print-details asks for.
};

// In the order in which they are printed.
std::span<const NcuLabel> ncu_labels();

// What turns a value in a unit such as "Kbyte/block", "us" or "cycle/nsecond" into bytes, hertz, or for a time
// nanoseconds. 1 for any other unit.
double scale_of(std::string_view unit);

}  // namespace wg::import
