// What people type for limits. Each throws std::invalid_argument, with a message that starts with `where`.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace wg::cli {

// The metric's full name: "time" stands for the duration.
std::string metric_named(std::string_view name);

// "20us", "4 MiB", "60%" or "1e6", in the metric's base unit.
double quantity_in(std::string_view text, std::string_view metric, const std::string& where);

// 0.05 for "5" or "5%".
double share_in(std::string_view text, const std::string& where);

// The two sides of "NAME=VALUE". `form` shows what is expected.
std::pair<std::string, std::string> split_setting(const std::string& text, const std::string& where, const char* form);

}  // namespace wg::cli
