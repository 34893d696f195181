// How the elements of a matrix are spread over a warp's registers, for mma, wmma and wgmma.
//
// Registers hold tiles of eight rows, down the matrix and then across it, and four lanes share each row of a tile. So a
// factor's register is a tile row by row. A sum's tile has eight columns, which alternate between two registers unless
// they are halves.
#pragma once

#include <span>

#include "sim/decode/decoder.h"
#include "sim/exec/warp.h"

namespace wg::sim {

struct MatrixShape {
  uint32_t m;
  uint32_t n;
  uint32_t k;
};

// The first factor is held as m rows of k, the second as n rows of k, and a sum as m rows of n.
enum class MatrixRole : uint8_t { a, b, sum };

constexpr uint32_t tile_rows = 8, tile_row_bytes = 16, most_matrix_bytes = 2048;

// Of a factor, unless it has doubles.
using Tile = PerLane<uint32_t>;

Tile transposed_halves(const Tile& tile);

constexpr uint32_t bits_of(MatrixType type) {
  constexpr std::array<uint8_t, 13> bits{16, 16, 32, 32, 64, 8, 8, 32, 8, 8, 4, 4, 1};
  return bits[static_cast<size_t>(type)];
}
constexpr bool is_whole(MatrixType type) { return type >= MatrixType::s32; }

struct Fragment {
  Fragment(MatrixRole role, MatrixShape shape, MatrixType its_type);

  ptx::Type register_type() const { return bits == 64 ? ptx::f64 : type == MatrixType::f32 ? ptx::f32 : ptx::b32; }
  uint32_t per_register() const { return bits == 64 ? 1 : 32 / bits; }

  // Between registers and the whole matrix, whose rows are `pitch` bytes apart, or its columns if it `is_transposed`.
  void move(AccessKind kind, const Warp& warp, const Slot* slots, std::byte* matrix, uint64_t pitch,
            bool is_transposed) const;

  MatrixType type;
  uint32_t bits;
  uint32_t rows;
  uint32_t columns;
  uint32_t tile_columns;
  uint32_t registers = rows * columns / warp_size / per_register();
};

MatrixType accept_matrix_type(Decoder& d);
MatrixShape accept_matrix_shape(Decoder& d);

}  // namespace wg::sim
