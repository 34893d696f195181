// How far simulations are from measurements. Each program is weighted once, however many kernels and GPUs it has.
#pragma once

#include "cases.h"

namespace wg::accuracy {

// For each case. They add up to 1.
std::vector<double> weights_of(const std::vector<Case>& cases);

// A Markdown table.
std::string describe_errors(const std::vector<Case>& cases, const sim::FittedConstants& constants);

// Estimated against measured time, as SVG.
std::string plot(const std::vector<Case>& cases, const sim::FittedConstants& constants);

}  // namespace wg::accuracy
