// Native code for the loads and stores of a Recording whose addresses are known, a chunk of lanes at a time.
//
// A block's shared memory ends with it. So a load takes what a store has left there straight from that store's vector,
// where that is quicker, and a store that no load then needs is left out.
#pragma once

#include <unordered_set>

#include "sim/native/permutations.h"
#include "sim/unrolled/recording.h"

namespace wg::sim::unrolled {

inline Mask lanes_of_chunk(Mask lanes, uint32_t chunk) {
  return lanes & lowest_bits(chunk_lanes) << chunk * chunk_lanes;
}

class KnownAccesses {
 public:
  // The warp's registers start with a pointer to the origin of each stream. `ahead` has how much further on each will
  // be in a block that runs soon.
  KnownAccesses(const Recording& recording, native::Builder& builder, std::vector<int64_t> ahead);

  // Null unless it is such an access.
  const KnownGroup* group_of(const ir::Instruction& instruction) const;
  native::Region region_of(const KnownGroup& known) const;

  std::vector<native::Chunk> load(const ir::Instruction& access, uint32_t chunk);
  void store(const ir::Instruction& access, uint32_t chunk, native::Sources elements);

  // Before a handler makes any other access.
  void make_way_for(const ir::Instruction& access);

  // Gives whether shared memory must be cleared for each block.
  bool finish();

 private:
  struct SharedWord {
    bool is_written = false;  // As a whole.
    uint32_t stores_before = 0;
    std::optional<native::WordSource> source;
    native::NodeId store = 0;  // If it has a source.
  };

  native::Area area_of(const KnownGroup& known) const;
  // Those of one vector of the chunk's image in memory. For lanes of less than a word, those of the lanes.
  native::WordOffsets offsets_of(const ir::Instruction& access, uint32_t chunk, uint32_t vector);
  void prefetch(uint32_t stream, int64_t offset);
  std::optional<native::NodeId> forward(const native::WordOffsets& offsets);
  native::NodeId load_shared(const native::Area& area, const native::WordOffsets& offsets, uint32_t lane_bytes);
  void read_shared(int64_t offset, uint32_t bytes);

  const Recording& recording_;
  native::Builder& builder_;
  std::vector<int64_t> ahead_;
  std::vector<native::Region> regions_;                  // Of each stream.
  std::vector<std::unordered_set<int64_t>> prefetched_;  // The host's lines, for each stream.

  std::vector<SharedWord> shared_;
  std::unordered_set<native::NodeId> unread_stores_;
  uint32_t shared_stores_ = 0;
  uint32_t stores_before_handler_ = 0;  // The last that may have written shared memory.
  bool needs_clearing_ = false;
};

}  // namespace wg::sim::unrolled
