// What the handlers of builtins work with.
#pragma once

#include "sim/exec/access.h"
#include "sim/ops/builtins.h"
#include "sim/ops/device_printf.h"

namespace wg::sim {

// One lane's call of a builtin.
class Invocation {
 public:
  Invocation(const Op* op, Warp& warp, uint32_t lane) : op_(op), warp_(warp), lane_(lane) {}

  uint64_t argument(size_t index) const {
    const Routine::Span span = op_->detail<CallSite>().arguments[index];
    return word(span.offset) | (span.bytes == 8 ? uint64_t{word(span.offset + 4)} << 32 : 0);
  }

  Shape shape(size_t index) const {
    const uint32_t offset = op_->detail<CallSite>().arguments[index].offset;
    return {word(offset), word(offset + 4), word(offset + 8)};
  }

  void set_result(uint64_t value) const {
    for (const Routine::Span span : op_->detail<CallSite>().results) {
      if (span.bytes > 0) word(span.offset) = value;
      if (span.bytes == 8) word(span.offset + 4) = value >> 32;
    }
  }

  uint64_t load(uint64_t address, uint32_t bytes) const {
    uint64_t value = 0;
    for (uint32_t i = 0; i < bytes; ++i) {
      value |= static_cast<uint64_t>(*locate_bytes(op_, warp_, lane_, address + i, 1)) << 8 * i;
    }
    return value;
  }

  std::string text(size_t index) const {
    return read_device_string([this](uint64_t address, uint32_t bytes) { return load(address, bytes); },
                              argument(index));
  }

 protected:
  uint32_t& word(uint32_t offset) const {
    const uint32_t address = warp_.row<uint32_t>(op_->slot[0])[lane_] + offset;
    warp_.local.note_write(address);
    return warp_.local.word(lane_, address);
  }

  const Op* op_;
  Warp& warp_;
  uint32_t lane_;
};

struct Builtin {
  std::string_view name;
  std::string_view arguments;  // A letter for each: `w` for one or two words, `s` for a dim3.
  Handler run;
};

// Those of the device runtime, without the prefix and the suffix that their symbols have.
std::span<const Builtin> device_runtime_builtins();

// As malloc and free in device code. 0, and false, if they fail.
uint64_t allocate_on_device(const Warp& warp, uint64_t bytes);
bool release_on_device(const Warp& warp, uint64_t address);

}  // namespace wg::sim
