#include "sim/ops/fragments.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace wg::sim {
namespace {

constexpr std::array<std::string_view, 13> matrix_type_names{"f16", "bf16", "tf32", "f32", "f64", "e4m3", "e5m2",
                                                             "s32", "s8",   "u8",   "s4",  "u4",  "b1"};

// 16 bytes, which every host has vectors of.
template <class Element>
struct Piece {
  using Vector [[gnu::vector_size(tile_row_bytes)]] = Element;
  static constexpr size_t length = tile_row_bytes / sizeof(Element);

  template <size_t first, size_t... i>
  static Vector zip(Vector a, Vector b, std::index_sequence<i...>) {
    return __builtin_shufflevector(a, b, (first + i / 2 + i % 2 * length)...);
  }

  Vector elements;
};

// Of a matrix of `rows` rows. Each perfect shuffle moves one bit of an element's index from its row to its column.
template <size_t rows, class Element, size_t count>
[[gnu::always_inline]] inline void transpose(std::array<Piece<Element>, count>& pieces) {
  using Part = Piece<Element>;
  constexpr std::make_index_sequence<Part::length> indices;
  if constexpr (rows > 1) {
    const std::array<Part, count> before = pieces;
#pragma GCC unroll 16
    for (size_t i = 0; i < count / 2; ++i) {
      pieces[2 * i].elements = Part::template zip<0>(before[i].elements, before[i + count / 2].elements, indices);
      pieces[2 * i + 1].elements =
          Part::template zip<Part::length / 2>(before[i].elements, before[i + count / 2].elements, indices);
    }
    transpose<rows / 2>(pieces);
  }
}

// `width` is the tile's, in elements.
template <class Element, uint32_t width>
class TileMover {
  static constexpr uint32_t count = tile_rows * width;
  static constexpr uint32_t registers = width == 8 && sizeof(Element) >= 4 ? 2 : 1;
  static constexpr uint32_t pieces = count / Piece<Element>::length;
  using Pieces = std::array<Piece<Element>, pieces>;

 public:
  template <bool is_transposed>
  static void load(const Warp& warp, const Slot* slots, const std::byte* corner, uint64_t pitch) {
    Pieces tile;
    for_each_part<is_transposed>(
        tile, pitch, [&](std::byte* held, uint64_t offset, auto bytes) { std::memcpy(held, corner + offset, bytes); });
    if constexpr (is_transposed) transpose<width>(tile);
    if constexpr (registers == 2) transpose<count / 2>(tile);
    for (uint32_t i = 0; i < registers; ++i) {
      std::byte* const row = warp.row<std::byte>(slots[i]);
#pragma GCC unroll 16
      for (uint32_t piece = 0; piece < pieces / registers; ++piece)
        std::memcpy(row + piece * tile_row_bytes, &tile[i * pieces / registers + piece], tile_row_bytes);
    }
  }

  static void store(const Warp& warp, const Slot* slots, std::byte* corner, uint64_t pitch, bool is_transposed) {
    Pieces tile;
    for (uint32_t i = 0; i < registers; ++i)
      std::memcpy(&tile[i * pieces / registers], warp.row<std::byte>(slots[i]), sizeof tile / registers);
    transpose<registers>(tile);
    const auto write = [&](const std::byte* held, uint64_t offset, auto bytes) {
      std::memcpy(corner + offset, held, bytes);
    };
    if (!is_transposed) return for_each_part<false>(tile, pitch, write);
    transpose<tile_rows>(tile);
    for_each_part<true>(tile, pitch, write);
  }

  static void move_all(const Fragment& fragment, AccessKind kind, const Warp& warp, const Slot* slots,
                       std::byte* matrix, uint64_t pitch, bool is_transposed) {
    const uint64_t down = is_transposed ? tile_rows * sizeof(Element) : tile_rows * pitch,
                   across = is_transposed ? width * pitch : width * sizeof(Element);
    for (uint32_t left = 0; left < fragment.columns; left += fragment.tile_columns, matrix += across) {
      for (uint32_t top = 0; top < fragment.rows / tile_rows; ++top, slots += registers) {
        std::byte* const corner = matrix + top * down;
        if (kind == AccessKind::store) {
          store(warp, slots, corner, pitch, is_transposed);
        } else {
          is_transposed ? load<true>(warp, slots, corner, pitch) : load<false>(warp, slots, corner, pitch);
        }
      }
    }
  }

 private:
  // Calls `use` with the place of each part of the tile, its offset in memory, and its size as a constant.
  template <bool is_transposed, class Use>
  [[gnu::always_inline]] static void for_each_part(auto& tile, uint64_t pitch, Use use) {
    constexpr uint32_t line = (is_transposed ? tile_rows : width) * sizeof(Element),
                       part = std::min(line, tile_row_bytes);
#pragma GCC unroll 16
    for (uint32_t at = 0; at < sizeof tile; at += part)
      use(reinterpret_cast<std::byte*>(tile.data()) + at, at / line * pitch + at % line,
          std::integral_constant<size_t, part>());
  }
};

}  // namespace

Tile transposed_halves(const Tile& tile) {
  auto rows = std::bit_cast<std::array<Piece<uint16_t>, tile_rows>>(tile);
  transpose<tile_rows>(rows);
  return std::bit_cast<Tile>(rows);
}

Fragment::Fragment(MatrixRole role, MatrixShape shape, MatrixType its_type)
    : type(its_type),
      bits(bits_of(its_type)),
      rows(role == MatrixRole::b ? shape.n : shape.m),
      columns(role == MatrixRole::sum ? shape.n : shape.k),
      tile_columns(role == MatrixRole::sum ? 8 : 4 * per_register()) {
  if (columns % tile_columns != 0 || tile_columns < 4 * per_register()) throw Unsupported{"its shape"};
}

void Fragment::move(AccessKind kind, const Warp& warp, const Slot* slots, std::byte* matrix, uint64_t pitch,
                    bool is_transposed) const {
  const auto move_all = bits <= 8    ? TileMover<uint8_t, 16>::move_all
                        : bits == 16 ? TileMover<uint16_t, 8>::move_all
                        : bits == 32
                            ? (tile_columns == 4 ? TileMover<uint32_t, 4>::move_all : TileMover<uint32_t, 8>::move_all)
                            : (tile_columns == 4 ? TileMover<uint64_t, 4>::move_all : TileMover<uint64_t, 8>::move_all);
  move_all(*this, kind, warp, slots, matrix, pitch, is_transposed);
}

MatrixType accept_matrix_type(Decoder& d) {
  const std::string_view name =
      d.take_first([](std::string_view modifier) { return std::ranges::count(matrix_type_names, modifier) > 0; });
  d.require(!name.empty(), "its type");
  return static_cast<MatrixType>(std::ranges::find(matrix_type_names, name) - matrix_type_names.begin());
}

MatrixShape accept_matrix_shape(Decoder& d) {
  constexpr MatrixShape shapes[] = {{8, 8, 4},    {8, 8, 16},  {8, 8, 32},   {8, 8, 128}, {16, 8, 4},
                                    {16, 8, 8},   {16, 8, 16}, {16, 8, 32},  {16, 8, 64}, {16, 8, 128},
                                    {16, 8, 256}, {16, 16, 8}, {16, 16, 16}, {32, 8, 16}, {8, 32, 16}};
  for (const MatrixShape shape : shapes) {
    if (d.accept(format("m{}n{}k{}", shape.m, shape.n, shape.k))) return shape;
  }
  throw Unsupported{"its shape"};
}

}  // namespace wg::sim
