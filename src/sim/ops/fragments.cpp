#include "sim/ops/fragments.h"

#include <algorithm>
#include <cstring>

namespace wg::sim {
namespace {

constexpr std::array<std::string_view, 13> matrix_type_names{"f16", "bf16", "tf32", "f32", "f64", "e4m3", "e5m2",
                                                             "s32", "s8",   "u8",   "s4",  "u4",  "b1"};

// `width` is the tile's, in elements.
template <class Element, uint32_t width>
class TileMover {
 public:
  template <bool is_transposed>
  static void load(const Warp& warp, const Slot* slots, const std::byte* corner, uint64_t pitch) {
    Elements given, turned, split;
    constexpr uint32_t length = is_transposed ? tile_rows : width;
    for (uint32_t line = 0; line < count / length; ++line)
      std::memcpy(&given[line * length], corner + line * pitch, length * sizeof(Element));
    if (is_transposed) transpose<width, tile_rows>(given.data(), turned.data());
    const Elements& tile = is_transposed ? turned : given;
    if (registers == 2) transpose<count / 2, 2>(tile.data(), split.data());
    for (uint32_t i = 0; i < registers; ++i)
      std::memcpy(warp.row<std::byte>(slots[i]), &(registers == 2 ? split : tile)[i * count / 2],
                  sizeof tile / registers);
  }

  static void store(const Warp& warp, const Slot* slots, std::byte* corner, uint64_t pitch, bool is_transposed) {
    Elements tile;
    for (uint32_t i = 0; i < registers; ++i)
      std::memcpy(&tile[i * count / 2], warp.row<std::byte>(slots[i]), sizeof tile / registers);
    if (registers == 2) transpose<2, count / 2>(Elements(tile).data(), tile.data());
    if (is_transposed) transpose<tile_rows, width>(Elements(tile).data(), tile.data());
    const uint32_t length = is_transposed ? tile_rows : width;
    for (uint32_t line = 0; line < count / length; ++line)
      std::memcpy(corner + line * pitch, &tile[line * length], length * sizeof(Element));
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
  static constexpr uint32_t count = tile_rows * width;
  static constexpr uint32_t registers = width == 8 && sizeof(Element) >= 4 ? 2 : 1;
  using Elements = std::array<Element, count>;
};

}  // namespace

Tile transposed_halves(const Tile& tile) {
  const auto before = std::bit_cast<std::array<uint16_t, 64>>(tile);
  std::array<uint16_t, 64> after;
  transpose<8, 8>(before.data(), after.data());
  return std::bit_cast<Tile>(after);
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
