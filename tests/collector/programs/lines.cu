#include <cstdio>

__device__ __forceinline__ float doubled(const float* value) { return 2 * *value; }

extern "C" __global__ void lines(const float* in, float* out, int* count) {
  out[threadIdx.x * 32] = doubled(in + threadIdx.x);
  atomicAdd(count + threadIdx.x, 1);
}

extern "C" __global__ void other(float* out) { out[threadIdx.x] = 1; }

__device__ __noinline__ void say(float value) { printf("%f\n", value); }

extern "C" __global__ void talkative(const float* in) { say(*in); }
