// wgmma. Each of a warpgroup's four warps computes its 16 rows at once. On a GPU they act as one, which kernels rely
// on: each warp fills its part of a tile, and one thread gives the tile up for all. So they meet at the fence and the
// wait.
#include <charconv>

#include "sim/exec/dry_grid.h"
#include "sim/ops/asynchronous.h"
#include "sim/ops/bulk_pieces.h"
#include "sim/ops/control.h"
#include "sim/ops/matrices.h"

namespace wg::sim {
namespace {

// In tiles. Every type has 32 bytes along k.
constexpr uint32_t warp_down = 2, tiles_deep = 2, most_across = 32;

// A factor in shared memory, as its descriptor gives it.
class SharedMatrix {
 public:
  SharedMatrix(uint64_t descriptor, bool is_transposed)
      : start_(field(descriptor, 0)),
        leading_(field(descriptor, 16)),
        stride_(field(descriptor, 32)),
        base_(descriptor >> 49 & 7),
        width_(descriptor >> 62 == 0 ? tile_row_bytes : 256 >> (descriptor >> 62)),
        is_transposed_(is_transposed) {}

  bool is_transposed() const { return is_transposed_; }

  // Of the rows of tile number `tile` along m or n, and `depth` along k.
  std::array<uint32_t, tile_rows> addresses(uint32_t tile, uint32_t depth) const {
    const uint32_t tiles_in_width = width_ / tile_row_bytes;
    uint32_t corner = start_;
    if (tiles_in_width == 1) {
      corner += tile * stride_ + depth * leading_;
    } else if (is_transposed_) {
      corner += (tile & (tiles_in_width - 1)) * tile_row_bytes + (tile >> std::countr_zero(tiles_in_width)) * leading_ +
                depth * stride_;
    } else {
      corner += tile * stride_ + depth * tile_row_bytes;
    }
    std::array<uint32_t, tile_rows> rows;
    for (uint32_t row = 0; row < tile_rows; ++row) {
      const uint32_t address = corner + row * width_;
      rows[row] = address ^ ((address / 128 - base_) * tile_row_bytes & (width_ - 1));
    }
    return rows;
  }

 private:
  static uint32_t field(uint64_t descriptor, uint32_t first_bit) { return (descriptor >> first_bit & 0x3fff) << 4; }

