#pragma once

#include <cuda.h>

#include "capture/sim/core/call.h"

namespace wg::capture {

// Both throw ApiError for channels that no texture can have.
sim::TexelFormat format_of(const Call& call, const cudaChannelFormatDesc& channels);
cudaChannelFormatDesc channels_of(const Call& call, CUarray_format format, unsigned count);

}  // namespace wg::capture
