#include "scenarios.h"

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int total = 100;
__managed__ int shared_count = 5;

__global__ void add_table() { total += table[0] + table[3], ++shared_count; }

void properties() {
  cudaDeviceProp device;
  int value = 0;
  OK(cudaGetDeviceProperties(&device, 0));
  CHECK(std::strcmp(device.name, "NVIDIA GeForce RTX 3090") == 0 && device.major == 8 && device.minor == 6);
  CHECK(device.multiProcessorCount == 82 && device.maxThreadsPerMultiProcessor == 1536 && device.warpSize == 32);
  CHECK(device.sharedMemPerBlock == 49152 && device.sharedMemPerBlockOptin == 101376 && device.maxGridSize[2] == 65535);
  CHECK(device.totalGlobalMem == 25429606400 && device.l2CacheSize == 6 << 20 && device.memoryPoolsSupported == 1);
  OK(cudaDeviceGetAttribute(&value, cudaDevAttrClockRate, 0));
  CHECK(value == 1695000);
  OK(cudaRuntimeGetVersion(&value));
  CHECK(value == CUDART_VERSION);
  FAILS(cudaGetDeviceProperties(&device, 1), cudaErrorInvalidDevice);
}

void last_error() {
  FAILS(cudaSetDevice(1), cudaErrorInvalidDevice);
  OK(cudaSetDevice(0));
  FAILS(cudaPeekAtLastError(), cudaErrorInvalidDevice);
  FAILS(cudaGetLastError(), cudaErrorInvalidDevice);
  OK(cudaGetLastError());
  CHECK(std::strcmp(cudaGetErrorName(cudaErrorInvalidDevice), "cudaErrorInvalidDevice") == 0);
}

void allocation() {
  size_t before, after, size;
  void* too_large = &size;
  OK(cudaMemGetInfo(&before, &size));
  FAILS(cudaMalloc(&too_large, size + 1), cudaErrorMemoryAllocation);
  int* values = device_ints(1000);
  OK(cudaMemGetInfo(&after, &size));
  CHECK(too_large == nullptr && before - after == 4000);
  FAILS(cudaFree(values + 1), cudaErrorInvalidValue);
  FAILS(cudaFreeHost(values), cudaErrorInvalidValue);
  OK(cudaFree(values));
  FAILS(cudaFree(values), cudaErrorInvalidValue);
  OK(cudaFree(nullptr));
}

void copies() {
  int host[4] = {1, 2, 3, 4};
  int* values = device_ints(4);
  FAILS(cudaMemcpy(values + 1, host, sizeof host, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(host, values, sizeof host, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(values, host, sizeof host, static_cast<cudaMemcpyKind>(7)), cudaErrorInvalidMemcpyDirection);
  FAILS(cudaMemset(host, 0, sizeof host), cudaErrorInvalidValue);
  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  OK(cudaMemcpyAsync(values, host, sizeof host, cudaMemcpyHostToDevice));
  host[1] = 0;
  OK(cudaMemcpy(values + 2, values, 8, cudaMemcpyDeviceToDevice));
  CHECK(read(values + 3) == 2);
}

void pitched() {
  char text[2][2][3] = {{"ab", "cd"}, {"ef", "gh"}};
  cudaMemcpy3DParms copy{};
  copy.extent = {3, 2, 2};
  copy.srcPtr = {text, 3, 3, 2};
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMalloc3D(&copy.dstPtr, copy.extent));
  OK(cudaMemcpy3D(&copy));
  const size_t pitch = copy.dstPtr.pitch;
  OK(cudaMemset2D(copy.dstPtr.ptr, pitch, '-', 1, 3));
  char back[9] = {};
  OK(cudaMemcpy2D(back, 2, copy.dstPtr.ptr, pitch, 2, 4, cudaMemcpyDeviceToHost));
  CHECK(pitch == 512 && std::strcmp(back, "-b-d-fgh") == 0);
  FAILS(cudaMemcpy2D(back, 1, copy.dstPtr.ptr, pitch, 2, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidPitchValue);
  FAILS(cudaMemset2D(copy.dstPtr.ptr, pitch, 0, 1, 5), cudaErrorInvalidValue);
}

void host_memory() {
  static int registered;
  int* managed = nullptr;
  OK(cudaMallocManaged(&managed, sizeof(int)));
  OK(cudaHostRegister(&registered, sizeof registered, cudaHostRegisterMapped));
  FAILS(cudaHostRegister(&registered, sizeof registered, 0), cudaErrorHostMemoryAlreadyRegistered);
  for (int* value : {managed, &registered, pinned_ints(1)}) {
    *value = 1;
    append_digit<<<1, 1>>>(value, 2);
    OK(cudaDeviceSynchronize());
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, value));
    CHECK(*value == 12 && attributes.type == (value == managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost));
  }
  OK(cudaHostUnregister(&registered));
  FAILS(cudaHostUnregister(&registered), cudaErrorHostMemoryNotRegistered);
}

