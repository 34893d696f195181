// Where in the source a piece of advice points.
#pragma once

#include <functional>

#include "analysis/advice/advice.h"

namespace wg::analysis {

// Points at the line whose instructions weigh most, and at the heaviest of them. Without any weight, nowhere.
Advice at_heaviest(Advice advice, const RuleInput& input, const std::function<double(const report::Site&)>& weight);
inline Advice at_heaviest(const Advice& advice, const RuleInput& input, std::string_view metric) {
  return at_heaviest(advice, input, [metric](const report::Site& site) { return count_in(site.metrics, metric); });
}

// Points at the kernel's first line.
Advice at_kernel(Advice advice, const RuleInput& input);

// Whether the text of its instructions is known.
bool has_code(const RuleInput& input);

// Its text, or its offset where there was no disassembler.
std::string instruction_text(const report::Site& site);

}  // namespace wg::analysis
