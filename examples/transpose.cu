// Three ways to transpose a matrix. Profile it to see why each is faster than the one before:
//   nvcc -lineinfo transpose.cu -o transpose && warpglass ./transpose
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int n = 512;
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

bool is_transposed(const float* matrix) {
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) {
      if (matrix[y * n + x] != x * n + y) return false;
    }
  }
  return true;
}

int main() {
  std::vector<float> matrices(3 * n * n);
  std::iota(matrices.begin(), matrices.begin() + n * n, 0.0f);
  const size_t bytes = n * n * sizeof(float);
  float* from = nullptr;
  float* to = nullptr;
  cudaMalloc(&from, bytes);
  cudaMalloc(&to, 3 * bytes);
  cudaMemcpy(from, matrices.data(), bytes, cudaMemcpyHostToDevice);

  const dim3 grid(n / side, n / side);
  const dim3 block(side, rows);
  direct<<<grid, block>>>(from, to);
  staged<0><<<grid, block>>>(from, to + n * n);
  staged<1><<<grid, block>>>(from, to + 2 * n * n);

  cudaMemcpy(matrices.data(), to, 3 * bytes, cudaMemcpyDeviceToHost);
  for (int index = 0; index < 3; ++index) {
    if (is_transposed(&matrices[index * n * n])) continue;
    std::fprintf(stderr, "wrong result: %s\n", cudaGetErrorString(cudaGetLastError()));
    return 1;
  }
  cudaFree(from);
  cudaFree(to);
  std::puts("all three transposes are right");
}