void symbols() {
  for (int round = 0; round < 2; ++round) {
    int value = 40;
    OK(cudaMemcpyToSymbol(table, &value, sizeof value, 12));
    FAILS(cudaMemcpyToSymbol(table, &value, sizeof value, 13), cudaErrorInvalidValue);
    FAILS(cudaMemcpyToSymbol(value, &value, sizeof value), cudaErrorInvalidSymbol);
    shared_count *= 2;
    add_table<<<1, 1>>>();
    OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
    CHECK(value == 141 && shared_count == 11);
    OK(cudaDeviceReset());
  }
}

void stream_ordered() {
  cudaStream_t stream = new_stream();
  int* result = pinned_ints(1);
  for (int round = 0; round < 10; ++round) {
    int* value = nullptr;
    OK(cudaMallocAsync(&value, size_t{4} << 30, stream));
    OK(cudaMemcpyAsync(value, result, sizeof(int), cudaMemcpyHostToDevice, stream));
    append_digit<<<1, 1, 0, stream>>>(value, round);
    OK(cudaMemcpyAsync(result, value, sizeof(int), cudaMemcpyDeviceToHost, stream));
    OK(cudaFreeAsync(value, stream));
  }
  OK(cudaStreamSynchronize(stream));
  CHECK(*result == 123456789);
}

void two_devices() {
  int* values[2];
  cudaStream_t streams[2];
  for (int device = 0; device < 2; ++device) {
    OK(cudaSetDevice(device));
    add_table<<<1, 1>>>();
    values[device] = device_ints(1);
    CHECK(read(values[device]) == 0 && shared_count == 6 + device);
    streams[device] = new_stream();
    append_digit<<<1, 1, 0, streams[device]>>>(values[device], device + 1);
  }
  cudaEvent_t event = new_event();
  FAILS(cudaEventRecord(event, streams[0]), cudaErrorInvalidResourceHandle);
  OK(cudaEventRecord(event, streams[1]));
  OK(cudaStreamWaitEvent(streams[0], event));
  OK(cudaMemcpyPeerAsync(values[0], 0, values[1], 1, sizeof(int), streams[0]));
  OK(cudaStreamSynchronize(streams[0]));
  OK(cudaDeviceEnablePeerAccess(0, 0));
  FAILS(cudaDeviceEnablePeerAccess(0, 0), cudaErrorPeerAccessAlreadyEnabled);
  OK(cudaDeviceReset());
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, values[0]));
  CHECK(attributes.device == 0 && read(values[0]) == 2);
  FAILS(cudaFree(values[1]), cudaErrorInvalidValue);
  OK(cudaFree(values[0]));
}

int main(int, char** arguments) {
  return run_scenario(arguments[1], {{"properties", properties},
                                     {"last_error", last_error},
                                     {"allocation", allocation},
                                     {"copies", copies},
                                     {"pitched", pitched},
                                     {"host_memory", host_memory},
                                     {"symbols", symbols},
                                     {"two_devices", two_devices},
                                     {"stream_ordered", stream_ordered}});
}
