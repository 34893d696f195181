// job [STRIDE]: fills an array, then gathers from it twice with this stride. Rank N of an MPI job gathers N more times.
#include <nvtx3/nvToolsExt.h>

#include <cstdlib>

constexpr int threads = 1 << 16;

__global__ void fill(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x * 0.5f + 1; }

__global__ void gather(const float* from, float* to, int stride) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  to[index] = from[index * stride];
}

int main(int argc, char** argv) {
  const int stride = argc > 1 ? std::atoi(argv[1]) : 1;
  const char* rank = std::getenv("OMPI_COMM_WORLD_RANK");
  float* from = nullptr;
  float* to = nullptr;
  cudaMalloc(&from, threads * stride * sizeof(float));
  cudaMalloc(&to, threads * sizeof(float));
  nvtxRangePush("outer");
  fill<<<threads / 256, 256>>>(from);
  nvtxRangePush("inner");
  for (int left = 2 + (rank == nullptr ? 0 : std::atoi(rank)); left > 0; --left) {
    gather<<<threads / 256, 256>>>(from, to, stride);
  }
  nvtxRangePop();
  nvtxRangePop();
  float first = 0;
  cudaMemcpy(&first, to, sizeof first, cudaMemcpyDeviceToHost);
  return first == 1 ? 0 : 1;
}
