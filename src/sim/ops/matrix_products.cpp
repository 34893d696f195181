// mma and wmma.mma, whose operands are all in a warp's registers.
#include <algorithm>

#include "sim/ops/control.h"
#include "sim/ops/lanewise.h"
#include "sim/ops/matrices.h"

namespace wg::sim {
namespace {

constexpr uint32_t most_factor_tiles = 16;

struct WarpProduct {
  Product product;
  std::array<Multiplier, 2> multipliers{};  // Without AVX2 and with it.
  std::optional<FourProducts> four_products;
  uint32_t d_registers = 0, a_registers = 0, b_registers = 0;
  std::vector<Slot> slots;  // The registers of d, a, b and c.
};

template <bool with_avx2>
[[gnu::noinline]] void multiply_fragments(const Op* op, Warp& warp) {
  require_whole_warp(op, warp);
  const auto& described = op->detail<WarpProduct>();
  const Slot* factors = described.slots.data() + described.d_registers;
  const uint32_t count = described.a_registers + described.b_registers;
  std::array<const std::byte*, most_factor_tiles> tiles;
  for (uint32_t i = 0; i < count; ++i) tiles[i] = warp.row<std::byte>(factors[i]);
  const ProductOperands operands{tiles.data(), &tiles[described.a_registers], factors + count, described.slots.data()};
  if (described.four_products) return described.four_products->multiply(warp, operands);
  described.multipliers[with_avx2](described.product, warp, operands);
}

// `layout` is a shape whose fragments have as many registers as the instruction's.
void emit_warp_product(Decoder& d, WarpProduct described, MatrixShape layout) {
  const Product& product = described.product;
  using enum MatrixRole;
  const Fragment result(sum, layout, product.d), left(a, layout, product.a), right(b, layout, product.b),
      addend(sum, layout, product.c);
  d.require(left.registers + right.registers <= most_factor_tiles &&
                (left.bits == 64 || left.columns <= 2 * left.tile_columns),
            "its shape");
  described.multipliers = {multiplier_for(product, false), multiplier_for(product, true)};
  described.d_registers = result.registers;
  described.a_registers = left.registers;
  described.b_registers = right.registers;
  WarpProduct& kept = d.kernel.keep(std::move(described));
  sync_whole_warp(d);
  ir::Instruction instruction{.run = {handler_for<multiply_fragments<false>>, handler_for<multiply_fragments<true>>},
                              .immediate = as_immediate(kept),
                              .all_slots = &kept.slots};
  add_fragment(d, 1, left, instruction.sources);
  add_fragment(d, 2, right, instruction.sources);
  add_fragment(d, 3, addend, instruction.sources);
  instruction.results = d.outs(0, result.register_type(), result.registers);
  emit_product(d, std::move(instruction), result.type == addend.type);
}

void emit_one_product(Decoder& d, Product product) {
  accept_product(d, product);
  emit_warp_product(d, {product}, product.shape);
}

}  // namespace

void accept_product(Decoder& d, Product& product, uint32_t repeats) {
  using enum MatrixType;
  product.saturates = d.accept("satfinite");
  if (product.a == b1 && d.accept("popc")) product.xors = d.expect_one({"and", "xor"}) == 1;
  d.accept("rn");
  const auto is_sum = [&](MatrixType type) {
    return is_whole(product.a) ? type == s32 : product.a == f64 ? type == f64 : type == f16 || type == f32;
  };
  const auto is_factor = [&](MatrixType type) {
    return type != f32 && type != s32 && bits_of(type) == bits_of(product.a) && is_whole(type) == is_whole(product.a);
  };
  d.require(is_sum(product.d) && is_sum(product.c) && is_factor(product.a) && is_factor(product.b), "its types");
  const uint32_t fma = repeats * product.shape.m * product.shape.n * product.shape.k;
  d.cost().per_warp = Counter::tensor_fma;
  d.cost().per_warp_amount = fma;
  d.kernel.program.sites.back().site.tensor = {product.a, product.d, fma, d.is(Opcode::wgmma)};
}

void emit_product(Decoder& d, ir::Instruction product, bool has_like_addends) {
  const std::vector<Value> wanted = product.results;
  const std::span addends = std::span(product.sources).last(has_like_addends ? wanted.size() : 0);
  for (size_t i = 0; i < wanted.size(); ++i) {
    const bool is_own_addend = has_like_addends && addends[i] == wanted[i];
    if (std::ranges::count(product.sources, wanted[i]) > (is_own_addend ? 1 : 0))
      product.results[i] = d.kernel.new_value(d.kernel.values[wanted[i]].width);
  }
  const std::vector<Value> made = product.results;
  d.emit(std::move(product));
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (made[i] != wanted[i]) emit_copy(d, wanted[i], made[i]);
  }
}

void decode_mma(Decoder& d) {
  d.require(!d.accept_prefixed("sp"), "its sparse operand");
  d.require(!d.accept("block_scale"), "its scales for blocks");
  accept_whole_warp(d);
  d.accept("kind::f8f6f4");
  const MatrixShape shape = accept_matrix_shape(d);
  const bool a_row_major = accept_row_major(d), b_row_major = accept_row_major(d);
  Product product{shape, accept_matrix_type(d), accept_matrix_type(d), accept_matrix_type(d), accept_matrix_type(d)};
  if (shape.m == 8 && shape.k == 4 && product.a == MatrixType::f16) {
    accept_product(d, product, 4);
    return emit_warp_product(d, {.product = product, .four_products = FourProducts(product, a_row_major, b_row_major)},
                             {16, 16, 8});
  }
  d.require(a_row_major && !b_row_major, "its layout");
  emit_one_product(d, product);
}

// A wmma load has put each fragment in the one layout, whichever it had in memory.
void decode_wmma_mma(Decoder& d) {
  const MatrixShape shape = accept_matrix_shape(d);
  accept_row_major(d);
  accept_row_major(d);
  const MatrixType first = accept_matrix_type(d), second = accept_matrix_type(d);
  const bool of_halves = second == MatrixType::f16 || second == MatrixType::f32;
  emit_one_product(d, of_halves ? Product{shape, first, MatrixType::f16, MatrixType::f16, second}
                                : Product{shape, first, second, accept_matrix_type(d), accept_matrix_type(d)});
}

}  // namespace wg::sim
