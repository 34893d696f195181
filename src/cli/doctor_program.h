#pragma once

#include <map>
#include <string>

#include "output/checkup.h"

namespace wg::cli {

// Adds what a program and its libraries hold, and takes back the abilities that it cannot use. `driver` is from
// probe_driver. Throws if there is no such program.
void examine_program(output::Checkup& checkup, const std::string& program,
                     const std::map<std::string, std::string>& driver);

}  // namespace wg::cli
