// Small launches that come again with other arguments, among work that they must keep their order with.
#include <pthread.h>

#include <cfenv>

#include "scenarios.h"

constexpr int times = 40;

__global__ void add_at(int* values, int stride, int amount) { values[threadIdx.x * stride] += amount; }
__global__ void divide(float* result, float divisor) { *result = 1 / divisor; }

__global__ void double_slowly(int* values, int rounds) {
  unsigned churned = threadIdx.x;
  for (int round = 0; round < rounds; ++round) churned = churned * churned + round;
  values[threadIdx.x] = values[threadIdx.x] * 2 % 1000 + (churned == 12345);
}

void ordered() {
  int *values = device_ints(32 * 8), expected = 0;
  const cudaStream_t own = new_stream(cudaStreamNonBlocking), other = new_stream(cudaStreamNonBlocking);
  const cudaEvent_t doubled = new_event();
  OK(cudaDeviceSynchronize());
  for (int time = 0; time < times; ++time) {
    add_at<<<1, 32, 0, own>>>(values, 1 + time / 5 % 2 * 7, time);
    expected += time;
    if (time % 4 != 3) continue;
    OK(cudaStreamSynchronize(own));
    double_slowly<<<1, 32, 0, other>>>(values, 20'000);
    OK(cudaEventRecord(doubled, other));
    OK(cudaStreamWaitEvent(own, doubled));
    expected = expected * 2 % 1000;
  }
  OK(cudaDeviceSynchronize());
  CHECK(read(values) == expected);
}

void reallocated() {
  for (int time = 0; time < times; ++time) {
    int* values = device_ints(32 * (1 + time % 3));
    for (int amount = 1; amount <= 4; ++amount) add_at<<<1, 32>>>(values, 1, amount);
    CHECK(read(values + 31) == 10);
    OK(cudaFree(values));
  }
}

void rounding() {
  int* result = device_ints(1);
  for (int time = 0; time < times; ++time) {
    const int direction = time % 2 == 0 ? FE_TONEAREST : FE_DOWNWARD;
    std::fesetround(direction);
    std::feclearexcept(FE_ALL_EXCEPT);
    divide<<<1, 1>>>(reinterpret_cast<float*>(result), time < times / 2 ? 0 : 3);
    CHECK(std::fegetround() == direction && std::fetestexcept(FE_DIVBYZERO) == 0);
    CHECK(read(result) == (time < times / 2 ? 0x7f800000 : 0x3eaaaaab));
  }
}

void small_stack() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_t thread;
  CHECK(pthread_create(
            &thread, &attributes, [](void* none) { return reallocated(), none; }, nullptr) == 0);
  pthread_join(thread, nullptr);
}

int main(int /*count*/, char** words) {
  return run_scenario(
      words[1],
      {{"ordered", ordered}, {"reallocated", reallocated}, {"rounding", rounding}, {"small_stack", small_stack}});
}
