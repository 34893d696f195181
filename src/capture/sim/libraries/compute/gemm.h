// Eigen's matrix product, which is compiled once for any x86-64 and once for AVX2 with FMA.
#pragma once

#include <cstdint>

namespace wg::capture::libraries {

enum class Isa { baseline, avx2 };

// c += a * b, all dense and column-major.
template <Isa isa, class Number>
void multiply_add(int64_t m, int64_t n, int64_t k, const Number* a, const Number* b, Number* c);

// The same, but each element's products are added to it one by one in the order of k, as the simulated tensor cores do.
template <Isa isa>
void multiply_add_in_order(int64_t m, int64_t n, int64_t k, const float* a, const float* b, float* c);

}  // namespace wg::capture::libraries
