// printf for a format and arguments that lie in device memory.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace wg::sim {

using DeviceReader = std::function<uint64_t(uint64_t address, uint32_t bytes)>;

struct Printed {
  std::string text;
  uint32_t arguments = 0;
};

std::string read_device_string(const DeviceReader& read, uint64_t address, size_t longest = 1 << 20);

// The arguments follow each other from `arguments` on, each aligned to its size. What is not a conversion that CUDA
// knows, such as %n, is printed as it stands.
Printed format_device_printf(std::string_view pattern, uint64_t arguments, const DeviceReader& read);

}  // namespace wg::sim
