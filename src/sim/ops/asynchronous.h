// What the instructions that work outside a thread's program order share. Here each is done at once.
#pragma once

#include "sim/decode/decoder.h"

namespace wg::sim {

// False if it is none of the instructions that commit or await an engine's groups.
bool decode_async_group(Decoder& d, Engine engine);

void decode_bulk_copy(Decoder& d, bool reduces);
void decode_bulk_fill(Decoder& d);
void decode_cancel_response(Decoder& d);
void decode_tensormap(Decoder& d);

}  // namespace wg::sim
