// Numbers and constant expressions.
#pragma once

#include "ptx/lexer.h"
#include "ptx/types.h"

namespace wg::ptx {

struct Literal {
  enum class Kind : uint8_t { integer, f32, f64 };
  Kind kind = Kind::integer;
  uint64_t bits = 0;

  // The bits that stand for this number in an instruction or a variable of that type.
  uint64_t as(Type type) const;
};

Literal parse_literal(Lexer& lexer);

// One integer token, which may not exceed `limit`.
uint64_t parse_count(Lexer& lexer, uint64_t limit = UINT32_MAX);

}  // namespace wg::ptx
