// For each piece of advice on kernels, a kernel that earns it and the same kernel fixed:
//   nvcc -lineinfo kernel_advice.cu -o kernel_advice && warpglass ./kernel_advice && warpglass show --all
// matrix_product.cu has the steps that follow once these faults are gone.
// Only the way in which they use the GPU matters here, so the results are not read.
#include <cstdio>

constexpr int count = 1 << 20;
constexpr int threads = 256;

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Arithmetic in which each step needs the one before.
__device__ float iterate(float value, int steps) {
  for (int step = 0; step < steps; ++step) value = value * value + 0.25f;
  return value;
}

// Loads of which each needs the one before. Every link is 0.
__device__ int follow(const int* links, int start, int stride, int steps) {
  for (int step = 0; step < steps; ++step) start += stride + links[start % count];
  return start;
}

// One field of records that have eight, against an array of that field alone.
__global__ void uncoalesced_global_bad(const float* in, float* out) { out[thread_index()] = in[8 * thread_index()]; }
__global__ void uncoalesced_global_fixed(const float* in, float* out) { out[thread_index()] = in[thread_index()]; }

// Rows that start one element into a sector, against rows that start with one.
template <int offset>
__device__ void stamp_rows(float* out) {
  for (int row = 0; row < 32; ++row) out[offset + (thread_index() + row * 1024) % (1 << 16)] = row;
}
__global__ void misaligned_global_bad(float* out) { stamp_rows<1>(out); }
__global__ void misaligned_global_fixed(float* out) { stamp_rows<0>(out); }

// Each thread sums a row. Rows of 32 words all start in one bank.
template <int width>
__device__ void sum_rows(float* out) {
  __shared__ volatile float tile[32][width];
  for (int row = threadIdx.x / 32; row < 32; row += threads / 32) tile[row][threadIdx.x % 32] = row;
  __syncthreads();
  float sum = 0;
  for (int column = 0; column < 32; ++column) sum += tile[threadIdx.x % 32][column];
  out[thread_index()] = sum;
}
__global__ void bank_conflicts_bad(float* out) { sum_rows<32>(out); }
__global__ void bank_conflicts_fixed(float* out) { sum_rows<33>(out); }

// Each thread reads along a row of 8 float4. The array is as large as a static one may be, so it cannot be padded.
template <bool swizzles>
__device__ void sum_wide_rows(float* out, int steps) {
  __shared__ float4 pieces[3072];
  const auto at = [](unsigned i) { return swizzles ? i ^ (i / 8 % 8) : i; };
  pieces[at(threadIdx.x)] = {1, 2, 3, 4};
  __syncthreads();
  float sum = 0;
  for (int step = 0; step < steps; ++step) {
    const float4 piece = pieces[at(threadIdx.x % 32 * 8 + step % 8)];
    sum += piece.x * piece.y + piece.z * piece.w;
  }
  out[thread_index()] = sum;
}
__global__ void wide_conflicts_bad(float* out, int steps) { sum_wide_rows<false>(out, steps); }
__global__ void wide_conflicts_fixed(float* out, int steps) { sum_wide_rows<true>(out, steps); }

// An array that is indexed by data cannot live in registers.
__global__ void local_memory_bad(const int* keys, float* out) {
  float sums[4] = {};
  const unsigned key = keys[thread_index()];
  for (int step = 0; step < 32; ++step) sums[(key + step * step) % 4] += 1;
  out[thread_index()] = sums[0] * sums[1] + sums[2] * sums[3];
}
__global__ void local_memory_fixed(const int* keys, float* out) {
  float sums[4] = {};
  const unsigned key = keys[thread_index()];
  for (int step = 0; step < 32; ++step) {
#pragma unroll
    for (int bin = 0; bin < 4; ++bin) sums[bin] += (key + step * step) % 4 == bin ? 1 : 0;
  }
  out[thread_index()] = sums[0] * sums[1] + sums[2] * sums[3];
}

// One atomic for each thread, or for each of a block's first 32, against one for each block.
__global__ void contended_atomics_bad(const float* in, float* total) { atomicAdd(total, in[thread_index()]); }
__global__ void contended_atomics_of_one_warp(float* total) {
  if (threadIdx.x < 32) atomicAdd(total, 1);
}
__global__ void contended_atomics_fixed(const float* in, float* total) {
  __shared__ float of_warp[threads / 32];
  float sum = in[thread_index()];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < threads / 32; ++warp) sum += of_warp[warp];
  atomicAdd(total, sum);
}

