// Runs a few lines of PTX as a kernel.
#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <string>
#include <vector>

#include "sim/launch.h"

namespace wg::sim {

struct Level {
  FastPaths paths;
  Jit jit;
};

std::vector<Level> levels_of_this_machine();

// The body starts with `in` and `out` holding the addresses of two buffers, `tid` its index in the block, `gid` its
// index in the grid, and `mine` the address of out[gid]. It may use %p0-9, %h0-9, %r0-49, %rd0-19, %f0-19 and %fd0-9.
class Rig {
 public:
  static constexpr size_t buffer_bytes = 1 << 20;

  explicit Rig(const std::string& body, const std::string& declarations = {});

  // Runs on the plain paths, on each level of fast ones and observed. All must agree on the output and on every count.
  const LaunchResult& run(uint32_t threads = 32, uint32_t blocks = 1);
  const LaunchResult& run_once();

  template <class T = uint32_t>
  std::vector<T> output(size_t count) const {
    const T* start = reinterpret_cast<const T*>(host_pointer(out));
    return {start, start + count};
  }

  template <class T>
  void set_input(const std::vector<T>& values) const {
    std::memcpy(host_pointer(in), values.data(), values.size() * sizeof(T));
  }

  uint64_t count(Counter counter) const { return result.totals[counter]; }

  DeviceMemory memory;
  Module module;
  uint64_t in = memory.allocate(buffer_bytes);
  uint64_t out = memory.allocate(buffer_bytes);
  LaunchConfig config;
  LaunchResult result;
  std::string printed;
};

// What each thread has in %r0 at the end.
std::vector<uint32_t> results_of(const std::string& body, uint32_t threads = 32, const std::string& declarations = {});

Fault fault_of(const std::string& body, uint32_t threads = 32, const std::string& declarations = {});

template <class Function>
std::vector<uint32_t> tabulate(uint32_t count, Function function) {
  std::vector<uint32_t> values;
  for (uint32_t i = 0; i < count; ++i) values.push_back(function(i));
  return values;
}

}  // namespace wg::sim
