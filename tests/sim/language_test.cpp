// The PTX of programs/language.cu, compiled in each of the ways that change it most.
#include <cmath>
#include <fstream>

#include "sim/harness.h"

namespace wg::sim {
namespace {

void expect_answers(const char* kernel, double (*answer)(uint32_t thread), double tolerance = 0) {
  constexpr uint32_t threads = 64;
  for (const std::string build : {"optimised", "debug", "fast_math"}) {
    SCOPED_TRACE(build);
    std::ifstream file(WARPGLASS_BUILD_DIR "/tests/sim/" + build + ".ptx");
    DeviceMemory memory;
    const Module module(memory, {std::string(std::istreambuf_iterator<char>(file), {})});
    for (const auto [level, jit] : levels_of_this_machine()) {
      const uint64_t out = memory.allocate(threads * sizeof(double));
      const LaunchResult result = launch(
          *module.find_kernel(kernel),
          {.block = {threads, 1, 1}, .parameters = std::as_bytes(std::span(&out, 1)), .fast_paths = level, .jit = jit});
      ASSERT_EQ(result.fault.value_or(Fault{}).message, "");
      EXPECT_THAT(result.out_of_bounds, testing::IsEmpty());
      for (uint32_t i = 0; i < threads; ++i) ASSERT_NEAR(reinterpret_cast<double*>(out)[i], answer(i), tolerance) << i;
    }
  }
}

double sum_of_functions(uint32_t thread) {
  const double x = std::fma(thread, 0.37, 0.1);
  return std::sin(x * 1e6) + std::exp(x / 8) + std::pow(x, 1.3) + std::log(x) + std::erf(x) + std::cbrt(x) +
         std::fmod(x, 0.3) + std::cos(x) + std::exp(-x) + std::log(x) + std::sqrt(x) + 1 / x + std::tanh(x) +
         std::pow(x, 0.7) + std::atan2(x, 2);
}

TEST(Language, MathematicalFunctions) { expect_answers("mathematics", sum_of_functions, 1e-5); }

TEST(Language, VirtualFunctionsOnTheHeap) {
  expect_answers("objects", [](uint32_t i) { return i % 3 == 0 ? std::floor(i * i / 2.0) : i * i; });
}

TEST(Language, RecursionThatReturnsStructures) {
  expect_answers("structures", [](uint32_t i) -> double { return i; });
}

TEST(Language, CooperativeGroups) {
  expect_answers("tiles", [](uint32_t i) -> double { return (i & ~7u) * 8 + 28 + i % 2 * ((i & ~31u) + 3); });
}

TEST(Language, HalfAndBfloat16) {
  expect_answers("halves", [](uint32_t i) { return 6 * i + 2.25; });
}

}  // namespace
}  // namespace wg::sim