  uint32_t start_;
  uint32_t leading_;
  uint32_t stride_;
  uint32_t base_;
  uint32_t width_;  // Of its swizzle, in bytes.
  bool is_transposed_;
};

struct WarpgroupProduct {
  Product product;  // Of one warp.
  std::array<Multiplier, 2> multipliers{};
  bool has_a_in_registers = false;
  bool transposes_a = false;
  bool transposes_b = false;
  uint32_t d_registers = 0;
  std::vector<Slot> slots;  // The registers of d; b's descriptor; whether d is added; a or its descriptor; d again.
};

// The observer is told only if it `is_own`, since all four warps read b.
void read_tile(const Op* op, Warp& warp, const SharedMatrix& matrix, uint32_t number, uint32_t depth, bool is_own,
               Tile& tile) {
  const std::array addresses = matrix.addresses(number, depth);
  uint32_t highest = 0;
  for (const uint32_t address : addresses) highest = std::max(highest, address);
  if ((is_own && warp.observer) || highest + tile_row_bytes > warp.shared_bytes) {
    Request request(ptx::Space::shared, AccessKind::load, tile_row_bytes, lowest_bits(tile_rows), op->counter);
    request.issuer = 0;
    request.addresses = {};
    std::ranges::copy(addresses, request.addresses.begin());
    locate(op, warp, request);
  }
  const std::byte* const shared = warp.shared;
  for (size_t row = 0; row < tile_rows; ++row) std::memcpy(&tile[row * 4], shared + addresses[row], tile_row_bytes);
  if (matrix.is_transposed()) tile = transposed_halves(tile);
}

// The counter after the Op's is for the traffic.
template <bool with_avx2>
[[gnu::noinline]] void multiply_in_warpgroup(const Op* op, Warp& warp) {
  require_whole_warp(op, warp);
  const auto& described = op->detail<WarpgroupProduct>();
  const Slot* sources = described.slots.data() + described.d_registers;
  const uint32_t across = described.product.shape.n / tile_rows, quarter = warp.index % gpu::warps_per_warpgroup;
  constexpr uint32_t a_tiles = warp_down * tiles_deep;
  alignas(32) std::array<Tile, a_tiles + most_across * tiles_deep> copies;
  std::array<const std::byte*, copies.size()> tiles;
  for (uint32_t i = 0; i < a_tiles + across * tiles_deep; ++i) tiles[i] = reinterpret_cast<std::byte*>(&copies[i]);

  if (described.has_a_in_registers) {
    for (uint32_t i = 0; i < a_tiles; ++i) tiles[i] = warp.row<std::byte>(sources[2 + i]);
  } else {
    const SharedMatrix a(*warp.row<uint64_t>(sources[2]), described.transposes_a);
    for (uint32_t i = 0; i < a_tiles; ++i)
      read_tile(op, warp, a, quarter * warp_down + i % warp_down, i / warp_down, true, copies[i]);
  }
  const SharedMatrix b(*warp.row<uint64_t>(sources[0]), described.transposes_b);
  for (uint32_t depth = 0; depth < tiles_deep; ++depth) {
    for (uint32_t i = 0; i < across; ++i)
      read_tile(op, warp, b, i, depth, i % gpu::warps_per_warpgroup == quarter, copies[a_tiles + depth * across + i]);
  }
  count_async_shared(warp, op->counter + 1,
                     (described.has_a_in_registers ? 0 : a_tiles * sizeof(Tile)) +
                         across * tiles_deep * sizeof(Tile) / gpu::warps_per_warpgroup);
  constexpr uint64_t work_of_tile = 100;
  if (DryGrid* dry = warp.block->grid.dry) dry->budget.spend(work_of_tile * across);

  const Slot* addends = warp.predicate(sources[1]) != 0 ? &*(described.slots.end() - described.d_registers) : nullptr;
  described.multipliers[with_avx2](described.product, warp,
                                   {tiles.data(), &tiles[a_tiles], addends, described.slots.data()});
}

// As in m64n128k16.
MatrixShape accept_warp_shape(Decoder& d, MatrixType factor) {
  constexpr std::string_view start = "m64n";
  const std::string_view name = d.take_first([](std::string_view modifier) { return modifier.starts_with("m64n"); });
  d.require(!name.empty(), "its shape");
  MatrixShape shape{warp_down * tile_rows, 0, tiles_deep * tile_row_bytes * 8 / bits_of(factor)};
  std::from_chars(name.data() + start.size(), name.data() + name.size(), shape.n);
  d.require(name == format("m64n{}k{}", shape.n, shape.k) && shape.n > 0 && shape.n % tile_rows == 0 &&
                shape.n <= most_across * tile_rows,
            "its shape");
  return shape;
}

void decode_mma_async(Decoder& d) {
  d.require(!d.accept("sp"), "its sparse operand");
  const MatrixType sum = accept_matrix_type(d), a = accept_matrix_type(d), b = accept_matrix_type(d);
  d.require(a != MatrixType::f64, "its types");
  WarpgroupProduct& described = d.kernel.keep(WarpgroupProduct{{accept_warp_shape(d, a), sum, a, b, sum}});
  Product& product = described.product;
  accept_product(d, product);
  described.multipliers = {multiplier_for(product, false), multiplier_for(product, true)};
  described.has_a_in_registers = d.operand(1).kind == ptx::Operand::Kind::list;
  if (!is_whole(a)) product.negates = (d.literal(4) == 1) != (d.literal(5) == 1);
  if (bits_of(a) == 16) {
    described.transposes_a = !described.has_a_in_registers && d.literal(6) != 0;
    described.transposes_b = d.literal(described.has_a_in_registers ? 6 : 7) != 0;
  }
  const Fragment sums(MatrixRole::sum, product.shape, sum);
  described.d_registers = sums.registers;

  sync_whole_warp(d);
  ir::Instruction instruction{
      .run = {handler_for<multiply_in_warpgroup<false>>, handler_for<multiply_in_warpgroup<true>>},
      .sources = {d.in(2, ptx::b64), d.in(3, ptx::pred)},
      .immediate = as_immediate(described),
      .counter = d.new_access({.engine = Engine::wgmma, .counted = false}),
      .all_slots = &described.slots};
  d.new_access({.outside_lsu = true, .uses_l1 = false});
  if (described.has_a_in_registers) {
    add_fragment(d, 1, {MatrixRole::a, product.shape, a}, instruction.sources);
  } else {
    instruction.sources.push_back(d.in(1, ptx::b64));
  }
  add_fragment(d, 0, sums, instruction.sources);
  instruction.results = d.outs(0, sums.register_type(), sums.registers);
  emit_product(d, std::move(instruction), true);
}

}  // namespace

void decode_wgmma(Decoder& d) {
  accept_whole_warp(d);
  if (d.accept("mma_async")) return decode_mma_async(d);
  d.cost().pipe = ptx::Pipe::none;
  if (d.accept("fence")) return sync_warpgroup(d);
  const bool waits = std::ranges::count(d.instruction.modifiers, "wait_group") > 0;
  d.require(decode_async_group(d, Engine::wgmma));
  if (waits) sync_warpgroup(d);
}

}  // namespace wg::sim
