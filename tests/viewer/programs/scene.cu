// What the viewer's tests simulate: a wasteful kernel and its fixed form, in two streams.
#include <nvtx3/nvToolsExt.h>

constexpr int count = 1 << 19;

__global__ void scattered(const float* from, float* to) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;  // </script><img src=x onerror="document.title='taken'">
  to[index % 512 * 1024 + index / 512] = 2 * from[index] + 1;
}

__global__ void adjacent(const float* from, float* to) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  to[index] = 2 * from[index] + 1;
}

__global__ void layered(const float* from, float* to);

int main(int argc, char**) {
  float* host = nullptr;
  float* data = nullptr;
  cudaStream_t streams[2];
  cudaMallocHost(&host, count * sizeof(float));
  cudaMalloc(&data, 3 * count * sizeof(float));
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  cudaMemcpy(data, host, count * sizeof(float), cudaMemcpyHostToDevice);
  if (argc > 1) {
    layered<<<4, 256>>>(data, data + count);
    return cudaDeviceSynchronize();
  }
  nvtxRangePush("both kernels");
  scattered<<<count / 256, 256, 0, streams[0]>>>(data, data + count);
  adjacent<<<count / 256, 256, 0, streams[1]>>>(data, data + 2 * count);
  adjacent<<<1, 64, 0, streams[1]>>>(data, data + 2 * count);
  const cudaError_t result = cudaDeviceSynchronize();
  nvtxRangePop();
  return result;
}

// With any argument it runs this instead, whose cost lies in inlined functions, two of them in headers of one name.
#include "left/part.h"
#include "right/part.h"

__device__ float gather(const float* from, int index) {
  return from[index * 64] + left_part(from, index);  // The gather.
}

__global__ void layered(const float* from, float* to) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const float sum = gather(from, index);  // The call.
  to[index] = sum + right_part(from, index);
}
