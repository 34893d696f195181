// CUDA arrays. Their layout is opaque to programs, and here it is plain rows.
#pragma once

#include <driver_types.h>
#include <texture_types.h>

#include "sim/texture/texture.h"

namespace wg::capture {

struct Array {
  cudaChannelFormatDesc channels;
  cudaExtent extent;  // As the program gave it, with zeros for the dimensions that it lacks.
  unsigned flags;
  sim::TexelFormat format;
  sim::TexelGrid grid;
};

}  // namespace wg::capture
