// A GPU as data: the attributes that are the columns of data/gpus.tsv, and the metrics of a Device record.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace wg::gpu {

// The same on every GPU that CUDA supports.
inline constexpr uint32_t warp_size = 32;
inline constexpr uint32_t max_threads_per_block = 1024;
inline constexpr uint32_t max_registers_per_block = 65536;
inline constexpr uint32_t default_shared_memory_per_block = 48 << 10;

// An attribute that is not known is 0.
struct Gpu {
  std::string name;
  std::string short_name;   // What --gpu takes.
  std::string chip;         // As CUPTI names it.
  bool is_default = false;  // For programs built for its architecture.

  uint64_t compute_capability_major = 0;
  uint64_t compute_capability_minor = 0;
  uint64_t multiprocessor_count = 0;
  uint64_t clock_rate = 0;               // kHz
  uint64_t memory_clock_rate = 0;        // kHz
  uint64_t global_memory_bus_width = 0;  // bits
  uint64_t l2_cache_size = 0;
  uint64_t total_memory = 0;
  uint64_t max_warps_per_multiprocessor = 0;
  uint64_t max_blocks_per_multiprocessor = 0;
  uint64_t max_registers_per_multiprocessor = 0;
  uint64_t max_shared_memory_per_multiprocessor = 0;
  uint64_t max_shared_memory_per_block_optin = 0;
  uint64_t reserved_shared_memory_per_block = 0;
  uint64_t single_to_double_precision_perf_ratio = 0;
  uint64_t l2s_count = 0;  // L2 slices.

  // 86 for sm_86.
  uint32_t architecture() const { return compute_capability_major * 10 + compute_capability_minor; }
  // The threads that one multiprocessor serves in a cycle. The second is 0 if it is not known.
  double fp32_lanes() const;
  double fp64_lanes() const;
  double dram_bytes_per_second() const { return 2e3 * memory_clock_rate * global_memory_bus_width / 8; }

  // For a device read from a report. Unknown names, and values that no GPU has, are ignored.
  void set(std::string_view attribute, double value);

  friend bool operator==(const Gpu&, const Gpu&) = default;
};

struct Attribute {
  std::string_view name;
  uint64_t Gpu::*field;
  uint64_t least;
  uint64_t most;
  std::string_view unit;
};

// The numeric attributes, with the bounds outside which a description is taken for a mistake.
std::span<const Attribute> attributes();

}  // namespace wg::gpu
