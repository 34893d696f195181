// Every way to launch a kernel. Each kernel has its own number of blocks, so counters given to the wrong launch show.
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <thread>
#include <vector>

#include "check.h"

__global__ void plain(int* values) { add_one(values); }
__global__ void extended(int* values) { add_one(values); }
__global__ void cooperative(int* values) { add_one(values); }
__global__ void first_node(int* values) { add_one(values); }
__global__ void second_node(int* values) { add_one(values); }
__global__ void last(int* values) { add_one(values); }

void every_kind() {
  int* values = zeros_on_device<int>(64 * threads);
  cudaStream_t stream = nullptr;
  CUDA(cudaStreamCreate(&stream));

  nvtxRangePushA("plain launches");
  for (int round = 0; round < 5; ++round) plain<<<8, threads>>>(values);
  nvtxRangePop();

  cudaLaunchConfig_t config{};
  config.gridDim = 16;
  config.blockDim = threads;
  config.stream = stream;
  CUDA(cudaDeviceSynchronize());
  CUDA(cudaLaunchKernelEx(&config, extended, values));

  void* arguments[] = {&values};
  CUDA(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(cooperative), 24, threads, arguments, 0, stream));

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  first_node<<<32, threads, 0, stream>>>(values);
  second_node<<<40, threads, 0, stream>>>(values);
  CUDA(cudaStreamEndCapture(stream, &graph));
  CUDA(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
  for (int round = 0; round < 5; ++round) CUDA(cudaGraphLaunch(runnable, stream));

  last<<<48, threads, 0, stream>>>(values);
  CUDA(cudaStreamSynchronize(stream));
  REQUIRE(read_from_device(values) == 18);
  CUDA(cudaFree(values));
}

void many_threads() {
  std::vector<std::thread> workers;
  for (int blocks = 1; blocks <= 8; ++blocks) {
    workers.emplace_back([blocks] {
      int* values = zeros_on_device<int>(blocks * threads);
      CUDA(cudaDeviceSynchronize());
      for (int round = 1; round <= 50; ++round) {
        plain<<<blocks, threads, 0, cudaStreamPerThread>>>(values);
        int seen = 0;
        CUDA(cudaMemcpyAsync(&seen, values, sizeof seen, cudaMemcpyDeviceToHost, cudaStreamPerThread));
        CUDA(cudaStreamSynchronize(cudaStreamPerThread));
        REQUIRE(seen == round);
      }
      CUDA(cudaFree(values));
    });
  }
  for (std::thread& worker : workers) worker.join();
}

void start_and_stop() {
  int* values = zeros_on_device<int>(threads);
  plain<<<1, threads>>>(values);
  CUDA(cudaProfilerStart());
  extended<<<1, threads>>>(values);
  CUDA(cudaProfilerStop());
  last<<<1, threads>>>(values);
  REQUIRE(read_from_device(values) == 3);
}

void steady() {
  int* values = zeros_on_device<int>(threads);
  for (int round = 0; round < 400; ++round) {
    plain<<<1, threads>>>(values);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  REQUIRE(read_from_device(values) == 400);
}

int main(int argc, char** argv) {
  const Scenario scenarios[] = {
      {"every-kind", every_kind}, {"threads", many_threads}, {"start-stop", start_and_stop}, {"steady", steady}};
  return run_scenario(scenarios, argc, argv);
}
