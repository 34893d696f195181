#include "sim/ops/matrix_sums.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "sim/ops/lanewise.h"
#include "sim/ops/matrix_elements.h"

namespace wg::sim {
namespace {

constexpr uint32_t tile_sums = 64, lanes_in_row = 4;
using SumRow [[gnu::vector_size(32)]] = float;

// Of one tile, row by row.
struct alignas(32) Sums {
  float at[tile_sums];
};

// Adds the products of a tile of a, as widen leaves it, and one of b, whose words were transposed before that.
template <uint32_t per_word>
[[gnu::always_inline]] inline void add_terms(SumRow* rows, const float* a, const float* b) {
#pragma GCC unroll 1
  for (uint32_t word = 0; word < lanes_in_row; ++word) {
    for (uint32_t i = 0; i < per_word; ++i) {
      const SumRow right = *reinterpret_cast<const SumRow*>(b + i * warp_size + word * tile_rows);
#pragma GCC unroll 8
      for (uint32_t row = 0; row < tile_rows; ++row) rows[row] += a[i * warp_size + row * lanes_in_row + word] * right;
    }
  }
}

// The tiles of a are `a_step` apart.
template <uint32_t per_word>
[[gnu::always_inline]] inline void add_tiles(Sums& sums, const float* a, uint32_t a_step, const float* b,
                                             uint32_t depth) {
  auto* const kept = reinterpret_cast<SumRow*>(sums.at);
  SumRow rows[] = {kept[0], kept[1], kept[2], kept[3], kept[4], kept[5], kept[6], kept[7]};
  for (uint32_t i = 0; i < depth; ++i) add_terms<per_word>(rows, a + i * a_step, b + i * per_word * warp_size);
#pragma GCC unroll 8
  for (uint32_t row = 0; row < tile_rows; ++row) kept[row] = rows[row];
}

// Integers are added in the end, since single precision holds only the products' sum.
[[gnu::always_inline]] inline void load_sums(MatrixType type, const Warp& warp, const Slot* c, uint32_t tile,
                                             Sums& sums) {
  if (c != nullptr && type == MatrixType::f32) {
    const float *even = warp.row<float>(c[2 * tile]), *odd = warp.row<float>(c[2 * tile + 1]);
    for (size_t lane = 0; lane < warp_size; ++lane) sums.at[2 * lane] = even[lane], sums.at[2 * lane + 1] = odd[lane];
  } else if (c != nullptr && type == MatrixType::f16) {
    const auto* halves = warp.row<std::byte>(c[tile]);
    for (size_t i = 0; i < tile_sums; ++i) {
      uint16_t half;
      std::memcpy(&half, halves + i * sizeof half, sizeof half);
      sums.at[i] = single_of_f16(uint32_t{half} << 16);
    }
  } else {
    for (float& sum : sums.at) sum = 0;
  }
}

[[gnu::noinline]] void store_integers(const Product& product, const Warp& warp, const ProductOperands& operands,
                                      uint32_t tile, const Sums& sums) {
  for (uint32_t i = 0; i < 2; ++i) {
    PerLane<int32_t> terms, totals{};
    for (size_t lane = 0; lane < warp_size; ++lane) terms[lane] = static_cast<int32_t>(sums.at[2 * lane + i]);
    // Of 1 and -1, the sum is the bits that agree less those that differ.
    for (int32_t& term : std::span(terms).first(product.xors ? warp_size : 0))
      term = (static_cast<int32_t>(product.shape.k) - term) / 2;
    if (operands.c != nullptr) totals = *warp.row<PerLane<int32_t>>(operands.c[2 * tile + i]);
    for (uint32_t lane = 0; lane < warp_size; ++lane) {
      const auto wrapped = static_cast<int32_t>(static_cast<uint32_t>(totals[lane]) + terms[lane]);
      const bool overflows = ((wrapped ^ totals[lane]) & (wrapped ^ terms[lane])) < 0;
      totals[lane] = product.saturates & overflows ? (terms[lane] >> 31) ^ INT32_MAX : wrapped;
    }
    *warp.row<PerLane<int32_t>>(operands.d[2 * tile + i]) = totals;
  }
}

[[gnu::noinline]] void keep_finite(MatrixType type, Sums& sums) {
  const float largest = type == MatrixType::f32 ? FLT_MAX : 65504;
  for (float& sum : sums.at) sum = std::isnan(sum) ? 0 : std::clamp(sum, -largest, largest);
}

[[gnu::always_inline]] inline uint32_t bits_of_sum(float sum) {
  return std::isnan(sum) ? INT32_MAX : std::bit_cast<uint32_t>(sum);
}

[[gnu::always_inline]] inline void store_sums(const Product& product, const Warp& warp, const ProductOperands& operands,
                                              uint32_t tile, Sums& sums) {
  if (product.d == MatrixType::s32) return store_integers(product, warp, operands, tile, sums);
  if (product.saturates) keep_finite(product.d, sums);
  if (product.d == MatrixType::f16) {
    uint32_t* pairs = warp.row<uint32_t>(operands.d[tile]);
    for (size_t lane = 0; lane < warp_size; ++lane)
      pairs[lane] = half_of_single(sums.at[2 * lane]) | half_of_single(sums.at[2 * lane + 1]) << 16;
    return;
  }
  uint32_t* __restrict__ even = warp.row<uint32_t>(operands.d[2 * tile]), * __restrict__ odd = warp.row<uint32_t>(
                                                                              operands.d[2 * tile + 1]);
  for (size_t lane = 0; lane < warp_size; ++lane)
    even[lane] = bits_of_sum(sums.at[2 * lane]), odd[lane] = bits_of_sum(sums.at[2 * lane + 1]);
}

template <uint32_t per_word>
[[gnu::always_inline]] inline void multiply(const Product& product, const Warp& warp, const ProductOperands& operands) {
  constexpr uint32_t tile_values = per_word * warp_size, most_down = 4, most_depth = 4;
  const uint32_t down = product.shape.m / tile_rows, across = product.shape.n / tile_rows,
                 depth = product.shape.k / (lanes_in_row * per_word);
  alignas(32) float a[std::min(most_down * most_depth * tile_values, 4096U)],
      b[std::min(most_depth * tile_values, 2048U)];
  const auto words_of = [](const std::byte* tile) { return reinterpret_cast<const uint32_t*>(tile); };
  for (uint32_t i = 0; i < down * depth; ++i)
    widen<per_word>(product.a, product.xors, words_of(operands.a[i]), a + i * tile_values);
  for (float& value : std::span(a, product.negates ? down * depth * tile_values : 0)) value = -value;

  for (uint32_t column = 0; column < across; ++column) {
    for (uint32_t i = 0; i < depth; ++i) {
      alignas(32) Tile turned;
      transpose<tile_rows, lanes_in_row>(words_of(operands.b[i * across + column]), turned.data());
      widen<per_word>(product.b, product.xors, turned.data(), b + i * tile_values);
    }
    for (uint32_t row = 0; row < down; ++row) {
      Sums sums;
      load_sums(product.c, warp, operands.c, column * down + row, sums);
      add_tiles<per_word>(sums, a + row * tile_values, down * tile_values, b, depth);
      store_sums(product, warp, operands, column * down + row, sums);
    }
  }
}

// A lane has two neighbours in a row of each tile.
[[gnu::always_inline]] inline void multiply_doubles(const Product& product, const Warp& warp,
                                                    const ProductOperands& operands) {
  const uint32_t down = product.shape.m / tile_rows, across = product.shape.n / tile_rows;
  for (uint32_t tile = 0; tile < down * across; ++tile) {
    std::array<double, tile_sums> sums;
    for (size_t i = 0; i < tile_sums; ++i) sums[i] = warp.row<double>(operands.c[size_t{2} * tile + i % 2])[i / 2];
    for (uint32_t i = 0; i < product.shape.k / lanes_in_row; ++i) {
      const auto* a = reinterpret_cast<const double*>(operands.a[i * down + tile % down]);
      PerLane<double> b;
      transpose<tile_rows, lanes_in_row>(reinterpret_cast<const double*>(operands.b[i * across + tile / down]),
                                         b.data());
      for (size_t k = 0; k < lanes_in_row; ++k) {
        for (size_t row = 0; row < tile_rows; ++row) {
#pragma GCC unroll 1
          for (size_t column = 0; column < 8; ++column)
            sums[row * 8 + column] = std::fma(a[row * lanes_in_row + k], b[k * 8 + column], sums[row * 8 + column]);
        }
      }
    }
    for (size_t i = 0; i < tile_sums; ++i) warp.row<double>(operands.d[size_t{2} * tile + i % 2])[i / 2] = sums[i];
  }
}

template <Multiplier work>
void multiply_plainly(const Product& product, const Warp& warp, const ProductOperands& operands) {
  work(product, warp, operands);
}

template <Multiplier work>
WG_FOR_AVX2 void multiply_in_vectors(const Product& product, const Warp& warp, const ProductOperands& operands) {
  work(product, warp, operands);
}

template <Multiplier work>
Multiplier compiled(bool with_avx2) {
  return with_avx2 ? multiply_in_vectors<work> : multiply_plainly<work>;
}

}  // namespace

Multiplier multiplier_for(const Product& product, bool with_avx2) {
  switch (bits_of(product.a)) {
    case 64: return compiled<multiply_doubles>(with_avx2);
    case 32: return compiled<multiply<1>>(with_avx2);
    case 16: return compiled<multiply<2>>(with_avx2);
    case 8: return compiled<multiply<4>>(with_avx2);
    case 4: return compiled<multiply<8>>(with_avx2);
    default: return compiled<multiply<32>>(with_avx2);
  }
}

FourProducts::FourProducts(const Product& product, bool a_row_major, bool b_row_major) : product_(product) {
  for (uint32_t lane = 0; lane < warp_size; ++lane) {
    const uint32_t matrix = lane / 4 % 4, top = lane / 16 * 4, own = lane % 4;
    for (uint32_t i = 0; i < 8; ++i) {
      const auto sum_place = [&](MatrixType type) {
        const bool is_single = type == MatrixType::f32;
        return matrix * tile_sums + (top + (is_single ? (lane & 1) + (i & 2) : own)) * 8 +
               (is_single ? (i & 5) + (lane & 2) : i);
      };
      c_[i][lane] = sum_place(product.c);
      d_[i][lane] = sum_place(product.d);
      if (i >= lanes_in_row) continue;
      a_[i][lane] =
          matrix * warp_size + (a_row_major ? (top + own) * lanes_in_row + i : (top + i) * lanes_in_row + own);
      b_[i][lane] = matrix * warp_size + (b_row_major ? own * tile_rows + top + i : i * tile_rows + top + own);
    }
  }
}

void FourProducts::multiply(const Warp& warp, const ProductOperands& operands) const {
  const auto spread = [](const void* held, bool has_halves, const PerLane<uint8_t>* places, float* to) {
    std::array<float, 2 * warp_size> values;
    if (has_halves) widen<2>(MatrixType::f16, false, static_cast<const uint32_t*>(held), values.data());
    if (!has_halves) std::memcpy(values.data(), held, sizeof(Tile));
    for (uint32_t i = 0; i < (has_halves ? 2 : 1); ++i) {
      for (uint32_t lane = 0; lane < warp_size; ++lane) to[places[i][lane]] = values[i * warp_size + lane];
    }
  };
  alignas(32) float a[4 * warp_size], b[4 * warp_size], all[4 * tile_sums];
  for (size_t i = 0; i < 2; ++i) spread(operands.a[i], true, &a_[2 * i], a), spread(operands.b[i], true, &b_[2 * i], b);
  const size_t per_word = product_.c == MatrixType::f16 ? 2 : 1;
  for (size_t i = 0; i < c_.size(); i += per_word)
    spread(warp.row<std::byte>(operands.c[i / per_word]), per_word == 2, &c_[i], all);
  for (size_t matrix = 0; matrix < 4; ++matrix)
    add_terms<1>(reinterpret_cast<SumRow*>(all + matrix * tile_sums), a + matrix * warp_size, b + matrix * warp_size);
  const bool has_halves = product_.d == MatrixType::f16;
  for (size_t i = 0; i < (has_halves ? 4 : 8); ++i) {
    uint32_t* words = warp.row<uint32_t>(operands.d[i]);
    for (uint32_t lane = 0; lane < warp_size; ++lane) {
      words[lane] = has_halves ? half_of_single(all[d_[2 * i][lane]]) | half_of_single(all[d_[2 * i + 1][lane]]) << 16
                               : bits_of_sum(all[d_[i][lane]]);
    }
  }
}

}  // namespace wg::sim
