#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include "scenarios.h"

__global__ void wait_for(volatile int* flag) {
  while (*flag == 0) __nanosleep(100);
}

__global__ void count_cycles(long long cycles, unsigned nap_ns) {
  for (const long long start = clock64(); clock64() - start < cycles;) __nanosleep(nap_ns);
}

__global__ void greet() { printf("device\n"); }

void kernel_waits_for_host() {
  int* flag = pinned_ints(1);
  wait_for<<<1, 1>>>(flag);
  FAILS(cudaStreamQuery(nullptr), cudaErrorNotReady);
  OK(cudaGetLastError());
  *static_cast<volatile int*>(flag) = 1;
  OK(cudaDeviceSynchronize());
  OK(cudaStreamQuery(nullptr));
}

void kernel_waits_for_copy() {
  int* flag = device_ints(1);
  OK(cudaDeviceSynchronize());
  wait_for<<<1, 1>>>(flag);
  OK(cudaMemsetAsync(flag, 1, sizeof(int), new_stream(cudaStreamNonBlocking)));
  OK(cudaDeviceSynchronize());
}

void kernel_waits_for_kernel() {
  int* flag = device_ints(1);
  wait_for<<<1, 1, 0, new_stream()>>>(flag);
  append_digit<<<1, 1, 0, new_stream()>>>(flag, 1);
  OK(cudaDeviceSynchronize());
}

// The first stream is held up, so any order that is not enforced comes out wrong.
void order() {
  static volatile bool is_released = false;
  int* value = device_ints(1);
  cudaStream_t first = new_stream(), second = new_stream(), apart = new_stream(cudaStreamNonBlocking);
  cudaEvent_t event = new_event();
  OK(cudaLaunchHostFunc(
      first,
      [](void*) {
        while (!is_released)
          ;
      },
      nullptr));
  append_digit<<<1, 1, 0, first>>>(value, 1);
  OK(cudaStreamDestroy(first));
  append_digit<<<1, 1>>>(value, 2);
  append_digit<<<1, 1, 0, second>>>(value, 3);
  OK(cudaEventRecord(event, second));
  OK(cudaStreamWaitEvent(apart, event));
  append_digit<<<1, 1, 0, apart>>>(value, 4);
  is_released = true;
  OK(cudaStreamSynchronize(apart));
  CHECK(read(value) == 1234);
  FAILS(cudaStreamSynchronize(first), cudaErrorInvalidResourceHandle);
}

void callbacks() {
  int* value = pinned_ints(1);
  append_digit<<<1, 1>>>(value, 1);
  const auto callback = [](cudaStream_t, cudaError_t status, void* data) {
    CHECK(status == cudaSuccess && cudaDeviceSynchronize() == cudaErrorNotPermitted);
    *static_cast<int*>(data) *= 7;
  };
  OK(cudaStreamAddCallback(nullptr, callback, value, 0));
  append_digit<<<1, 1>>>(value, 2);
  CHECK(read(value) == 72);
}

// On a T4, 1,590,000 cycles are a millisecond.
void events() {
  cudaEvent_t start = new_event(), end = new_event(), untimed = new_event(cudaEventDisableTiming);
  float milliseconds = 0;
  FAILS(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);
  OK(cudaEventQuery(end));
  OK(cudaEventRecord(start));
  count_cycles<<<1, 1>>>(5 * 1590000, 1000);
  OK(cudaEventRecord(end));
  OK(cudaEventRecord(untimed));
  while (cudaEventQuery(end) == cudaErrorNotReady)
    ;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  CHECK(milliseconds >= 5);
  FAILS(cudaEventElapsedTime(&milliseconds, start, untimed), cudaErrorInvalidResourceHandle);
}

void time_asleep() {
  cudaEvent_t start = new_event(), end = new_event();
  float milliseconds = 0;
  OK(cudaEventRecord(start));
  usleep(20000);
  OK(cudaEventRecord(end));
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  CHECK(milliseconds >= 20);
}

// Each launch lasts a second, so that its place does not depend on how fast the host is.
void overlap() {
  cudaStream_t streams[] = {new_stream(), new_stream()};
  for (const int blocks : {1, 40}) {
    for (cudaStream_t stream : streams) count_cycles<<<blocks, 1, 0, stream>>>(1590000000, 1000000);
  }
}

void timeline() {
  int* host = pinned_ints(1 << 18);
  int* values = device_ints(1 << 18);
  append_digit<<<1, 1>>>(values, 1);
  nvtxRangePushA("step");
  OK(cudaMemcpyAsync(values, host, 1 << 20, cudaMemcpyHostToDevice));
  append_digit<<<2, 1>>>(values, 2);
  OK(cudaMemcpy(host, values, 1 << 20, cudaMemcpyDeviceToHost));
  nvtxRangePop();
  OK(cudaFree(values));
}

void printing() {
  greet<<<1, 1>>>();
  std::printf("before\n");
  OK(cudaDeviceSynchronize());
  std::printf("after\n");
  greet<<<1, 1>>>();
}

int main(int, char** arguments) {
  return run_scenario(arguments[1], {{"kernel_waits_for_host", kernel_waits_for_host},
                                     {"kernel_waits_for_copy", kernel_waits_for_copy},
                                     {"kernel_waits_for_kernel", kernel_waits_for_kernel},
                                     {"time_asleep", time_asleep},
                                     {"order", order},
                                     {"callbacks", callbacks},
                                     {"events", events},
                                     {"overlap", overlap},
                                     {"timeline", timeline},
                                     {"printing", printing}});
}
