// Copies and kernels in two streams, with NVTX ranges. Trace it to see where the time goes:
//   nvcc -lineinfo pipeline.cu -o pipeline && warpglass trace ./pipeline
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <cstdio>

constexpr int batches = 8;
constexpr int batch_size = 1 << 18;

__global__ void square(float* values) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  values[index] *= values[index];
}

int main() {
  const size_t batch_bytes = batch_size * sizeof(float);
  nvtxRangePush("set up");
  float* host = nullptr;
  float* device = nullptr;
  cudaStream_t streams[2];
  if (cudaMallocHost(&host, batches * batch_bytes) != cudaSuccess) return 1;
  cudaMalloc(&device, 2 * batch_bytes);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  std::fill_n(host, batches * batch_size, 3.0f);
  nvtxRangePop();

  nvtxRangePush("compute");
  for (int batch = 0; batch < batches; ++batch) {
    const cudaStream_t stream = streams[batch % 2];
    float* buffer = device + batch % 2 * batch_size;
    cudaMemcpyAsync(buffer, host + batch * batch_size, batch_bytes, cudaMemcpyHostToDevice, stream);
    square<<<batch_size / 256, 256, 0, stream>>>(buffer);
    cudaMemcpyAsync(host + batch * batch_size, buffer, batch_bytes, cudaMemcpyDeviceToHost, stream);
  }
  cudaDeviceSynchronize();
  nvtxRangePop();

  const bool right = std::count(host, host + batches * batch_size, 9.0f) == batches * batch_size;
  std::puts(right ? "all squares are right" : "wrong result");
  cudaFree(device);
  cudaFreeHost(host);
  return right ? 0 : 1;
}
