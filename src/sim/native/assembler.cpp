#include "sim/native/assembler.h"

#include <cstring>

#include "platform/calls.h"

namespace wg::sim::native {
namespace {

// Microsoft's convention has a function keep xmm6 to xmm15, rsi and rdi, all of which units use.
constexpr int saved_vectors = 10, saved_bytes = 16 * saved_vectors + 16;

}  // namespace

Assembler::Assembler(const platform::Pages& pages, size_t constant_bytes, size_t code_bytes, const Warp& any_warp)
    : CodeGenerator(code_bytes, pages.data() + constant_bytes),
      example(any_warp),
      next_constant_(pages.data() + sizeof(PerLane<uint32_t>)),
      bits_above_lane_(pages.data()) {
  setDefaultJmpNEAR(true);
  for (uint32_t lane = 0; lane < warp_size; ++lane) reinterpret_cast<uint32_t*>(pages.data())[lane] = 31 - lane;
}

const std::byte* Assembler::constant(const Words& words) {
  const auto [entry, is_new] = constants_.try_emplace(words, next_constant_);
  if (is_new) {
    if (next_constant_ + vector_bytes > reinterpret_cast<const std::byte*>(getCode())) {
      throw Xbyak::Error(Xbyak::ERR_CODE_IS_TOO_BIG);
    }
    std::memcpy(next_constant_, words.data(), vector_bytes);
    next_constant_ += vector_bytes;
  }
  return entry->second;
}

uint32_t Assembler::distance(const void* from, const void* to) {
  return static_cast<const std::byte*>(to) - static_cast<const std::byte*>(from);
}

void Assembler::enter() {
  if (!platform::has_microsoft_calls) return;
  sub(rsp, saved_bytes);
  for (int index = 0; index < saved_vectors; ++index) vmovups(ptr[rsp + 16 * index], Xbyak::Xmm(15 - index));
  mov(ptr[rsp + saved_bytes - 16], rsi);
  mov(ptr[rsp + saved_bytes - 8], rdi);
  mov(warp, rdx);
}

void Assembler::leave_for(const Op* op, Handler handler) {
  vzeroupper();
  if (platform::has_microsoft_calls) {
    mov(rdx, warp);
    for (int index = 0; index < saved_vectors; ++index) vmovups(Xbyak::Xmm(15 - index), ptr[rsp + 16 * index]);
    mov(rsi, ptr[rsp + saved_bytes - 16]);
    mov(rdi, ptr[rsp + saved_bytes - 8]);
    add(rsp, saved_bytes);
  }
  mov(platform::has_microsoft_calls ? rcx : rdi, reinterpret_cast<uint64_t>(op));
  mov(result, reinterpret_cast<uint64_t>(handler));
  jmp(result);
}

}  // namespace wg::sim::native
