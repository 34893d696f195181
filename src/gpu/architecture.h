// Architectures, by number (86 for sm_86): what differs between them, and which code runs on which.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#undef pascal  // A macro of windows.h, which the headers of CUPTI and OpenGL include.

namespace wg::gpu {

// The first of each generation.
inline constexpr int maxwell = 50, pascal = 60, volta = 70, turing = 75, ampere = 80, hopper = 90, blackwell = 100;

constexpr int architecture_of(int major, int minor) { return major * 10 + minor; }

// From the CUDA Programming Guide and the GPUs' white papers.
struct ArchitectureTraits {
  uint32_t since;
  uint32_t fp32_lanes;           // Of a multiprocessor.
  uint32_t tensor_fma;           // FP16 multiply-adds in a multiprocessor's cycle, on a data centre GPU.
  uint32_t fp64_tensor_speedup;  // Over the FP64 pipe.
  uint32_t least_l1_kib;         // L1 and shared memory divide one store, and each keeps this much of it.
  uint32_t least_shared_memory_kib;
  uint32_t reserved_shared_memory;  // The bytes that the driver keeps of each block's.
};

const ArchitectureTraits& traits_of(uint32_t architecture);

// Each generation's largest chip, such as GA100, which has the most units and metrics.
constexpr bool is_flagship_chip(std::string_view chip) { return chip.ends_with("100"); }

// What code was built for, as in sm_86, sm_90a or sm_100f.
struct Target {
  enum class Scope { portable, family, exact };

  uint32_t architecture;
  Scope scope = Scope::portable;

  // Reads the start of `text`, as in "90a". Its architecture is 0 if that is no number.
  static Target parse(std::string_view text);
  std::string name() const;

  // Whether a GPU of the architecture `gpu` can load it. Only PTX serves later generations.
  bool runs_on(uint32_t gpu, bool is_ptx) const;

  friend auto operator<=>(const Target&, const Target&) = default;
};

}  // namespace wg::gpu
