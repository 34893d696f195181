#pragma once

#include "sim/decode/decoder.h"

namespace wg::sim {

// False if the cvt has none of the types e2m1x2, e2m3x2, e3m2x2 and ue8m0x2.
bool decode_if_small_floats(Decoder& d);

}  // namespace wg::sim
