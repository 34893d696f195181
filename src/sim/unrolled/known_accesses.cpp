#include "sim/unrolled/known_accesses.h"

#include <algorithm>

namespace wg::sim::unrolled {
namespace {

using namespace native;

// No slot is so high.
constexpr Region shared_region = 1U << 31;

bool is_empty(const WordOffsets& offsets) { return offsets == WordOffsets(); }

}  // namespace

KnownAccesses::KnownAccesses(const Recording& recording, Builder& builder, std::vector<int64_t> ahead)
    : recording_(recording),
      builder_(builder),
      ahead_(std::move(ahead)),
      prefetched_(recording.streams.size()),
      shared_((builder.x().example.shared_bytes + 3) / 4) {
  for (const Stream& stream : recording.streams) {
    const auto first = std::ranges::find_if(recording.streams, [&](const Stream& other) {
      return other.range.begin == stream.range.begin || (other.is_aliased && stream.is_aliased);
    });
    regions_.push_back(shared_region + 1 + (first - recording.streams.begin()));
  }
}

const KnownGroup* KnownAccesses::group_of(const ir::Instruction& instruction) const {
  if (!instruction.is_transfer()) return nullptr;
  const auto found = recording_.known_groups.find(instruction.sources.back());
  return found == recording_.known_groups.end() ? nullptr : &found->second;
}

Region KnownAccesses::region_of(const KnownGroup& known) const {
  return known.stream ? regions_[*known.stream] : shared_region;
}

Area KnownAccesses::area_of(const KnownGroup& known) const {
  const Assembler& x = builder_.x();
  if (!known.stream) {
    const Location::Pointer start{Assembler::distance(&x.example, &x.example.shared)};
    return {{.base = x.warp, .pointer = start, .region = shared_region},
            -int64_t{vector_bytes},
            4 * std::ssize(shared_) + vector_bytes};
  }
  const Location::Pointer origin{static_cast<uint32_t>(*known.stream * sizeof(void*))};
  return {{.base = x.registers, .pointer = origin, .may_change = true, .region = region_of(known)},
          known.lowest,
          known.lowest + known.bytes};
}

WordOffsets KnownAccesses::offsets_of(const ir::Instruction& access, uint32_t chunk, uint32_t vector) {
  const KnownGroup& known = *group_of(access);
  const uint32_t lane_words = std::max(mode_of(access).bytes() / 4, 1U);
  WordOffsets offsets;
  for (uint32_t word = 0; word < chunk_lanes; ++word) {
    const uint32_t place = vector * chunk_lanes + word, lane = chunk * chunk_lanes + place / lane_words;
    if (!has_lane(known.lanes, lane)) continue;
    offsets[word] =
        known.lowest + known.offsets[lane] + static_cast<int64_t>(access.immediate + place % lane_words * 4);
    if (known.stream) prefetch(*known.stream, *offsets[word]);
  }
  return offsets;
}

// The processor drops most of a long burst of prefetches, so each is made beside its access.
void KnownAccesses::prefetch(uint32_t stream, int64_t offset) {
  constexpr int host_line_bits = 6;
  const int64_t later = offset + ahead_[stream];
  if (later == offset || std::abs(later) > INT32_MAX || !prefetched_[stream].insert(offset >> host_line_bits).second)
    return;
  builder_.code.prefetch(area_of({stream}).origin + later);
}

std::optional<NodeId> KnownAccesses::forward(const WordOffsets& offsets) {
  // A load of parts of several stores must wait until they have all left the processor's queue.
  constexpr uint32_t stores_in_queue = 8;
  WordSources sources;
  std::vector<NodeId> vectors;
  bool moves = false, is_recent = false;
  for (uint32_t word = 0; word < chunk_lanes; ++word) {
    if (!offsets[word]) continue;
    const SharedWord& held = shared_[*offsets[word] / 4];
    if (!held.source || held.stores_before < stores_before_handler_) return std::nullopt;
    sources[word] = held.source;
    if (std::ranges::count(vectors, held.source->vector) == 0) vectors.push_back(held.source->vector);
    moves |= held.source->lane != word;
    is_recent |= shared_stores_ - held.stores_before <= stores_in_queue;
  }
  if (vectors.size() > 2 || (moves && !is_recent)) return std::nullopt;
  return assemble(builder_, sources);
}

void KnownAccesses::read_shared(int64_t offset, uint32_t bytes) {
  for (const SharedWord& word : std::span(shared_).subspan(offset / 4, (bytes + 3) / 4)) {
    needs_clearing_ |= !word.is_written;
    if (word.source) unread_stores_.erase(word.store);
  }
}

NodeId KnownAccesses::load_shared(const Area& area, const WordOffsets& offsets, uint32_t lane_bytes) {
  if (const std::optional<NodeId> forwarded = forward(offsets)) return *forwarded;
  for (const std::optional<int64_t>& offset : offsets) {
    if (offset) read_shared(*offset, 4);
  }
  return gather(builder_, area, offsets, lane_bytes);
}

std::vector<Chunk> KnownAccesses::load(const ir::Instruction& access, uint32_t chunk) {
  const KnownGroup& known = *group_of(access);
  const TransferMode mode = mode_of(access);
  const Area area = area_of(known);
  const Mask lanes = lanes_of_chunk(known.lanes, chunk);
  const int64_t start = known.lowest + static_cast<int64_t>(access.immediate);
  const bool is_uniform = !std::has_single_bit(lanes) && lanes_like_first(known.offsets.data(), lanes) == lanes;
  if (is_uniform || mode.bytes() < 4) {
    const WordOffsets offsets =
        offsets_of(access, chunk, first_lane(lanes) % chunk_lanes * (mode.bytes() / 4) / chunk_lanes);
    for (const uint32_t lane : Lanes(known.stream ? 0 : lanes)) read_shared(start + known.offsets[lane], mode.bytes());
    if (!is_uniform) return {gather_narrow(builder_, area, offsets, mode)};
    return load_uniform(builder_, mode, area.origin + (start + known.offsets[first_lane(lanes)]));
  }
  MemoryImage image;
  for (uint32_t vector = 0; vector < mode.bytes() / 4; ++vector) {
    const WordOffsets offsets = offsets_of(access, chunk, vector);
    image.push_back(is_empty(offsets) ? builder_.constant(0)
                    : known.stream    ? gather(builder_, area, offsets, mode.bytes())
                                      : load_shared(area, offsets, mode.bytes()));
  }
  return elements_of(builder_, mode, image);
}

void KnownAccesses::store(const ir::Instruction& access, uint32_t chunk, Sources elements) {
  const KnownGroup& known = *group_of(access);
  const TransferMode mode = mode_of(access);
  const Area area = area_of(known);
  if (mode.bytes() < 4) {
    const WordOffsets offsets = offsets_of(access, chunk, 0);
    for (const std::optional<int64_t>& offset : offsets) {
      if (!offset || known.stream) continue;
      // The rest of the word stays.
      SharedWord& word = shared_[*offset / 4];
      if (std::exchange(word.source, std::nullopt)) unread_stores_.erase(word.store);
    }
    return scatter_narrow(builder_, area, offsets, mode, *elements[0]);
  }
  const MemoryImage image = image_of(builder_, mode, elements);
  for (uint32_t vector = 0; vector < image.size(); ++vector) {
    const WordOffsets offsets = offsets_of(access, chunk, vector);
    const std::array<NodeId, chunk_lanes> stores = scatter(builder_, area, offsets, image[vector]);
    if (known.stream) continue;
    for (uint32_t word = 0; word < chunk_lanes; ++word) {
      if (!offsets[word]) continue;
      shared_[*offsets[word] / 4] = {true, shared_stores_, WordSource{image[vector], word}, stores[word]};
      unread_stores_.insert(stores[word]);
    }
    ++shared_stores_;
  }
}

void KnownAccesses::make_way_for(const ir::Instruction& access) {
  const ptx::Space space = mode_of(access).space;
  const bool writes = !access.is(Opcode::ld);
  if (space != ptx::Space::shared && writes) {
    for (const Region region : regions_) builder_.code.overwrite(region);
  }
  if (space != ptx::Space::shared && space != ptx::Space::generic) return;
  needs_clearing_ = true;
  unread_stores_.clear();
  if (!writes) return;
  builder_.code.overwrite(shared_region);
  stores_before_handler_ = shared_stores_;
}

bool KnownAccesses::finish() {
  for (const NodeId store : unread_stores_) builder_.code.leave_out(store);
  return needs_clearing_;
}

}  // namespace wg::sim::unrolled
