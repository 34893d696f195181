// Three ways to transpose a matrix. Profile it to see why each is faster than the one before:
//   nvcc -lineinfo transpose.cu -o transpose && warpglass ./transpose
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int n = 1024;
constexpr int side = 32;  // Of a tile.
constexpr int rows = 8;   // Of threads in a block.

// Reads rows and writes columns, so a warp's stores land far apart.
__global__ void direct(const float* from, float* to) {
  const int x = blockIdx.x * side + threadIdx.x;
  for (int row = threadIdx.y; row < side; row += rows) {
    const int y = blockIdx.y * side + row;
    to[x * n + y] = from[y * n + x];
  }
}

// Turns each tile in shared memory. With no padding, a column of the tile lies in a single bank.
template <int padding>
__global__ void staged(const float* from, float* to) {
  __shared__ float tile[side][side + padding];
  const int left = blockIdx.x * side;
  const int top = blockIdx.y * side;
  for (int row = threadIdx.y; row < side; row += rows) {
    tile[row][threadIdx.x] = from[(top + row) * n + left + threadIdx.x];
  }
  __syncthreads();
  for (int row = threadIdx.y; row < side; row += rows) {
    to[(left + row) * n + top + threadIdx.x] = tile[threadIdx.x][row];
  }
}

bool is_transposed(const std::vector<float>& matrix) {
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) {
      if (matrix[y * n + x] != x * n + y) return false;
    }
  }
  return true;
}

int main() {
  std::vector<float> matrix(n * n);
  std::iota(matrix.begin(), matrix.end(), 0.0f);
  const size_t bytes = matrix.size() * sizeof(float);
  float* from = nullptr;
  float* to = nullptr;
  cudaMalloc(&from, bytes);
  cudaMalloc(&to, bytes);
  cudaMemcpy(from, matrix.data(), bytes, cudaMemcpyHostToDevice);

  for (const auto transpose : {direct, staged<0>, staged<1>}) {
    cudaMemset(to, 0, bytes);
    transpose<<<dim3(n / side, n / side), dim3(side, rows)>>>(from, to);
    cudaMemcpy(matrix.data(), to, bytes, cudaMemcpyDeviceToHost);
    if (!is_transposed(matrix)) {
      std::fprintf(stderr, "wrong result: %s\n", cudaGetErrorString(cudaGetLastError()));
      return 1;
    }
  }
  cudaFree(from);
  cudaFree(to);
  std::puts("all three transposes are right");
}
