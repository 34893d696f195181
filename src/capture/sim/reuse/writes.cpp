#include "capture/sim/reuse/writes.h"

#include <algorithm>
#include <cstring>

namespace wg::capture {
namespace {

std::optional<sim::Allocation> followed_allocation(const sim::DeviceMemory& memory, uint64_t address, uint64_t bytes) {
  auto allocation = memory.find(address);
  const bool is_followed =
      allocation && allocation->holds(address, bytes) && !is_host_visible(*allocation) && !allocation->may_be_aliased();
  return is_followed ? allocation : std::nullopt;
}

// Calls `use` with the part of the range in each chunk, that chunk's digest, and whether the part is all of it.
template <class Use>
void for_each_part(const sim::Allocation& allocation, Digests& digests, uint64_t address, uint64_t bytes, Use use) {
  const std::span<Digest> table = digests.of(allocation);
  std::byte *start = sim::host_pointer(address), *const end = start + bytes;
  for (uint64_t index = (address - allocation.address) / sim::chunk_bytes; start < end; ++index) {
    const std::span<std::byte> chunk = chunk_of(allocation, index),
                               part(start, std::min(end, chunk.data() + chunk.size()));
    use(part, table[index], part.size() == chunk.size());
    start += part.size();
  }
}

}  // namespace

void fill_plainly(std::span<std::byte> range, std::span<const std::byte> pattern) {
  if (std::ranges::count(pattern, pattern[0]) == std::ssize(pattern)) {
    return static_cast<void>(std::memset(range.data(), static_cast<int>(pattern[0]), range.size()));
  }
  for (size_t at = 0; at < range.size(); at += pattern.size()) std::memcpy(&range[at], pattern.data(), pattern.size());
}

bool fill_changed_chunks(const sim::DeviceMemory& memory, Digests& digests, uint64_t to, uint64_t bytes,
                         std::span<const std::byte> pattern) {
  const auto allocation = followed_allocation(memory, to, bytes);
  if (!allocation || to % pattern.size() != 0) return false;
  const bool is_zero = std::ranges::count(pattern, std::byte{}) == std::ssize(pattern);
  Digest when_full = unknown_digest;
  for_each_part(*allocation, digests, to, bytes, [&](std::span<std::byte> part, Digest& digest, bool is_whole) {
    const bool is_full = part.size() == sim::chunk_bytes;
    if (is_zero ? digest == 0 : is_full && when_full != unknown_digest && digest == when_full) return;
    fill_plainly(part, pattern);
    if (is_full && when_full == unknown_digest) when_full = is_zero ? 0 : digest_of(part);
    digest = is_full ? when_full : is_whole && is_zero ? 0 : unknown_digest;
  });
  return true;
}

bool copy_changed_chunks(const sim::DeviceMemory& memory, Digests& digests, uint64_t to, uint64_t from,
                         uint64_t bytes) {
  const auto target = followed_allocation(memory, to, bytes), source = followed_allocation(memory, from, bytes);
  if (!target || !source || std::max(to, from) - std::min(to, from) < bytes ||
      (to - target->address) % sim::chunk_bytes != (from - source->address) % sim::chunk_bytes) {
    return false;
  }
  const std::span<const Digest> sources = digests.of(*source);
  uint64_t index = (from - source->address) / sim::chunk_bytes;
  for_each_part(*target, digests, to, bytes, [&](std::span<std::byte> part, Digest& digest, bool is_whole) {
    const Digest copied = is_whole && chunk_of(*source, index).size() == part.size() ? sources[index] : unknown_digest;
    if (copied == unknown_digest || copied != digest) {
      std::memcpy(part.data(), sim::host_pointer(from), part.size());
      digest = copied;
    }
    from += part.size();
    ++index;
  });
  return true;
}

}  // namespace wg::capture
