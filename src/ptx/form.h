// An instruction without its operands, as in "mul.wide.s32". Passes and faster implementations go by this.
#pragma once

#include <initializer_list>
#include <span>

#include "ptx/opcodes.h"
#include "ptx/types.h"

namespace wg::ptx {

// clang-format off
// The modifiers that matter to more than an opcode's decoder.
#define WG_PTX_FLAGS(X)                                                                                        \
  X(eq) X(ne) X(lt) X(le) X(gt) X(ge) X(ls) X(hs) X(equ) X(neu) X(ltu) X(leu) X(gtu) X(geu) X(num) X(nan)      \
  X(lo) X(hi) X(wide) X(l) X(r) X(wrap) X(rn) X(rm) X(rni) X(rzi) X(rmi) X(rpi) X(approx) X(full) X(ftz) X(sat)      \
  X(v2) X(v4) X(nc) X(cas) X(exch) X(cta) X(cluster) X(gl) X(gpu) X(sys) X(acquire) X(release) X(acq_rel) X(sc)
// clang-format on

enum class Flag : uint8_t {
#define WG_FLAG(name) name,
  WG_PTX_FLAGS(WG_FLAG)
#undef WG_FLAG
      other,    // Any other modifier, so that no table takes its instruction for the one without it.
  placed,       // Not in PTX: an access that takes its addresses from its group.
  distributed,  // .shared::cluster: the address may be in another block.
};

struct Flags {
  constexpr Flags(std::initializer_list<Flag> flags = {}) {
    for (const Flag flag : flags) bits |= uint64_t{1} << static_cast<int>(flag);
  }
  friend auto operator<=>(Flags, Flags) = default;

  uint64_t bits = 0;
};

struct Form {
  Opcode opcode = Opcode::unknown;
  Type type = b32;  // The first that it names.
  Flags flags;
  Type source_type = type;  // The last.
  Space space = Space::generic;

  const OpcodeInfo& info() const { return info_of(opcode); }
  bool has(Flag flag) const { return (flags.bits & Flags{flag}.bits) != 0; }
  Form with(Flag flag) const {
    Form more = *this;
    more.flags.bits |= Flags{flag}.bits;
    return more;
  }
  friend auto operator<=>(const Form&, const Form&) = default;
};

Form parse_form(std::string_view mnemonic, std::span<const std::string_view> modifiers);

// Only for those that PTX has.
std::string_view name_of(Flag flag);

}  // namespace wg::ptx
