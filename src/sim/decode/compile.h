// From PTX to a Program: decode.cpp turns each function into IR, the passes below optimise that, registers.cpp gives
// its values their slots, and compile.cpp lays it out as Ops.
#pragma once

#include "ptx/body.h"
#include "sim/decode/ir.h"

namespace wg::sim {

// An observed Program has the fast paths for arithmetic alone. Throws ptx::Error.
Program compile(const Image& image, uint32_t function, FastPaths fast_paths, bool is_observed);

// Appends a routine's segments to the kernel. `body` must outlive the kernel.
void decode_routine(ir::Function& kernel, uint32_t routine, const ptx::Body& body);

// What is known of a value wherever it is used: its lowest `count` bits.
struct LowBits {
  uint8_t count = 0;
  uint8_t bits = 0;
  friend bool operator==(LowBits, LowBits) = default;
};

// For each Value, from the segments of one routine. Empty for one that they do not set.
std::vector<std::optional<LowBits>> find_low_bits(const ir::Function& kernel, std::span<const ir::Segment> segments);

void merge_shared_accesses(ir::Function& kernel, std::span<ir::Segment> segments);

// For each Value, how often it is among the instructions' results, or among their sources.
std::vector<uint32_t> count_mentions(const ir::Function& kernel, std::vector<Value> ir::Instruction::*among);

// Before any other pass. Nothing if what it loads may choose a branch or an address.
std::optional<DecidingInputs> find_deciding_inputs(const ir::Function& kernel);

// Takes out the instructions whose results are the same in every block, in an order in which they can run.
std::vector<ir::Instruction> hoist_invariants(ir::Function& kernel);

// The constants, and the results of those instructions.
std::vector<bool> find_invariants(const ir::Function& kernel, const std::vector<ir::Instruction>& hoisted);

// Afterwards, some instructions can only be run by the fast paths of this level.
void group_accesses(ir::Function& kernel, const std::vector<ir::Instruction>& hoisted, FastPaths level);

void remove_dead_code(ir::Function& kernel);

// Makes the warps of a block take turns in each loop that loads from global memory and has no barrier.
void mark_shared_loops(ir::Function& kernel);

// Makes each branch around one segment set lanes aside, as a guard does, rather than split the warp.
void shorten_ifs(ir::Function& kernel);

struct RegisterPlan {
  enum class Lifetime : uint8_t {
    unused,
    fixed,      // Set before the first block.
    temporary,  // Dead between segments, so it shares its slot.
    lasting,
  };

  std::vector<Slot> slots;  // For each Value.
  std::vector<Lifetime> lifetimes;
  uint32_t bytes = 0;
};

RegisterPlan plan_registers(const ir::Function& kernel, const std::vector<ir::Instruction>& hoisted);

// The lasting values that some path reads before it writes them.
std::vector<Value> find_uninitialised(const ir::Function& kernel, const RegisterPlan& plan);

// What the decoder knew of a Program's Ops, kept for native code and for observers.
struct JitInput {
  const Image* image;
  std::vector<ir::Instruction> code;  // For each Op. One that the layout added has no opcode.
  std::vector<ir::ValueInfo> values;
  RegisterPlan plan;
  std::vector<uint32_t> segment_starts;  // And the end of the last.
};

// It has no slots yet.
Op op_of(const ir::Instruction& instruction, FastPaths level, bool is_observed);

}  // namespace wg::sim
