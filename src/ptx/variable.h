// Declarations of variables and parameters, with their initialisers.
#pragma once

#include <cstddef>
#include <vector>

#include "ptx/lexer.h"
#include "ptx/types.h"

namespace wg::ptx {

enum class Linkage : uint8_t { internal, visible, external };

// Bytes of an initialiser that hold an address, which only the loader knows.
struct Relocation {
  uint64_t offset;
  uint32_t size;
  uint32_t shift;  // The bytes come from the address shifted right by so many bits.
  std::string_view symbol;
  uint64_t addend;
};

// Consecutive bytes of an initialiser.
struct InitialBytes {
  uint64_t offset;
  std::vector<std::byte> bytes;
};

struct Variable {
  std::string_view name;
  Place place;
  Space space = Space::global;
  Linkage linkage = Linkage::internal;
  bool managed = false;
  uint32_t alignment = 1;
  uint64_t size = 0;                  // 0 for an array without a size, such as dynamic shared memory.
  std::vector<InitialBytes> initial;  // The rest is zero.
  std::vector<Relocation> relocations;
};

bool at_variable(const Lexer& lexer);

// From the state space through the first name and its initialiser, as in a list of parameters.
Variable parse_parameter(Lexer& lexer);

// From the state space through the semicolon.
std::vector<Variable> parse_variables(Lexer& lexer);

}  // namespace wg::ptx
