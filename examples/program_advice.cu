// For each piece of advice on the whole program, a way to earn it and the same work fixed:
//   nvcc program_advice.cu -o program_advice && warpglass trace ./program_advice tiny-copies bad
// Only the way in which they use the GPU matters here, so the results are not read.
#include <chrono>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

constexpr size_t bytes = 8 << 20;
constexpr auto upload = cudaMemcpyHostToDevice;
constexpr auto download = cudaMemcpyDeviceToHost;

// Stands for real work of a known length.
__global__ void work(unsigned microseconds) {
  for (unsigned step = 0; step < microseconds; ++step) __nanosleep(1000);
}

void launch(unsigned microseconds, cudaStream_t stream = nullptr) { work<<<1, 1, 0, stream>>>(microseconds); }

char* device;
char* pinned;

void copy_time(bool is_fixed) {
  for (int step = 0; step < 16; ++step) {
    if (!is_fixed || step == 0) cudaMemcpy(device, pinned, bytes, upload);
    launch(200);
    if (!is_fixed || step == 15) cudaMemcpy(pinned, device, bytes, download);
  }
}

void pageable_copies(bool is_fixed) {
  std::vector<char> pageable(bytes);
  for (int step = 0; step < 16; ++step) {
    cudaMemcpy(device, is_fixed ? pinned : pageable.data(), bytes, upload);
    launch(500);
  }
}

void tiny_copies(bool is_fixed) {
  const size_t piece = is_fixed ? 1 << 20 : 1 << 10;
  for (size_t start = 0; start < 1 << 20; start += piece) cudaMemcpy(device + start, pinned + start, piece, upload);
  launch(1000);
}

void no_overlap(bool is_fixed) {
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  cudaEvent_t copied;
  cudaEventCreate(&copied);
  cudaStream_t copying = streams[0], computing = streams[is_fixed ? 1 : 0];
  for (int step = 0; step < 16; ++step) {
    cudaMemcpyAsync(device + step % 2 * bytes, pinned, bytes, upload, copying);
    cudaEventRecord(copied, copying);
    cudaStreamWaitEvent(computing, copied);
    launch(600, computing);
  }
}

void tiny_launches(bool is_fixed) {
  for (int step = 0; step < (is_fixed ? 1 : 2000); ++step) launch(is_fixed ? 2000 : 1);
}

void needless_synchronisation(bool is_fixed) {
  for (int step = 0; step < 4000; ++step) {
    launch(12);
    if (!is_fixed) cudaDeviceSynchronize();
  }
}

void allocation_in_loop(bool is_fixed) {
  for (int step = 0; step < 100; ++step) {
    void* scratch = nullptr;
    if (!is_fixed || step == 0) cudaMalloc(&scratch, bytes);
    launch(50);
    if (!is_fixed) cudaFree(scratch);
  }
}

void idle_gpu(bool is_fixed) {
  for (int step = 0; step < 12; ++step) {
    launch(15000);
    if (!is_fixed) cudaDeviceSynchronize();
    std::this_thread::sleep_for(20ms);  // The host reads the next input.
  }
}

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(bool)> scenarios = {
      {"copy-time", copy_time},
      {"pageable-copies", pageable_copies},
      {"tiny-copies", tiny_copies},
      {"no-overlap", no_overlap},
      {"tiny-launches", tiny_launches},
      {"needless-synchronisation", needless_synchronisation},
      {"allocation-in-loop", allocation_in_loop},
      {"idle-gpu", idle_gpu},
  };
  if (argc != 3 || scenarios.count(argv[1]) == 0) {
    std::printf("usage: %s SCENARIO bad|fixed\n", argv[0]);
    for (const auto& [name, run] : scenarios) std::printf("  %s\n", name.c_str());
    return 2;
  }
  cudaMalloc(&device, 2 * bytes);
  cudaMallocHost(&pinned, bytes);
  scenarios.at(argv[1])(argv[2] == std::string("fixed"));
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
