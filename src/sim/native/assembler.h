#pragma once

#include <xbyak/xbyak.h>

#include <map>

#include "platform/pages.h"
#include "sim/exec/block.h"

namespace wg::sim::native {

inline constexpr uint32_t vector_bytes = 32;
using Words = std::array<uint32_t, chunk_lanes>;

// Writes code to the upper part of its pages, and constants to the lower.
class Assembler : public Xbyak::CodeGenerator {
 public:
  // `example` shows where the fields of any warp and block lie.
  Assembler(const platform::Pages& pages, size_t constant_bytes, size_t code_bytes, const Warp& example);

  const std::byte* constant(const Words& words);
  // A row in which each lane has 31 less its number.
  const std::byte* bits_above_lane() const { return bits_above_lane_; }

  // The place in the running warp of what is this field in the example.
  Xbyak::RegExp in_warp(const void* field) const { return warp + distance(&example, field); }
  static uint32_t distance(const void* from, const void* to);
  Xbyak::Address active() const { return dword[in_warp(&example.active)]; }

  // A unit's first instructions, when it is called as a handler.
  void enter();
  void leave_for(const Op* op, Handler handler);

  const Warp& example;

  // What each general register holds.
  const Xbyak::Reg64 warp = rsi;
  const Xbyak::Reg64 registers = rdx;
  const Xbyak::Reg64 scratch = rdi;
  const Xbyak::Reg64 result = rax;
  const std::array<Xbyak::Reg64, 4> pointers{r8, r9, r10, r11};  // That a unit has loaded lately.

 private:
  std::byte* next_constant_;
  const std::byte* bits_above_lane_;
  std::map<Words, const std::byte*> constants_;
};

}  // namespace wg::sim::native
