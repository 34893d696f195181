#pragma once

#include <string>
#include <string_view>

namespace wg::record {

struct KernelName {
  std::string bare;       // "tiled": no namespace, template arguments or parameters. This is what -k matches.
  std::string signature;  // "void demo::tiled<32>(float const*, float*)"
};

// A name that is not mangled is its own signature, as other profilers' files give it.
KernelName demangle_kernel(std::string_view mangled);

}  // namespace wg::record
