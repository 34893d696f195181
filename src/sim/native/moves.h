// What loads and stores are made of. They must give the same bits as the Movers.
#pragma once

#include "sim/exec/placement.h"
#include "sim/native/lowering.h"
#include "sim/ops/load_store.h"

namespace wg::sim::native {

inline TransferMode mode_of(const ir::Instruction& access) { return std::bit_cast<TransferMode>(access.mode); }

// The vectors that a chunk's lanes make side by side in memory, if each has a word or more.
using MemoryImage = std::vector<NodeId>;
std::vector<Chunk> elements_of(Builder& builder, TransferMode mode, const MemoryImage& image);
MemoryImage image_of(Builder& builder, TransferMode mode, Sources elements);

// The load that fills a vector with copies of so many bytes, at most 16.
Emit broadcast_of(uint32_t bytes);

// For a chunk whose lanes all have one address, and one whose lanes are consecutive. A load gives each element.
std::vector<Chunk> load_uniform(Builder& builder, TransferMode mode, const Location& start);
std::vector<Chunk> load_consecutive(Builder& builder, TransferMode mode, const Location& start);
void store_consecutive(Builder& builder, TransferMode mode, const Location& start, Sources elements);

// The rest are for an access whose group has been placed. `placement` is the group's slot.
bool can_move(const ir::Instruction& access, LaneLayout layout);
// Whether a store can leave the bytes of inactive lanes as they are.
bool can_mask(const ir::Instruction& store);
std::vector<Chunk> lower_load(Builder& builder, const ir::Instruction& load, Slot placement, LaneLayout layout);
void lower_store(Builder& builder, const ir::Instruction& store, Slot placement, Sources elements,
                 std::optional<NodeId> active);

}  // namespace wg::sim::native
