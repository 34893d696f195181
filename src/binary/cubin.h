// What ptxas decided for each kernel of a cubin.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "binary/elf_file.h"

namespace wg::binary {

struct KernelResources {
  uint32_t registers = 0;     // For each thread.
  uint32_t shared_bytes = 0;  // Static, without the part that the driver reserves.
  uint32_t local_bytes = 0;   // Each thread's stack: arrays and spills, with those of the functions that it calls.

  friend bool operator==(const KernelResources&, const KernelResources&) = default;
};

// By mangled name. Throws Malformed.
std::map<std::string, KernelResources, std::less<>> kernels_in(const ElfFile& cubin);

// Whether a kernel, or a function that it calls, calls one of the driver's, such as vprintf. Throws Malformed.
bool may_call(const ElfFile& cubin, std::string_view kernel, std::string_view external);

}  // namespace wg::binary
