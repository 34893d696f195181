#pragma once

#include <span>
#include <vector>

#include "report/report.h"

namespace wg::report {

// The `language` of a row of `instruction` that is a call through which the instruction before it was inlined.
inline constexpr std::string_view inlined_call_language = "call";

// The lines whose calls brought some instructions into their function, the innermost first.
struct InlinedCalls {
  std::vector<Place> places;
  std::vector<size_t> sites;  // Indexes.
};

// An instruction that was not inlined is in none of them, and any other in one.
std::vector<InlinedCalls> inlined_calls_of(const Report& report, std::span<const Site> sites);

}  // namespace wg::report
