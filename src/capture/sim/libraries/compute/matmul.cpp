#include "capture/sim/libraries/compute/matmul.h"

#include <numbers>

#include "capture/sim/libraries/compute/gemm.h"
#include "capture/sim/libraries/compute/tiles.h"

namespace wg::capture::libraries {
namespace {

// The part of k that is multiplied at a time, so that the converted operands stay in the CPU's cache.
constexpr int64_t panel_depth = 256;

// cuBLASLt's GELU is the approximation with tanh.
constexpr float gelu_scale = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
constexpr float gelu_cubic = 0.044715F;

template <class Number>
Tile<Number> product_in(const Matmul& matmul, const Area& area) {
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  auto add_product = has_avx2 ? multiply_add<Isa::avx2, Number> : multiply_add<Isa::baseline, Number>;
  // Programs hold their own tensor core kernels to cuBLAS's very bits, since on a GPU the two add in the same order.
  if constexpr (std::is_same_v<Number, float>) {
    if (matmul.a.type == CUDA_R_16F || matmul.a.type == CUDA_R_16BF)
      add_product = has_avx2 ? multiply_add_in_order<Isa::avx2> : multiply_add_in_order<Isa::baseline>;
  }
  Tile<Number> sum = Tile<Number>::Zero(area.rows, area.columns);
  const int64_t k = matmul.a.is_empty() || matmul.b.is_empty() ? 0 : matmul.a.columns;
  for (int64_t start = 0; start < k; start += panel_depth) {
    const int64_t depth = std::min(panel_depth, k - start);
    const Tile<Number> a = load<Number>(matmul.a, {area.row, start, area.rows, depth, area.batch});
    const Tile<Number> b = load<Number>(matmul.b, {start, area.column, depth, area.columns, area.batch});
    add_product(area.rows, area.columns, depth, a.data(), b.data(), sum.data());
  }
  return sum;
}

// Tiles start at a multiple of 8 rows, so no two share a byte.
std::byte& signs_of(const Matrix& mask, const Area& area, int64_t row, int64_t column) {
  return *mask.element((area.row + row) / 8, area.column + column, area.batch);
}

template <class Number>
void apply_relu(const Matmul& matmul, const Area& area, Tile<Number>& values) {
  for (int64_t column = 0; column < area.columns && !matmul.aux.is_empty(); ++column) {
    for (int64_t row = 0; row < area.rows; ++row) {
      std::byte& signs = signs_of(matmul.aux, area, row, column);
      const std::byte bit = std::byte{1} << (row % 8);
      if (matmul.activation == Activation::relu) {
        signs = (row % 8 == 0 ? std::byte{} : signs) | (values(row, column) > 0 ? bit : std::byte{});
      } else if ((signs & bit) == std::byte{}) {
        values(row, column) = 0;
      }
    }
  }
  if (matmul.activation == Activation::relu) values = values.max(0);
}

template <class Number>
void apply_gelu(const Matmul& matmul, const Area& area, Tile<Number>& values) {
  const bool is_forward = matmul.activation == Activation::gelu;
  if (is_forward && !matmul.aux.is_empty()) store(matmul.aux, area, values.data());
  const Tile<Number> x = is_forward ? values : load<Number>(matmul.aux, area);
  const Tile<Number> tanh = (gelu_scale * (x + gelu_cubic * x.cube())).tanh();
  if (is_forward) {
    values *= (1 + tanh) / 2;
  } else {
    values *= (1 + tanh + x * (1 - tanh.square()) * gelu_scale * (1 + 3 * gelu_cubic * x.square())) / 2;
  }
}

template <class Number>
void compute_area(const Matmul& matmul, const Area& area) {
  const auto for_each_row = [&](const Matrix& vector) -> Eigen::Array<Number, Eigen::Dynamic, 1> {
    return load<Number>(vector, {area.row, 0, area.rows, 1, area.batch});
  };
  Tile<Number> values = product_in<Number>(matmul, area);
  values.colwise() *= for_each_row(matmul.alpha);
  if (!matmul.c.is_empty()) values += load<Number>(matmul.c, area).colwise() * for_each_row(matmul.beta);
  if constexpr (std::is_floating_point_v<Number>) {
    if (!matmul.bias.is_empty()) values.colwise() += for_each_row(matmul.bias);
    switch (matmul.activation) {
      case Activation::none: break;
      case Activation::relu:
      case Activation::relu_gradient: apply_relu(matmul, area, values); break;
      case Activation::gelu:
      case Activation::gelu_gradient: apply_gelu(matmul, area, values); break;
    }
  }
  store(matmul.d, area, values.data());
}

auto computation_for(cudaDataType result) {
  switch (result) {
    case CUDA_C_32F: return compute_area<std::complex<float>>;
    case CUDA_C_64F: return compute_area<std::complex<double>>;
    // Sums of products of 8-bit integers are exact in double.
    case CUDA_R_8I:
    case CUDA_R_32I:
    case CUDA_R_64F: return compute_area<double>;
    default: return compute_area<float>;
  }
}

}  // namespace

void compute(const Matmul& matmul) {
  const Matrix& d = matmul.d;
  const double operations = static_cast<double>(d.rows) * d.columns * d.batches * (matmul.a.columns + 1.0);
  for_each_area(d, operations, [&](const Area& area) { computation_for(d.type)(matmul, area); });
}

}  // namespace wg::capture::libraries
