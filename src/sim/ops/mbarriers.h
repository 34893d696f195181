// mbarrier, and its uses by the instructions that signal one when they complete.
#pragma once

#include "sim/decode/decoder.h"

namespace wg::sim {

void decode_mbarrier(Decoder& d);

void emit_mbarrier(Decoder& d, MbarrierAction action, const Address& address, Value operand,
                   std::optional<Value> result = {});

// For st.async and red.async. True if they signal an mbarrier.
bool accept_transaction(Decoder& d);
void complete_transaction(Decoder& d, const Address& mbarrier, uint32_t bytes);

// The same for one lane, inside a handler. `access` is from new_mbarrier_access.
void complete_transaction(const Op* op, Warp& warp, uint32_t lane, uint32_t access, uint32_t mbarrier, uint32_t bytes);
uint32_t new_mbarrier_access(Decoder& d);

}  // namespace wg::sim