// An eighth of the threads have long work: some in every warp, or all of some warps.
__global__ void divergence_bad(float* out, int steps) {
  if (threadIdx.x % 8 == 0) out[thread_index()] = iterate(out[thread_index()], steps);
}
__global__ void divergence_fixed(float* out, int steps) {
  if (threadIdx.x < threads / 8) out[thread_index()] = iterate(out[thread_index()], steps);
}

// 0.3 is a double, and so the whole expression is computed in double.
__global__ void double_precision_bad(float* out) {
  float value = out[thread_index()];
  for (int step = 0; step < 16; ++step) value = value * 0.3 + 0.1;
  out[thread_index()] = value;
}
__global__ void double_precision_fixed(float* out) {
  float value = out[thread_index()];
  for (int step = 0; step < 16; ++step) value = value * 0.3f + 0.1f;
  out[thread_index()] = value;
}

// The pointers may alias, so the compiler stores the sum in every round.
__global__ void repeated_store_bad(const float* in, float* out) {
  for (int step = 0; step < 16; ++step) out[thread_index()] += in[step * 1024 + threadIdx.x];
}
__global__ void repeated_store_fixed(const float* in, float* out) {
  float sum = out[thread_index()];
  for (int step = 0; step < 16; ++step) sum += in[step * 1024 + threadIdx.x];
  out[thread_index()] = sum;
}

// Two passes over an array that is larger than L2, against one.
__global__ void unfused_kernels_before(const float4* in, float4* scaled) {
  const float4 value = in[thread_index()];
  scaled[thread_index()] = {2 * value.x, 2 * value.y, 2 * value.z, 2 * value.w};
}
__global__ void unfused_kernels_bad(const float4* scaled, float* out) {
  const float4 value = scaled[thread_index()];
  out[thread_index()] = value.x + value.y + value.z + value.w;
}
__global__ void unfused_kernels_fixed(const float4* in, float* out) {
  const float4 value = in[thread_index()];
  out[thread_index()] = 2 * value.x + 2 * value.y + 2 * value.z + 2 * value.w;
}

// A byte for each thread, against 16.
__global__ void narrow_loads_bad(const char* in, char* out) { out[thread_index()] = in[thread_index()]; }
__global__ void narrow_loads_fixed(const int4* in, int4* out) { out[thread_index()] = in[thread_index()]; }

// The input is in pinned host memory, or in a copy of that on the GPU.
__global__ void contended_stores_bad(int* has_factor, int number) {
  if (number % (thread_index() % 32 + 2) == 0) *has_factor = number;
}
__global__ void contended_stores_fixed(int* has_factor, int number) {
  if (number % (thread_index() % 32 + 2) == 0 && *has_factor != number) *has_factor = number;
}

__global__ void host_memory_bad(const float* in, float* out) { out[thread_index()] = in[thread_index()]; }
__global__ void host_memory_fixed(const float* in, float* out) { out[thread_index()] = in[thread_index()]; }

// These differ only in how they are launched.
__global__ void block_size_bad(float* out, int steps) { out[thread_index()] = iterate(0, steps); }
__global__ void block_size_fixed(float* out, int steps) { out[thread_index()] = iterate(0, steps); }

__global__ void low_occupancy_bad(int* links) {
  links[count + thread_index()] = follow(links, thread_index(), 1 << 16, 16);
}
__global__ void low_occupancy_fixed(int* links) {
  links[count + thread_index()] = follow(links, thread_index(), 1 << 16, 16);
}

__device__ void iterate_all(float* out, int items, int steps) {
  for (int item = thread_index(); item < items; item += gridDim.x * blockDim.x) out[item] = iterate(0, steps);
}
__global__ void too_few_blocks_bad(float* out, int items, int steps) { iterate_all(out, items, steps); }
__global__ void too_few_blocks_fixed(float* out, int items, int steps) { iterate_all(out, items, steps); }
__global__ void ragged_wave_bad(float* out, int items, int steps) { iterate_all(out, items, steps); }
__global__ void ragged_wave_fixed(float* out, int items, int steps) { iterate_all(out, items, steps); }

// A thread waits for each of its loads in turn, or for four at once.
__global__ void main_stall_bad(const int* links, int* out) {
  const int start = thread_index() / 32 * 8;
  out[thread_index()] = follow(links, start, 8 << 12, 32);
}
__global__ void main_stall_fixed(const int* links, int* out) {
  int ends[4] = {};
  for (int step = 0; step < 8; ++step) {
#pragma unroll
    for (int chain = 0; chain < 4; ++chain) {
      ends[chain] += (8 << 12) + links[(thread_index() / 32 * 8 + (chain << 18) + ends[chain]) % count];
    }
  }
  out[thread_index()] = ends[0] + ends[1] + ends[2] + ends[3];
}

