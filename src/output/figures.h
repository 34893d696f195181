// Numbers for people. An estimate is marked with ~ and has two digits, which is as many as it deserves.
#pragma once

#include <string>
#include <string_view>

#include "report/model.h"

namespace wg::output {

std::string time_text(double nanoseconds, report::Origin origin);
std::string bytes_text(double bytes, report::Origin origin = report::Origin::measured);
std::string percent_text(double percent, report::Origin origin = report::Origin::measured);
std::string speedup_text(double speedup);

// In the way that suits `unit`, one of the catalogue's.
std::string value_text(const report::Value& value, std::string_view unit);

}  // namespace wg::output
