// The names declared in a function's nested braces.
#pragma once

#include <unordered_map>
#include <vector>

#include "ptx/body.h"

namespace wg::ptx {

class Scopes {
 public:
  explicit Scopes(std::vector<Type>& registers) : registers_(registers) {}

  uint32_t current() const { return current_; }
  uint32_t depth() const { return scopes_[current_].depth; }
  void open();
  void close() { current_ = scopes_[current_].parent; }

  // False if the scope has the name already.
  bool declare(std::string_view name, Operand meaning);

  // With a count, as in %r<100>, declares `name` followed by each smaller number.
  void declare_registers(std::string_view name, Type type, uint32_t vector_length, std::optional<uint32_t> count);

  std::optional<Operand> find(std::string_view name, uint32_t scope);

 private:
  struct Registers {
    Type type;
    uint32_t vector_length;
    uint32_t count;
  };

  struct Scope {
    uint32_t parent = 0;
    uint32_t depth = 0;
    std::unordered_map<std::string_view, Operand> names;
    std::unordered_map<std::string_view, Registers> unused;    // Registers are made on first use.
    std::unordered_map<std::string_view, Registers> numbered;  // By prefix.
  };

  static const Registers* find_declaration(const Scope& scope, std::string_view name);
  Operand make_register(const Registers& declaration);

  std::vector<Type>& registers_;
  std::vector<Scope> scopes_{1};
  uint32_t current_ = 0;
};

}  // namespace wg::ptx
