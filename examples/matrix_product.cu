// A matrix product in seven steps. Each kernel is the one before with warpglass's advice on it followed:
//   nvcc -lineinfo matrix_product.cu -o matrix_product && warpglass ./matrix_product && warpglass show --all
// Only the way in which they use the GPU matters here, so the results are not read.
#include <mma.h>

#include <cstdio>

// `left` has rows of `depth` elements. `right` and `out` have rows of `width`.
constexpr int width = 256, depth = 256;

__global__ void untiled(const float* left, const float* right, float* out) {
  const int row = blockIdx.y * 8 + threadIdx.y, column = blockIdx.x * 32 + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < depth; ++k) sum += left[row * depth + k] * right[k * width + column];
  out[row * width + column] = sum;
}

// no-reuse: the block copies tiles into shared memory. few-results: each thread has a column of results.
template <int results>
__device__ void multiply_tiles(const float* left, const float* right, float* out) {
  constexpr int rows = 8 * results;
  __shared__ float from_left[rows][32], from_right[32][32];
  const int top = blockIdx.y * rows, column = blockIdx.x * 32 + threadIdx.x;
  float sums[results] = {};
  for (int start = 0; start < depth; start += 32) {
    for (int i = 0; i < rows; i += 8)
      from_left[i + threadIdx.y][threadIdx.x] = left[(top + i + threadIdx.y) * depth + start + threadIdx.x];
    for (int i = 0; i < 32; i += 8)
      from_right[i + threadIdx.y][threadIdx.x] = right[(start + i + threadIdx.y) * width + column];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; ++k) {
      for (int i = 0; i < results; ++i) sums[i] += from_left[threadIdx.y * results + i][k] * from_right[k][threadIdx.x];
    }
    __syncthreads();
  }
  for (int i = 0; i < results; ++i) out[(top + threadIdx.y * results + i) * width + column] = sums[i];
}
__global__ void tiled(const float* left, const float* right, float* out) { multiply_tiles<1>(left, right, out); }
__global__ void columns(const float* left, const float* right, float* out) { multiply_tiles<8>(left, right, out); }

// few-results again: each thread has 8 by 8 results, and a block of 256 threads has 128 by 128.
__global__ void __launch_bounds__(256) squares(const float* left, const float* right, float* out) {
  __shared__ alignas(16) float from_left[128][9], from_right[8][128];
  const int y = threadIdx.x / 16;
  const auto column = [](int j) { return j / 4 * 64 + threadIdx.x % 16 * 4 + j % 4; };
  left += blockIdx.y * 128 * depth, right += blockIdx.x * 128, out += blockIdx.y * 128 * width + blockIdx.x * 128;
  float sums[8][8] = {};
#pragma unroll 1
  for (int start = 0; start < depth; start += 8) {
    for (int part = 0; part < 4; ++part) {
      const int i = part * 256 + threadIdx.x;
      from_left[i / 8][i % 8] = left[i / 8 * depth + start + i % 8];
      from_right[i / 128][i % 128] = right[(start + i / 128) * width + i % 128];
    }
    __syncthreads();
#pragma unroll 2
    for (int k = 0; k < 8; ++k) {
      for (int i = 0; i < 64; ++i) sums[i / 8][i % 8] += from_left[i / 8 * 16 + y][k] * from_right[k][column(i % 8)];
    }
    __syncthreads();
  }
  for (int i = 0; i < 64; ++i) out[(i / 8 * 16 + y) * width + column(i % 8)] = sums[i / 8][i % 8];
}

