// What ptxas can know of one function before it runs: who writes and reads each register, and what its loops do.
// Sites are numbered from 0, in the order of the function's blocks.
#pragma once

#include <span>

#include "ptx/flow.h"

namespace wg::sim {

// The operands that an instruction reads, apart from its guard.
std::span<const ptx::Operand> inputs_of(const ptx::Instruction& instruction);
// Null if it writes no register.
const ptx::Operand* output_of(const ptx::Instruction& instruction);

class Dataflow {
 public:
  static constexpr uint32_t none = UINT32_MAX;

  struct Loop {
    uint32_t begin;
    uint32_t end;
    uint32_t entered_from;  // The site before it, if that leads into it.
  };

  Dataflow(const ptx::Body& body, std::span<const ptx::BasicBlock> blocks, bool is_kernel);

  uint32_t size() const { return code_.size(); }
  const ptx::Instruction& at(uint32_t site) const { return *code_[site]; }
  uint32_t block_of(uint32_t site) const { return facts_[site].block; }
  // Inner ones come before those around them.
  std::span<const Loop> loops() const { return loops_; }
  const Loop* loop_around(uint32_t site) const {
    return facts_[site].loop == none ? nullptr : &loops_[facts_[site].loop];
  }

  // The site that sets the operand, if it is a register that no other sets.
  uint32_t writer_of(const ptx::Operand& operand) const;
  std::span<const uint32_t> writers_of(uint32_t reg) const { return registers_[reg].writers; }
  // Those that read the site's result. Empty if other sites write its register too.
  std::span<const uint32_t> readers_of(uint32_t site) const;

  std::optional<int64_t> constant_in(const ptx::Operand& operand) const;
  // Whether all lanes of a warp have one value.
  bool is_uniform(const ptx::Operand& operand) const;
  // The bits in which the lanes of a half-warp may differ, if the block's width is a multiple of that.
  uint64_t bits_by_lane(const ptx::Operand& operand) const;
  bool is_invariant(const ptx::Operand& operand, const Loop& loop) const;
  // It computes the same in every pass of its loop, and so is moved out.
  bool is_hoisted(uint32_t site) const { return facts_[site].is_hoisted; }

 private:
  struct Register {
    std::vector<uint32_t> writers;
    std::vector<uint32_t> readers;
  };

  struct Facts {
    uint32_t block;
    uint32_t loop = none;
    uint64_t bits_by_lane = UINT64_MAX;
    bool is_uniform = false;
    bool is_hoisted = false;
  };

  void find_loops(std::span<const ptx::BasicBlock> blocks);
  uint64_t bits_by_lane_of(const ptx::Instruction& pure) const;
  void classify(uint32_t site, bool is_kernel);

  std::vector<const ptx::Instruction*> code_;
  std::vector<Facts> facts_;
  std::vector<Register> registers_;
  std::vector<Loop> loops_;
};

}  // namespace wg::sim
