// What each chunk of device memory holds, as a hash of 128 bits that is worked out on demand and kept until a write.
#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <unordered_map>

#include "sim/launch.h"

namespace wg::capture {

// Zeros have the digest zero, so the table of a new allocation costs nothing.
using Digest = __uint128_t;

// No content has it, but by a chance of one in 2^128.
inline constexpr Digest unknown_digest = 1;

Digest digest_of(std::span<const std::byte> content);
std::span<std::byte> chunk_of(const sim::Allocation& allocation, uint64_t index);

// The program's own threads may write it at any time, so its digests hold only for the moment.
bool is_host_visible(const sim::Allocation& allocation);

// For whoever has a turn, and is not executing.
class Digests {
 public:
  explicit Digests(const sim::DeviceMemory& memory) : memory_(memory) {}

  // Any work must call one of these for all that it has written, before its turn ends.
  void forget(uint64_t address, uint64_t bytes);
  void forget_written(std::span<const sim::AllocationUse> uses);

  // These are true only for work that is alone. An allocation has a digest for each chunk, which lasts until `sweep`
  // finds that it has been freed.
  std::span<Digest> of(const sim::Allocation& allocation);
  void sweep();

 private:
  struct Table {
    uint64_t address;
    uint64_t bytes;  // With its place in the map.
    std::unique_ptr<Digest[], decltype(&std::free)> digests;
  };

  const sim::DeviceMemory& memory_;
  std::unordered_map<uint64_t, Table> tables_;  // By serial.
  uint64_t table_bytes_ = 0;
  uint64_t table_bytes_after_sweep_ = 0;
};

}  // namespace wg::capture
