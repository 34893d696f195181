#pragma once

#include <memory>
#include <string>

#include "ptx/body.h"
#include "sim/image.h"

namespace wg::sim {

struct SourceLine {
  std::string_view file;
  uint32_t line = 0;
  std::shared_ptr<const std::string> calls;  // Those outside the toolkit's headers through which it was inlined.
};

// For each of the body's locations, the innermost line outside the toolkit's headers, or its own if there is none.
std::vector<SourceLine> credited_lines(const Image& image, uint32_t unit, const ptx::Body& body);

}  // namespace wg::sim
