// Generic addresses of the spaces that are not host memory: each has 4 GiB above any address that a process can have.
#pragma once

#include <cstdint>

namespace wg::sim {

constexpr uint64_t shared_window = 0x1'0001'0000'0000;
constexpr uint64_t local_window = 0x1'0002'0000'0000;
constexpr uint64_t parameter_window = 0x1'0003'0000'0000;
constexpr uint64_t function_window = 0x1'0004'0000'0000;

constexpr bool in_window(uint64_t address, uint64_t window) { return address >> 32 == window >> 32; }

// An address in shared::cluster has its block's rank plus one above the offset. Without that it is in the thread's own.
constexpr uint32_t shared_offset_bits = 24;
constexpr uint32_t address_in_block(uint32_t rank, uint32_t address) {
  constexpr uint32_t highest_rank = 126;
  return ((rank < highest_rank ? rank : highest_rank) + 1) << shared_offset_bits | address % (1 << shared_offset_bits);
}
constexpr uint32_t rank_of(uint32_t address, uint32_t own_rank) {
  const auto tag = static_cast<int32_t>(address) >> shared_offset_bits;
  return tag > 0 ? tag - 1 : own_rank;
}

// Aligned, because C++ reads the low bit of a pointer to a member function as a flag.
constexpr uint64_t function_address(uint32_t function) { return function_window + uint64_t{function} * 16; }

}  // namespace wg::sim
