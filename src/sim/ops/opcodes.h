// Each family of instructions is one file in this folder, which ends with a table of its opcodes. An opcode's decoding
// function reads the modifiers and emits steps whose handlers are plain code, a lane at a time. That is all that an
// instruction needs; ../fast may also have a vector version of it.
#pragma once

#include <span>

#include "sim/decode/decoder.h"

namespace wg::sim {

// Tells apart opcodes of the same name, by the instruction's last type.
enum class Domain : uint8_t { any, integer, real, half };

struct Opcode {
  std::string_view name;
  void (*decode)(Decoder&);
  std::optional<Counter> pipe;  // The function may change it.
  Domain domain = Domain::any;
};

using Opcodes = std::span<const Opcode>;

Opcodes async_opcodes();
Opcodes atomic_opcodes();
Opcodes barrier_opcodes();
Opcodes bit_opcodes();
Opcodes call_opcodes();
Opcodes collective_opcodes();
Opcodes comparison_opcodes();
Opcodes control_opcodes();
Opcodes conversion_opcodes();
Opcodes half_opcodes();
Opcodes integer_opcodes();
Opcodes load_store_opcodes();
Opcodes matrix_opcodes();
Opcodes move_opcodes();
Opcodes real_opcodes();
Opcodes texture_opcodes();
Opcodes video_opcodes();

struct Family {
  std::string_view title;
  Opcodes opcodes;
};

std::vector<Family> opcode_families();

const Opcode* find_opcode(const ptx::Instruction& instruction);

}  // namespace wg::sim
