// The part of a tensor that a copy by the tensor memory accelerator (TMA) moves, and how it lies in shared memory.
#pragma once

#include "sim/ops/bulk_pieces.h"
#include "sim/tensor_map.h"

namespace wg::sim {

enum class BoxMode : uint8_t { tile, four_rows, im2col };

// As one thread's instruction gives it.
struct TensorBox {
  uint64_t map;  // A generic address.
  BoxMode mode;
  uint32_t dimensions;
  uint32_t shared;
  std::array<int32_t, TensorMap::most_dimensions> start{};
  std::array<uint16_t, TensorMap::most_dimensions - 2> offsets{};  // For im2col.
};

// Gives the bytes of the box, with those outside the tensor. The map's type completes the route.
uint32_t copy_box(const Op* op, Warp& warp, uint32_t issuer, const TensorBox& box, const BulkRoute& route);

// Throws a Fault unless it was made in simulation.
void require_our_map(const Op* op, const Warp& warp, uint32_t lane, const TensorMap& map);

}  // namespace wg::sim
