#pragma once

#include "cases.h"

namespace wg::accuracy {

// The constants with the least error in the logarithm of time, and then the narrowest ranges that hold.
sim::FittedConstants fit_to(const std::vector<Case>& cases);

std::string describe(const sim::FittedConstants& constants);

}  // namespace wg::accuracy
