__device__ __forceinline__ float doubled(const float* value) {
  return 2 * *value;  // @inlined
}

extern "C" __global__ void lines(const float* in, float* out, int* count) {
  out[threadIdx.x * 32] = doubled(in + threadIdx.x);  // @store
  atomicAdd(count + threadIdx.x, 1);                  // @atomic
}

extern "C" __global__ void other(float* out) {
  out[threadIdx.x] = 1;  // @other
}
