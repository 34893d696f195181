#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define REQUIRE(condition)                                                  \
  do {                                                                      \
    if (!(condition)) {                                                     \
      std::printf("failed at %s:%d: %s\n", __FILE__, __LINE__, #condition); \
      std::exit(1);                                                         \
    }                                                                       \
  } while (false)
#define CUDA(call) REQUIRE((call) == cudaSuccess)

template <class T>
T* zeros_on_device(size_t count) {
  T* values = nullptr;
  CUDA(cudaMalloc(&values, count * sizeof(T)));
  CUDA(cudaMemset(values, 0, count * sizeof(T)));
  return values;
}

template <class T>
T read_from_device(const T* value) {
  T copy{};
  CUDA(cudaMemcpy(&copy, value, sizeof copy, cudaMemcpyDeviceToHost));
  return copy;
}

// Each scenario ends with the totals that it must have reached, so a replay that leaks its writes shows.
struct Scenario {
  const char* name;
  void (*run)();
};

template <size_t Count>
int run_scenario(const Scenario (&scenarios)[Count], int argc, char** argv) {
  for (const Scenario& scenario : scenarios) {
    if (argc != 2 || std::strcmp(argv[1], scenario.name) != 0) continue;
    scenario.run();
    std::puts("ok");
    return 0;
  }
  for (const Scenario& scenario : scenarios) std::fprintf(stderr, "%s %s\n", argv[0], scenario.name);
  return 2;
}

constexpr int threads = 256;

__device__ inline void add_one(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
