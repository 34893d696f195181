// Included once for each instruction set, after `this_isa` has been defined.
#include <Eigen/Core>
#include <complex>

namespace wg::capture::libraries {

template <Isa isa, class Number>
void multiply_add(int64_t m, int64_t n, int64_t k, const Number* a, const Number* b, Number* c) {
  using Dense = Eigen::Matrix<Number, Eigen::Dynamic, Eigen::Dynamic>;
  Eigen::Map<Dense>(c, m, n).noalias() += Eigen::Map<const Dense>(a, m, k) * Eigen::Map<const Dense>(b, k, n);
}

template <Isa isa>
void multiply_add_in_order(int64_t m, int64_t n, int64_t k, const float* a, const float* b, float* c) {
  constexpr int64_t height = 16;
  using Strip = Eigen::Matrix<float, height, 1>;
  const Eigen::Map<const Eigen::MatrixXf> left(a, m, k), right(b, k, n);
  Eigen::Map<Eigen::MatrixXf> sums(c, m, n);
  const int64_t whole_rows = m / height * height, whole_columns = whole_rows == 0 ? 0 : n / 4 * 4;
  Eigen::Matrix<float, height, Eigen::Dynamic> packed;
  for (int64_t top = 0; top < whole_rows; top += height) {
    packed = left.middleRows<height>(top);
    for (int64_t column = 0; column < whole_columns; column += 4) {
      auto block = sums.block<height, 4>(top, column);
      Strip first = block.col(0), second = block.col(1), third = block.col(2), fourth = block.col(3);
      for (int64_t i = 0; i < k; ++i) {
        const Strip factor = packed.col(i);
        first += factor * right(i, column);
        second += factor * right(i, column + 1);
        third += factor * right(i, column + 2);
        fourth += factor * right(i, column + 3);
      }
      block << first, second, third, fourth;
    }
  }
  for (int64_t column = 0; column < n; ++column) {
    const int64_t rows = column < whole_columns ? m - whole_rows : m;
    for (int64_t i = 0; i < k && rows > 0; ++i)
      sums.col(column).tail(rows) += left.col(i).tail(rows) * right(i, column);
  }
}

template void multiply_add_in_order<this_isa>(int64_t, int64_t, int64_t, const float*, const float*, float*);
template void multiply_add<this_isa>(int64_t, int64_t, int64_t, const float*, const float*, float*);
template void multiply_add<this_isa>(int64_t, int64_t, int64_t, const double*, const double*, double*);
template void multiply_add<this_isa>(int64_t, int64_t, int64_t, const std::complex<float>*, const std::complex<float>*,
                                     std::complex<float>*);
template void multiply_add<this_isa>(int64_t, int64_t, int64_t, const std::complex<double>*,
                                     const std::complex<double>*, std::complex<double>*);

}  // namespace wg::capture::libraries
