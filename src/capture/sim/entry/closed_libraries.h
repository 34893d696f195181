// NVIDIA's closed libraries hold only machine code, so they cannot be simulated. Loading one is harmless; the calls
// that set one up are made to fail, and to say why.
#pragma once

#include <string_view>

namespace wg::capture {

struct ClosedEntry {
  std::string_view function;
  std::string_view library;
  int failure;  // The library's own code for "could not be set up".
};

const ClosedEntry* find_closed_entry(std::string_view function);
int refuse_closed_entry(const ClosedEntry* entry) noexcept;

// Its name, or nothing for any other file.
std::string_view closed_library_at(std::string_view path);

}  // namespace wg::capture
