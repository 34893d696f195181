// The calling thread's stack, cheaply enough to ask for it at each launch.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace wg::platform {

constexpr uint64_t mixed(uint64_t digest, uint64_t value) {
  digest = (digest ^ value) * 0x9E3779B97F4A7C15;
  return digest ^ (digest >> 29);
}

// For one thread at a time.
class StackWalker {
 public:
  // An address within each call, innermost first. It stops short of a Python interpreter, whose frames say more.
  const std::vector<uint64_t>& calls();

 private:
  std::vector<uint64_t> calls_;
  // Where an earlier walk found the next return address, by a digest of its start and of the addresses so far.
  std::unordered_map<uint64_t, uint64_t> next_slots_;
  // Where the last walk began, and each slot that it read with what that held.
  uint64_t last_base_ = 0;
  std::vector<std::pair<uint64_t, uint64_t>> last_slots_;
};

// Whether the calling thread is on its own stack, and not on a coroutine's, with so many bytes of it left.
bool has_stack_room(uint64_t bytes);

struct PythonFrame {
  std::string function;
  std::string file;
  uint32_t line;
};

// These read CPython 3.9 to 3.14 on Linux, and find no frames anywhere else. They take no lock, not even the GIL.
std::vector<PythonFrame> python_frames();  // Innermost first.
uint64_t digest_of_python_frames();        // Much quicker.

}  // namespace wg::platform
