#include "ptx/scopes.h"

#include <charconv>

namespace wg::ptx {

void Scopes::open() {
  scopes_.push_back({.parent = current_, .depth = depth() + 1});
  current_ = scopes_.size() - 1;
}

bool Scopes::declare(std::string_view name, Operand meaning) {
  return scopes_[current_].names.emplace(name, std::move(meaning)).second;
}

void Scopes::declare_registers(std::string_view name, Type type, uint32_t vector_length,
                               std::optional<uint32_t> count) {
  Scope& scope = scopes_[current_];
  (count ? scope.numbered : scope.unused)[name] = {type, vector_length, count.value_or(1)};
}

std::optional<Operand> Scopes::find(std::string_view name, uint32_t scope_index) {
  for (Scope* scope = &scopes_[scope_index];; scope = &scopes_[scope->parent]) {
    if (const auto found = scope->names.find(name); found != scope->names.end()) return found->second;
    if (const Registers* declaration = find_declaration(*scope, name)) {
      return scope->names[name] = make_register(*declaration);
    }
    if (scope->depth == 0) return std::nullopt;
  }
}

const Scopes::Registers* Scopes::find_declaration(const Scope& scope, std::string_view name) {
  if (const auto found = scope.unused.find(name); found != scope.unused.end()) return &found->second;
  constexpr size_t most_digits = 9;
  for (size_t digits = 1; digits < name.size() && digits <= most_digits; ++digits) {
    const size_t split = name.size() - digits;
    if (name[split] < '0' || name[split] > '9') break;
    const auto found = scope.numbered.find(name.substr(0, split));
    uint32_t number = 0;
    std::from_chars(name.data() + split, name.data() + name.size(), number);
    if (found != scope.numbered.end() && number < found->second.count) return &found->second;
  }
  return nullptr;
}

Operand Scopes::make_register(const Registers& declaration) {
  Operand vector{.kind = Operand::Kind::list};
  for (uint32_t i = 0; i < declaration.vector_length; ++i) {
    vector.elements.push_back({.kind = Operand::Kind::reg, .index = static_cast<uint32_t>(registers_.size())});
    registers_.push_back(declaration.type);
  }
  return declaration.vector_length == 1 ? vector.elements[0] : vector;
}

}  // namespace wg::ptx
