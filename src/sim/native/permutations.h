// Vectors whose words come from, or go to, places that are known when the code is made.
#pragma once

#include "sim/native/moves.h"

namespace wg::sim::native {

// In both of these, a word that has nothing is of no interest.
struct WordSource {
  NodeId vector;
  uint32_t lane;
};
using WordSources = std::array<std::optional<WordSource>, chunk_lanes>;
using WordOffsets = std::array<std::optional<int64_t>, chunk_lanes>;

// Offsets count from `origin`. All from `begin` to `end` may be read.
struct Area {
  Location origin;
  int64_t begin;
  int64_t end;
};

NodeId assemble(Builder& builder, const WordSources& sources);

// Words come in aligned pieces of this size, at most 16 bytes, that are whole in memory.
NodeId gather(Builder& builder, const Area& area, const WordOffsets& offsets, uint32_t piece_bytes);
// Gives the store that writes each word. Of two with one offset, the later stays.
std::array<NodeId, chunk_lanes> scatter(Builder& builder, const Area& area, const WordOffsets& offsets, NodeId vector);

// For lanes of one or two bytes.
Chunk gather_narrow(Builder& builder, const Area& area, const WordOffsets& offsets, TransferMode mode);
void scatter_narrow(Builder& builder, const Area& area, const WordOffsets& offsets, TransferMode mode, Chunk& values);

}  // namespace wg::sim::native
