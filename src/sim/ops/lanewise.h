// Makes an instruction out of a function of one lane's operands.
#pragma once

#include <type_traits>
#include <utility>

#include "sim/decode/decoder.h"
#include "sim/exec/warp.h"

namespace wg::sim {

// A function that takes this first gets Op::mode.
struct Mode {
  uint16_t bits;
  bool has(uint16_t flag) const { return (bits & flag) != 0; }
};

template <class T>
T read_lane(const Warp& warp, Slot slot, uint32_t lane) {
  if constexpr (std::is_same_v<T, bool>)
    return has_lane(warp.predicate(slot), lane);
  else if constexpr (sizeof(T) < sizeof(uint32_t))
    return static_cast<T>(warp.row<uint32_t>(slot)[lane]);
  else
    return warp.row<T>(slot)[lane];
}

template <class T>
void write_lane(const Warp& warp, Slot slot, uint32_t lane, T value) {
  if constexpr (std::is_same_v<T, bool>)
    warp.predicate(slot) = (warp.predicate(slot) & ~lane_bit(lane)) | Mask{value} << lane;
  else if constexpr (sizeof(T) < sizeof(uint32_t))
    warp.row<int32_t>(slot)[lane] = +value;
  else
    warp.row<T>(slot)[lane] = value;
}

template <class T>
constexpr ptx::Type type_of() {
  using enum ptx::TypeKind;
  if (std::is_same_v<T, bool>) return ptx::pred;
  return {std::is_floating_point_v<T> ? ieee_float : std::is_signed_v<T> ? signed_integer : untyped, sizeof(T) * 8};
}

template <bool takes_mode, class Result, class... Sources>
struct Signature {
  static constexpr std::array<ptx::Type, 1 + sizeof...(Sources)> types{type_of<Result>(), type_of<Sources>()...};

  template <auto function, size_t... index>
  static void run(const Op& op, const Warp& warp, std::index_sequence<index...>) {
    const std::array<Slot, sizeof...(Sources) + 1> slots{op.slot[index + 1]..., op.slot[0]};
    for (const uint32_t lane : Lanes(warp.active)) {
      if constexpr (takes_mode) {
        write_lane(warp, slots.back(), lane, function(Mode{op.mode}, read_lane<Sources>(warp, slots[index], lane)...));
      } else {
        write_lane(warp, slots.back(), lane, function(read_lane<Sources>(warp, slots[index], lane)...));
      }
    }
  }
};

template <class Result, class... Sources>
Signature<false, Result, Sources...> signature_of(Result (*)(Sources...));
template <class Result, class... Sources>
Signature<true, Result, Sources...> signature_of(Result (*)(Mode, Sources...));

template <auto function>
void run_lanes(const Op& op, const Warp& warp) {
  using Operands = decltype(signature_of(function));
  Operands::template run<function>(op, warp, std::make_index_sequence<Operands::types.size() - 1>());
}

template <auto function>
const Op* lanewise(const Op* op, Warp& warp) {
  run_lanes<function>(*op, warp);
  return run_next(op, warp);
}

// A handler with the types of its result and sources.
struct Formula {
  Handler run;
  std::span<const ptx::Type> types;
};

template <auto function>
constexpr Formula formula{lanewise<function>, decltype(signature_of(function))::types};

// Emits the formula over the instruction's operands, in their order.
void compute(Decoder& decoder, const Formula& formula, uint16_t mode = 0);

Step copy_step(Value to, Value from, Width width);
void emit_copy(Decoder& decoder, Value to, Value from);
const Op* run_invert_predicate(const Op* op, Warp& warp);

// `make` is called with a zero of the C++ type, and returns a Formula or a Handler.
template <class Make>
auto by_width(const Decoder& decoder, ptx::Type type, Make make) {
  decoder.require(type != ptx::pred && type.bits <= 64, "its type");
  return type.bits == 64 ? make(uint64_t{}) : make(uint32_t{});
}

template <class Make>
auto by_word(const Decoder& decoder, ptx::Type type, Make make) {
  decoder.require(type.bits == 32 || type.bits == 64, "its type");
  if (type.bits == 64) return type.is_signed() ? make(int64_t{}) : make(uint64_t{});
  return type.is_signed() ? make(int32_t{}) : make(uint32_t{});
}

template <class Make>
auto by_integer(const Decoder& decoder, ptx::Type type, Make make) {
  if (type.bits == 16) return type.is_signed() ? make(int16_t{}) : make(uint16_t{});
  return by_word(decoder, type, make);
}

}  // namespace wg::sim
