// What nvcc makes of everyday C++. Each kernel fills out[threadIdx.x], and language_test.cpp has the answers.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace groups = cooperative_groups;

extern "C" __global__ void mathematics(double* out) {
  const double x = threadIdx.x * 0.37 + 0.1;
  const float y = x;
  out[threadIdx.x] = sin(x * 1e6) + exp(x / 8) + pow(x, 1.3) + log(x) + erf(x) + cbrt(x) + fmod(x, 0.3) + cosf(y) +
                     expf(-y) + logf(y) + sqrtf(y) + 1 / y + tanhf(y) + powf(y, 0.7f) + atan2f(y, 2);
}

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area(int size) const { return size * size; }
};

struct Triangle : Shape {
  __device__ int area(int size) const override { return Shape::area(size) / 2; }
};

extern "C" __global__ void objects(double* out) {
  const Shape* shape = threadIdx.x % 3 == 0 ? new Triangle : new Shape;
  out[threadIdx.x] = shape->area(threadIdx.x);
  delete shape;
}

struct Digits {
  char count;
  short values[7];
};

__device__ __noinline__ Digits digits_of(unsigned number) {
  if (number == 0) return {};
  Digits digits = digits_of(number / 3);
  digits.values[digits.count++] = number % 3;
  return digits;
}

extern "C" __global__ void structures(double* out) {
  const Digits digits = digits_of(threadIdx.x);
  for (int i = 0; i < digits.count; ++i) out[threadIdx.x] = out[threadIdx.x] * 3 + digits.values[i];
}

extern "C" __global__ void tiles(double* out) {
  const auto tile = groups::tiled_partition<8>(groups::this_thread_block());
  int value = groups::reduce(tile, int(threadIdx.x), groups::plus<int>());
  if (threadIdx.x % 2 == 1) value += groups::coalesced_threads().shfl(threadIdx.x, 1);
  out[threadIdx.x] = value;
}

extern "C" __global__ void halves(double* out) {
  const half2 pair = __floats2half2_rn(threadIdx.x, 0.5f) * __floats2half2_rn(2, 8) + __floats2half2_rn(1, 1);
  out[threadIdx.x] = float(pair.x) + float(pair.y / half(4)) + float(nv_bfloat16(threadIdx.x) * nv_bfloat16(4));
}
