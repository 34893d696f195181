// One lookup in a texture: which texels it reads, and what they are worth. The rules are those of the CUDA Programming
// Guide's appendix on texture fetching.
#pragma once

#include <cstddef>
#include <span>

#include "sim/texture/texture.h"

namespace wg::sim {

using Texel = std::array<uint32_t, 4>;  // The bits of each channel: an integer, or a single-precision real.

struct Lookup {
  uint32_t dimensions = 1;
  bool is_cube = false;
  bool is_exact = false;  // The coordinates are whole texels, and nothing is blended.
  bool gathers = false;
  std::array<double, 3> at{};
  uint32_t layer = 0;
  float level = 0;
};

struct Tap {
  uint64_t address;  // 0 for the border.
  float weight;
};

// At most the corners of a cube in each of two levels.
struct Taps {
  std::array<Tap, 16> list;
  uint32_t count = 0;
};

// Those of a gather are the four around the point, with x changing first.
void find_taps(const Texture& texture, const Lookup& lookup, Taps& taps);

// Most lookups read just the nearest texel, and can be made many at once: each address starts at its layer, and
// moves along each axis in turn. The coordinates are integers if the lookup is exact, and otherwise floats.
bool reads_nearest(const Texture& texture, const Lookup& lookup);
void step_along(const Texture& texture, const Lookup& lookup, uint32_t axis, const void* coordinates,
                std::span<uint64_t> addresses);

// Null stands for the border.
Texel texel_from(const Texture& texture, const std::byte* bytes);

}  // namespace wg::sim
