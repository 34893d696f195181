// In most large grids, nearly all blocks take the same branches and touch shared memory alike, and their global
// addresses move evenly with their index. So a worker records one block, and keeps only the instructions that depend on
// data. Those run, without a branch or a barrier, in place of each block that is shown to be like the recorded one. All
// other counts are the recorded ones, times the blocks.
#pragma once

#include <memory>
#include <vector>

#include "sim/exec/op.h"

namespace wg::sim {

class Block;
class LaunchSums;
struct Grid;

namespace unrolled {

class Recorder;
class UnrolledBlock;

// One worker's, for one launch and its repeats.
class Unroller {
 public:
  Unroller();
  ~Unroller();

  // For a block that has its number and its first warp's slot: what that warp alone is to run, or null.
  const Op* stand_in_for(const Block& block);
  // For any other, once it has been started: the Ops that its warps are to run, or null for the usual ones.
  const Op* ops_to_record(const Block& block);

  void settle(LaunchSums& sums);

  // Its blocks hold the values of parameters and constants. The worker ran so many in the launch before.
  void begin_repeat(bool has_other_inputs, uint64_t blocks_before);
  size_t bytes() const;

  // Those that had no stand-in.
  uint64_t ordinary_blocks() const { return ordinary_blocks_; }

 private:
  static const Op* run_stand_in(const Op* op, Warp& warp);
  static const Op* run_recorded(const Op* op, Warp& warp);
  uint64_t blocks_to_come(const Grid& grid) const;
  bool is_worth_recording(const Block& block) const;
  void finish_recording(const Block& block);

  std::vector<std::unique_ptr<UnrolledBlock>> blocks_;
  UnrolledBlock* chosen_ = nullptr;
  std::unique_ptr<Recorder> recorder_;
  std::vector<Op> recorded_ops_;
  uint64_t ordinary_blocks_ = 0;
  uint64_t next_attempt_ = 0;  // When there have been so many.
  uint64_t fresh_since_ = 0;   // So many had other inputs.
  uint64_t blocks_of_repeats_ = 0;
};

}  // namespace unrolled
}  // namespace wg::sim
