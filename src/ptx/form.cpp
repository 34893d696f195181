#include "ptx/form.h"

#include <algorithm>

namespace wg::ptx {
namespace {

#define WG_FLAG(name) #name,
constexpr std::string_view flag_names[] = {WG_PTX_FLAGS(WG_FLAG)};
#undef WG_FLAG

Opcode opcode_named(std::string_view name, Type type) {
  const Family family = type.is_half() ? Family::halves : type.is_float() ? Family::floats : Family::integer;
  std::optional<Opcode> only;
  for (size_t row = 1; row < std::size(opcode_table); ++row) {
    if (opcode_table[row].name != name || opcode_table[row].family == Family::internal) continue;
    if (opcode_table[row].family == family) return static_cast<Opcode>(row);
    only = only ? Opcode::unknown : static_cast<Opcode>(row);
  }
  return only.value_or(Opcode::unknown);
}

}  // namespace

Form parse_form(std::string_view mnemonic, std::span<const std::string_view> modifiers) {
  Form form;
  size_t types = 0;
  for (const std::string_view modifier : modifiers) {
    if (const std::optional<Type> type = type_named(modifier)) {
      if (types++ == 0) form.type = *type;
      form.source_type = *type;
    } else if (modifier == "f32x2") {
      // It is decoded as two instructions on f32.
      form.type = form.source_type = f32;
      form = form.with(Flag::other);
    } else if (const std::optional<Space> space = space_named(modifier)) {
      form.space = *space;
      if (modifier == "shared::cluster") form = form.with(Flag::distributed);
    } else {
      // Flag::other follows the last that has a name.
      form = form.with(static_cast<Flag>(std::ranges::find(flag_names, modifier) - flag_names));
    }
  }
  form.opcode = opcode_named(mnemonic, form.source_type);
  return form;
}

std::string_view name_of(Flag flag) { return flag_names[static_cast<size_t>(flag)]; }

}  // namespace wg::ptx
