#pragma once

#include "cases.h"

namespace wg::accuracy {

// The constants with the least mean error in the logarithm of time, each kernel weighted once.
sim::FittedConstants fit_to(std::vector<Case> cases);

std::string describe(const sim::FittedConstants& constants);

}  // namespace wg::accuracy