// narrow-loads: every access has 16 bytes, with the left tile transposed. exposed-loads: the next tile loads early.
template <bool prefetches>
__device__ void multiply_widely(const float* left, const float* right, float* out) {
  __shared__ alignas(16) float from_left[8][132], from_right[8][128];
  const int x = threadIdx.x % 16 * 4, y = threadIdx.x / 16 * 4;
  const int left_row = threadIdx.x / 2, left_k = threadIdx.x % 2 * 4;
  const int right_k = threadIdx.x / 32, right_column = threadIdx.x % 32 * 4;
  left += (blockIdx.y * 128 + left_row) * depth + left_k, right += right_k * width + blockIdx.x * 128 + right_column;
  out += blockIdx.y * 128 * width + blockIdx.x * 128;
  alignas(16) float sums[8][8] = {};
  float4 next_left, next_right;
  const auto load = [&](int start) {
    next_left = *reinterpret_cast<const float4*>(left + start);
    next_right = *reinterpret_cast<const float4*>(right + start * width);
  };
  const auto store = [&] {
    for (int i = 0; i < 4; ++i) from_left[left_k + i][left_row] = (&next_left.x)[i];
    *reinterpret_cast<float4*>(&from_right[right_k][right_column]) = next_right;
    __syncthreads();
  };
  if (prefetches) load(0), store();
#pragma unroll 1
  for (int start = 0; start < depth; start += 8) {
    load(prefetches ? (start + 8) % depth : start);
    if (!prefetches) store();
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      for (int i = 0; i < 8; ++i) {
        for (int j = 0; j < 8; ++j)
          sums[i][j] += from_left[k][i / 4 * 64 + y + i % 4] * from_right[k][j / 4 * 64 + x + j % 4];
      }
    }
    __syncthreads();
    if (prefetches) store();
  }
  for (int i = 0; i < 8; ++i) {
    for (int j = 0; j < 8; j += 4)
      *reinterpret_cast<float4*>(&out[(i / 4 * 64 + y + i % 4) * width + j * 16 + x]) =
          *reinterpret_cast<float4*>(&sums[i][j]);
  }
}
__global__ void __launch_bounds__(256) wide(const float* left, const float* right, float* out) {
  multiply_widely<false>(left, right, out);
}
__global__ void __launch_bounds__(256) overlapped(const float* left, const float* right, float* out) {
  multiply_widely<true>(left, right, out);
}

// idle-tensor-cores: 16-bit inputs, and 64 by 64 results for each of a block's four warps.
__global__ void __launch_bounds__(128) on_tensor_cores(const half* left, const half* right, float* out) {
  using namespace nvcuda::wmma;
  const int top = blockIdx.y * 128 + threadIdx.x / 64 * 64, first = blockIdx.x * 128 + threadIdx.x / 32 % 2 * 64;
  fragment<matrix_a, 16, 16, 16, half, row_major> from_left[4];
  fragment<matrix_b, 16, 16, 16, half, col_major> from_right[4];
  fragment<accumulator, 16, 16, 16, float> sums[16];
  for (auto& sum : sums) fill_fragment(sum, 0);
#pragma unroll 1
  for (int start = 0; start < depth; start += 16) {
    // The inputs are kept as tiles of 16 by 16, so that each fragment is one piece of memory.
    for (int i = 0; i < 4; ++i) {
      load_matrix_sync(from_left[i], left + (top + 16 * i) * depth + start * 16, 16);
      load_matrix_sync(from_right[i], right + (first + 16 * i) * depth + start * 16, 16);
    }
#pragma unroll
    for (int i = 0; i < 16; ++i) mma_sync(sums[i], from_left[i / 4], from_right[i % 4], sums[i]);
  }
#pragma unroll
  for (int i = 0; i < 16; ++i)
    store_matrix_sync(out + (top + i / 4 * 16) * width + first + i % 4 * 16, sums[i], width, mem_row_major);
}

int main() {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  // One of the largest tiles for each SM.
  const int height = multiprocessors / 2 * 128;
  float *left = nullptr, *right = nullptr, *out = nullptr;
  for (float** array : {&left, &right, &out}) {
    cudaMalloc(array, height * width * sizeof(float));
    cudaMemset(*array, 0, height * width * sizeof(float));
  }
  const dim3 block(32, 8), large_tiles(width / 128, height / 128);
  untiled<<<dim3(width / 32, height / 8), block>>>(left, right, out);
  tiled<<<dim3(width / 32, height / 8), block>>>(left, right, out);
  columns<<<dim3(width / 32, height / 64), block>>>(left, right, out);
  squares<<<large_tiles, 256>>>(left, right, out);
  wide<<<large_tiles, 256>>>(left, right, out);
  overlapped<<<large_tiles, 256>>>(left, right, out);
  on_tensor_cores<<<large_tiles, 128>>>(reinterpret_cast<half*>(left), reinterpret_cast<half*>(right), out);

  const cudaError_t result = cudaDeviceSynchronize();
  std::puts(cudaGetErrorString(result));
  return result == cudaSuccess ? 0 : 1;
}