template <class Element>
Element* zeros(size_t elements) {
  Element* array = nullptr;
  cudaMalloc(&array, elements * sizeof(Element));
  cudaMemset(array, 0, elements * sizeof(Element));
  return array;
}

int main() {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  float* in = zeros<float>(4 * count);
  float* out = zeros<float>(count);
  int* links = zeros<int>(2 * count);
  float4* between = zeros<float4>(count);
  const int blocks = count / 4 / threads;

  uncoalesced_global_bad<<<blocks, threads>>>(in, out);
  uncoalesced_global_fixed<<<blocks, threads>>>(in, out);
  misaligned_global_bad<<<blocks, threads>>>(out);
  misaligned_global_fixed<<<blocks, threads>>>(out);
  bank_conflicts_bad<<<blocks, threads>>>(out);
  bank_conflicts_fixed<<<blocks, threads>>>(out);
  local_memory_bad<<<blocks, threads>>>(links, out);
  local_memory_fixed<<<blocks, threads>>>(links, out);
  contended_atomics_bad<<<blocks, threads>>>(in, out);
  contended_atomics_of_one_warp<<<blocks, threads>>>(out);
  contended_atomics_fixed<<<blocks, threads>>>(in, out);
  contended_stores_bad<<<8 * blocks, threads>>>(reinterpret_cast<int*>(out), 91);
  contended_stores_fixed<<<8 * blocks, threads>>>(reinterpret_cast<int*>(out), 77);
  divergence_bad<<<blocks, threads>>>(out, 512);
  divergence_fixed<<<blocks, threads>>>(out, 512);
  double_precision_bad<<<blocks, threads>>>(out);
  double_precision_fixed<<<blocks, threads>>>(out);
  block_size_bad<<<blocks * threads / 32, 8>>>(out, 256);
  block_size_fixed<<<blocks / 4, threads>>>(out, 256);
  low_occupancy_bad<<<blocks, 64, 48 << 10>>>(links);
  low_occupancy_fixed<<<blocks, 64>>>(links);
  too_few_blocks_bad<<<2, threads>>>(out, blocks * threads, 64);
  too_few_blocks_fixed<<<blocks, threads>>>(out, blocks * threads, 64);
  const int items = multiprocessors * (multiprocessors + 1) * 64;
  ragged_wave_bad<<<multiprocessors + 1, 1024>>>(out, items, 1024);
  ragged_wave_fixed<<<multiprocessors, 1024>>>(out, items, 1024);
  main_stall_bad<<<blocks / 2, threads>>>(links, links + count);
  main_stall_fixed<<<blocks / 2, threads>>>(links, links + count);
  wide_conflicts_bad<<<blocks / 2, threads>>>(out, 32);
  wide_conflicts_fixed<<<blocks / 2, threads>>>(out, 32);
  repeated_store_bad<<<blocks, threads>>>(in, out);
  repeated_store_fixed<<<blocks, threads>>>(in, out);
  unfused_kernels_before<<<count / threads, threads>>>(reinterpret_cast<float4*>(in), between);
  unfused_kernels_bad<<<count / threads, threads>>>(between, out);
  unfused_kernels_fixed<<<count / threads, threads>>>(reinterpret_cast<float4*>(in), out);
  narrow_loads_bad<<<8 * count / threads, threads>>>(reinterpret_cast<char*>(in), reinterpret_cast<char*>(between));
  narrow_loads_fixed<<<count / 2 / threads, threads>>>(reinterpret_cast<int4*>(in), reinterpret_cast<int4*>(between));

  float* pinned = nullptr;
  cudaMallocHost(&pinned, blocks * threads * sizeof(float));
  cudaMemset(pinned, 0, blocks * threads * sizeof(float));
  host_memory_bad<<<blocks, threads>>>(pinned, out);
  cudaMemcpyAsync(in, pinned, blocks * threads * sizeof(float), cudaMemcpyHostToDevice);
  host_memory_fixed<<<blocks, threads>>>(in, out);

  const cudaError_t result = cudaDeviceSynchronize();
  std::puts(cudaGetErrorString(result));
  return result == cudaSuccess ? 0 : 1;
}
