// Pieces of sentences.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "record/records.h"

namespace wg::analysis {

inline std::string_view estimate_mark(record::Origin origin) { return origin == record::Origin::estimated ? "~" : ""; }

// "1,048,576"
std::string with_commas(uint64_t number);

// "256", "32x8"
std::string shape_text(const record::Shape& shape);

// "1 launch", "3 launches"
std::string counted(uint64_t number, std::string_view noun);

// "a, b and c", or "a, b and 5 more". Repeats are left out.
std::string listed(const std::vector<std::string>& items, size_t limit = 5);

// "error 2 (cudaErrorMemoryAllocation)". `api` is "runtime", "driver" or "library".
std::string error_text(std::string_view api, int64_t code);

// "tile" for "_ZZ5tiledPfE4tile".
std::string variable_name(std::string_view mangled);

// "increment" for "_Z9incrementPil".
std::string bare_name(std::string_view mangled);

}  // namespace wg::analysis
