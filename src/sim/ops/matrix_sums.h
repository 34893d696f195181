// The arithmetic of tensor cores. Products are exact, and are added in single precision in the order of k. So a sum has
// the same bits however a kernel divides it among instructions.
#pragma once

#include "sim/ops/fragments.h"

namespace wg::sim {

// d = a * b + c, for one warp.
struct Product {
  MatrixShape shape;
  MatrixType d, a, b, c;
  bool saturates = false;
  bool xors = false;
  bool negates = false;
};

// In the order of a Fragment's registers.
struct ProductOperands {
  const std::byte* const* a;
  const std::byte* const* b;
  const Slot* c;  // Null for zeros.
  const Slot* d;
};

using Multiplier = void (*)(const Product& product, const Warp& warp, const ProductOperands& operands);
Multiplier multiplier_for(const Product& product, bool with_avx2);

// mma.m8n8k4 in half precision, where each group of eight lanes has a product of its own.
class FourProducts {
 public:
  FourProducts(const Product& product, bool a_row_major, bool b_row_major);
  void multiply(const Warp& warp, const ProductOperands& operands) const;

 private:
  // Of each lane's elements, among those of all four matrices.
  using Places = std::array<PerLane<uint8_t>, 8>;

  Product product_;
  Places a_{}, b_{}, c_{}, d_{};
};

}  // namespace wg::sim
