#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace wg::ptx {

// Input past one of these is refused.
constexpr uint64_t max_text_bytes = 1 << 30;
constexpr uint64_t max_variable_bytes = uint64_t{1} << 36;

constexpr uint32_t max_instructions = 1 << 22;  // In one function, and as many targets of its indexed branches.
constexpr uint32_t max_nesting = 64;            // Of scopes, lists and expressions.

// In the PTX text, from 1.
struct Place {
  uint32_t line = 1;
  uint32_t column = 1;
};

class Error : public std::runtime_error {
 public:
  Error(Place place, const std::string& message)
      : std::runtime_error("PTX line " + std::to_string(place.line) + ", column " + std::to_string(place.column) +
                           ": " + message) {}
};

}  // namespace wg::ptx
