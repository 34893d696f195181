// What one execution of a PTX instruction costs once ptxas has compiled it, as far as PTX lets us guess.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace wg::sim {

// Machine instructions, by pipe. In a loop that ptxas unrolls, they may be fractions.
struct InstructionMix {
  float alu = 0;
  float fma = 0;
  float fp64 = 0;
  float xu = 0;
  float imad = 0;  // Integer multiplications.
  float fp16 = 0;
  float lsu = 0;
  float texture = 0;
  float other = 0;
  float move = 0;  // On whichever pipe is free.
  // Which pipe these take depends on the GPU.
  float int_to_float = 0;
  float wide_conversions = 0;

  void add(const InstructionMix& more, float times = 1) {
    for (const auto pipe :
         {&InstructionMix::alu, &InstructionMix::fma, &InstructionMix::fp64, &InstructionMix::xu, &InstructionMix::imad,
          &InstructionMix::fp16, &InstructionMix::lsu, &InstructionMix::texture, &InstructionMix::other,
          &InstructionMix::move, &InstructionMix::int_to_float, &InstructionMix::wide_conversions})
      this->*pipe += times * more.*pipe;
  }

  float total() const {
    return alu + fma + fp64 + xu + imad + fp16 + lsu + texture + other + move + int_to_float + wide_conversions;
  }
};

// Additions, multiplications and multiply-adds.
using Operations = std::array<uint8_t, 3>;

// What a warp waits for after the instruction.
enum class Wait : uint8_t { nothing, arithmetic, on_chip, memory, tensor, branch, barrier, fence, copies };

struct LoopStart {
  std::optional<uint32_t> entered_from;  // A site that runs whenever the loop is entered.
  bool has_barrier = false;
};

// Sites are named by their positions in the Program.
struct MachineCost {
  InstructionMix instructions;
  // Of each thread, where they are not what the PTX says.
  std::optional<Operations> singles;
  std::optional<Operations> doubles;

  Wait wait = Wait::nothing;
  float chain = 0;         // How many of its instructions each need the one before, besides those in double precision.
  float double_chain = 0;  // And how many of those.

  uint32_t position = 0;
  std::vector<uint32_t> sources;  // The sites that produce its operands.
  std::optional<uint32_t> after;  // A store that it may not pass.
  uint8_t loaded_words = 0;       // The registers that a load holds while it is in flight.
  bool starts_block = false;      // ptxas moves nothing up past here.
  bool starts_function = false;
  bool is_carried = false;             // A copy for the next pass of a loop, which needs its value now.
  uint32_t loops = 0;                  // How many it is in.
  std::vector<LoopStart> loops_begun;  // The outermost first.
  uint8_t passes_together = 1;         // Of a loop that ptxas unrolls, whose loads are then in flight at once.

  // In an `if` that has no branch, the site at its start. Each warp that gets there issues this one too.
  std::optional<uint32_t> guarded_at;
  bool is_speculated = false;  // Each thread there executes it too, since it only serves a further condition.

  uint8_t merged_passes = 1;  // A shared load that becomes one wider load for so many passes of such a loop.
  uint8_t merged_bytes = 0;
  bool is_by_half_warps = false;  // Each half of the warp provably has one address for it.
  bool is_combined = false;       // An atomic that one lane does for its whole warp.
  bool is_retried = false;        // An atomic that becomes a loop around a compare-and-swap.
};

}  // namespace wg::sim
