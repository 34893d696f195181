#include "capture/sim/reuse/recording.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sim/observer.h"

namespace wg::capture {

std::span<Digest> MemoryView::digests_of(const sim::Allocation& allocation) {
  const std::span<Digest> digests = digests_.of(allocation);
  if (is_host_visible(allocation) && refreshed_.insert(allocation.serial).second) {
    std::ranges::fill(digests, unknown_digest);
  }
  return digests;
}

Digest MemoryView::current(const sim::Allocation& allocation, std::span<Digest> digests, uint32_t chunk) {
  if (digests[chunk] != unknown_digest) return digests[chunk];
  const std::span<const std::byte> content = chunk_of(allocation, chunk);
  bytes_hashed += content.size();
  return digests[chunk] = digest_of(content);
}

std::optional<Recording> Recording::make(MemoryView& view, std::span<const sim::AllocationUse> uses,
                                         uint64_t most_saved_bytes) {
  Recording recording;
  recording.is_idempotent_ = std::ranges::none_of(uses, &sim::AllocationUse::reads_what_it_writes);
  bool lacks_earlier_digest = false;
  for (const sim::AllocationUse& use : uses) {
    const std::span<Digest> digests = view.digests_of(use.allocation);
    Area& area = recording.areas_.emplace_back(Area{use.allocation, {}, use.bytes_written > 0});
    area.chunks.reserve(use.chunks.size());
    for (const sim::ChunkUse& chunk : use.chunks) {
      const Digest before = chunk.is_written ? std::exchange(digests[chunk.index], unknown_digest) : unknown_digest;
      lacks_earlier_digest |= chunk.is_written && before == unknown_digest;
      area.chunks.push_back({before, unknown_digest, chunk.index});
    }
  }
  if (lacks_earlier_digest && !recording.is_idempotent_) return std::nullopt;

  uint64_t changed_bytes = 0;
  for (Area& area : recording.areas_) {
    const std::span<Digest> digests = view.digests_of(area.allocation);
    for (Chunk& chunk : area.chunks) {
      chunk.after = view.current(area.allocation, digests, chunk.index);
      if (chunk.before == unknown_digest) chunk.before = chunk.after;
      if (chunk.needs_content()) changed_bytes += chunk_of(area.allocation, chunk.index).size();
    }
  }
  const bool saves = changed_bytes <= most_saved_bytes;
  if (!saves && !recording.is_idempotent_) return std::nullopt;
  for (Area& area : recording.areas_) {
    recording.bytes_ += sizeof area + area.allocation.name.size() + area.chunks.size() * sizeof(Chunk);
    for (Chunk& chunk : area.chunks) {
      if (!chunk.needs_content()) continue;
      if (!saves) {
        chunk.before = chunk.after;
        continue;
      }
      const std::span<const std::byte> content = chunk_of(area.allocation, chunk.index);
      chunk.content.reset(new std::byte[content.size()]);
      std::ranges::copy(content, chunk.content.get());
      recording.bytes_ += content.size();
    }
  }
  std::ranges::stable_sort(recording.areas_, std::greater(), &Area::is_written);
  return recording;
}

void Recording::tell_of_write(sim::Observer& observer, const Area& area) {
  if (area.chunks.empty()) return;
  const uint64_t begin = area.chunks.front().index * sim::chunk_bytes,
                 end = std::min((area.chunks.back().index + 1) * sim::chunk_bytes, area.allocation.size);
  observer.on_unsimulated_write(area.allocation.address + begin, end - begin);
}

bool Recording::replay(MemoryView& view, bool is_program_paused) const {
  std::vector<std::span<Digest>> tables;
  for (const Area& area : areas_) {
    // Another allocation in the same place serves as well.
    const auto now = view.memory.find(area.allocation.address);
    if (!now || now->address != area.allocation.address || now->size != area.allocation.size || now->may_be_aliased() ||
        now->kind != area.allocation.kind || (now->is_read_only && area.is_written) ||
        (is_host_visible(*now) && !is_program_paused)) {
      return false;
    }
    const std::span<Digest> digests = tables.emplace_back(view.digests_of(*now));
    for (const Chunk& chunk : area.chunks) {
      const Digest found = view.current(*now, digests, chunk.index);
      if (found != chunk.before && (found != chunk.after || !is_idempotent_)) return false;
    }
  }
  for (size_t i = 0; i < areas_.size() && areas_[i].is_written; ++i) {
    if (view.memory.observer) tell_of_write(*view.memory.observer, areas_[i]);
    for (const Chunk& chunk : areas_[i].chunks) {
      const std::span<std::byte> place = chunk_of(areas_[i].allocation, chunk.index);
      if (std::exchange(tables[i][chunk.index], chunk.after) == chunk.after) continue;
      chunk.content ? std::memcpy(place.data(), chunk.content.get(), place.size())
                    : std::memset(place.data(), 0, place.size());
    }
  }
  return true;
}

}  // namespace wg::capture
