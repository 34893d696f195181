// simulator_bench [KERNEL...]: how many times longer the simulator takes than a plain loop with the same result.
// One core's figures are in CPU time, so that other work on the machine matters less; two cores' are in real time.
#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <functional>
#include <numeric>
#include <random>

#include "sim/repeated_launch.h"

namespace {

using namespace wg::sim;

constexpr uint32_t elements = 1 << 24, side = 512;

struct Race {
  std::string name;
  Shape grid;
  Shape block;
  uint32_t outputs;
  void (*loop)(const float* x, const float* y, float* __restrict out);
};

void multiply(const float* a, const float* b, float* __restrict out) {
  std::fill_n(out, side * side, 0.0f);
  for (uint32_t i = 0; i < side; ++i) {
    for (uint32_t k = 0; k < side; ++k) {
      for (uint32_t j = 0; j < side; ++j) out[size_t{i} * side + j] += a[i * side + k] * b[size_t{k} * side + j];
    }
  }
}

void saxpy(const float* x, const float* y, float* __restrict out) {
  for (uint32_t i = 0; i < elements; ++i) out[i] = 2 * x[i] + y[i];
}

void reduce(const float* x, const float* /*y*/, float* __restrict out) {
  for (uint32_t i = 0; i < elements / 256; ++i, x += 256) {
    out[i] = std::accumulate(x, x + 256, 0, [](int sum, float value) { return sum + static_cast<int>(value); });
  }
}

void gather(const float* x, const float* /*y*/, float* __restrict out) {
  for (uint32_t i = 0; i < elements / 4; ++i) out[i] = x[i * i * 2654435761u >> 14];
}

void histogram(const float* x, const float* /*y*/, float* __restrict out) {
  std::array<uint32_t, 256> bins{};
  for (uint32_t i = 0; i < elements / 4; ++i) ++bins[static_cast<int>(x[i])];
  std::ranges::copy(bins, out);
}

void collatz(const float* /*x*/, const float* /*y*/, float* __restrict out) {
  for (uint32_t i = 0; i < elements / 256; ++i) {
    int steps = 0;
    for (uint64_t n = i + 1; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    out[i] = steps;
  }
}

void logistic(const float* x, const float* y, float* __restrict out) {
  for (uint32_t i = 0; i < elements / 4; ++i) out[i] = 1 / (1 + std::exp(y[i] - x[i] / 32));
}

void hash(const float* x, const float* /*y*/, float* __restrict out) {
  for (uint32_t i = 0; i < elements / 64; ++i) {
    const uint32_t modulus = static_cast<uint32_t>(x[i]) + 3;
    uint32_t state = i;
    for (int round = 0; round < 16; ++round) {
      state = __builtin_bswap32(state * 2654435761u + state % modulus + std::popcount(state));
    }
    out[i] = state >> 8;
  }
}

std::vector<Race> races() {
  return {
      {"saxpy", {elements / 256, 1, 1}, {256, 1, 1}, elements, saxpy},
      {"sgemm", {side / 32, side / 32, 1}, {32, 32, 1}, side * side, multiply},
      {"reduce", {elements / 256, 1, 1}, {256, 1, 1}, elements / 256, reduce},
      {"sgemm_16", {side / 16, side / 16, 1}, {16, 16, 1}, side * side, multiply},
      {"sgemm_naive", {side / 16, side / 16, 1}, {16, 16, 1}, side * side, multiply},
      {"sgemm_wmma", {side / 64, side / 64, 1}, {64, 8, 1}, side * side, multiply},
      {"gather", {elements / 1024, 1, 1}, {256, 1, 1}, elements / 4, gather},
      {"histogram", {elements / 4 / 4096, 1, 1}, {256, 1, 1}, 256, histogram},
      {"collatz", {elements / 256 / 256, 1, 1}, {256, 1, 1}, elements / 256, collatz},
      {"logistic", {elements / 1024, 1, 1}, {256, 1, 1}, elements / 4, logistic},
      {"hash", {elements / 64 / 256, 1, 1}, {256, 1, 1}, elements / 64, hash},
  };
}

double cpu_ms() { return 1e3 * std::clock() / CLOCKS_PER_SEC; }
double real_ms() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct Contestant {
  double (*now)();
  std::function<void()> work;
};

// Contestants take turns, so that a slow spell of the machine falls on all of them.
std::vector<double> best_times(const std::vector<Contestant>& contestants) {
  std::vector<double> best(contestants.size(), INFINITY);
  for (int round = 0; round < 15; ++round) {
    for (size_t i = 0; i < contestants.size(); ++i) {
      const double start = contestants[i].now();
      contestants[i].work();
      best[i] = std::min(best[i], contestants[i].now() - start);
    }
  }
  return best;
}

float* floats_at(uint64_t address) { return reinterpret_cast<float*>(host_pointer(address)); }

bool run_race(const Race& race, const Kernel& kernel, const std::array<uint64_t, 3>& arrays) {
  LaunchConfig config{.grid = race.grid,
                      .block = race.block,
                      .parameters = std::as_bytes(std::span(arrays)),
                      .multiprocessors = 82,
                      .resident_blocks = 82 * (1536 / (race.block[0] * race.block[1])),
                      .threads = 1};
  config.is_alone = [] { return true; };
  std::vector<float> expected(race.outputs);
  float* out = floats_at(arrays[2]);
  std::fill_n(out, race.outputs, 0.0f);
  const auto loop = [&] { race.loop(floats_at(arrays[0]), floats_at(arrays[1]), expected.data()); };
  const auto simulate = [&] { launch(kernel, config); };
  loop();
  simulate();
  if (!std::equal(expected.begin(), expected.end(), out, [](float a, float b) { return std::abs(a - b) < 1e-5; }))
    return false;

  LaunchConfig two_cores = config, no_jit = config;
  two_cores.threads = 2;
  no_jit.jit = Jit::never;
  const auto repeated = RepeatedLaunch::after(kernel, config, std::make_shared<LaunchResult>(launch(kernel, config)));
  const std::vector<Contestant> contestants{{cpu_ms, loop},
                                            {cpu_ms, simulate},
                                            {real_ms, simulate},
                                            {real_ms, [&] { launch(kernel, two_cores); }},
                                            {cpu_ms, [&] { launch(kernel, no_jit); }},
                                            {cpu_ms, [&] { repeated ? void(repeated->run(config)) : simulate(); }}};
  const std::vector<double> ms = best_times(contestants);
  std::printf("%-12s %8.1f %13.1f %6.1f %9.1f %10.2f %7.2f\n", race.name.c_str(), ms[0], ms[1], ms[1] / ms[0],
              ms[5] / ms[0], ms[2] / ms[3], ms[4] / ms[1]);
  return true;
}

}  // namespace

int main(int count, char** arguments) {
  const std::vector<std::string> chosen(arguments + 1, arguments + count);
  std::ifstream file(KERNELS_PTX);
  DeviceMemory memory;
  const Module module(memory, {std::string(std::istreambuf_iterator<char>(file), {})});
  const std::array arrays{memory.allocate(elements * 4), memory.allocate(elements * 4), memory.allocate(elements * 4)};
  std::minstd_rand random;
  std::generate_n(floats_at(arrays[0]), elements, [&] { return random() % 256; });
  std::generate_n(floats_at(arrays[1]), elements, [&] { return random() % 5; });

  std::puts("kernel        loop ms  simulator ms  ratio  repeated  two cores  no JIT");
  for (const Race& race : races()) {
    if (!chosen.empty() && std::ranges::count(chosen, race.name) == 0) continue;
    if (run_race(race, *module.find_kernel(race.name), arrays)) continue;
    std::fprintf(stderr, "%s gives a wrong result\n", race.name.c_str());
    return 1;
  }
}
