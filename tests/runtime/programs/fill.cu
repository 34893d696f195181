// One launch, as a program with -DMAIN and otherwise as a library that also uses CUDA in its constructor.
__global__ void fill(int* value) { *value = 42; }

// The name is like one of the runtime's, and must be left alone.
extern "C" int cudaFillOnce() {
  int* on_device = nullptr;
  int value = 0;
  cudaMalloc(&on_device, sizeof value);
  fill<<<1, 1>>>(on_device);
  cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

#ifdef MAIN
int main() { cudaFillOnce(); }
#elif defined(CLOSED)
extern "C" int status_at_load() { return 0; }
#else
[[maybe_unused]] static const cudaError_t at_load = cudaFree(nullptr);
extern "C" int status_at_load() { return at_load; }
#endif
