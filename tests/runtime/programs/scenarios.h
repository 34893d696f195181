// What the programs that use the runtime API share.
#pragma once

#include "checks.h"

inline int* device_ints(size_t count) {
  int* values = nullptr;
  OK(cudaMalloc(&values, count * sizeof(int)));
  OK(cudaMemset(values, 0, count * sizeof(int)));
  return values;
}

inline int* pinned_ints(size_t count) {
  int* values = nullptr;
  OK(cudaMallocHost(&values, count * sizeof(int)));
  std::memset(values, 0, count * sizeof(int));
  return values;
}

inline int read(const int* on_device) {
  int value = 0;
  OK(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDefault));
  return value;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline cudaEvent_t new_event(unsigned flags = cudaEventDefault) {
  cudaEvent_t event;
  OK(cudaEventCreateWithFlags(&event, flags));
  return event;
}

// The digits of the value show the order in which launches ran.
__global__ void append_digit(int* value, int digit) { *value = *value * 10 + digit; }
