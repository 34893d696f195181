// A Recording made ready to run in place of any block of its domain. One warp does the steps of all, in their order.
#pragma once

#include "sim/exec/warp.h"
#include "sim/unrolled/block_code.h"
#include "sim/unrolled/stream_traffic.h"

namespace wg::sim::unrolled {

class UnrolledBlock {
 public:
  // The block is any of the worker's. Null if there can be no native code.
  static std::unique_ptr<UnrolledBlock> make(Recording recording, const Block& block);
  UnrolledBlock(Recording recording, BlockCode code, const Block& block);

  // False if the block is outside its domain. Otherwise `run` must follow.
  bool admit(const Shape& block) { return recording_.domain.find_terms(block, terms_); }
  // Goes on with up to so many neighbours along x, which the block then becomes. Gives how many.
  uint64_t run(Block& block, uint64_t most_neighbours);

  // Adds the counts of the blocks that it has run.
  void settle(LaunchSums& sums);
  size_t bytes() const;

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  Recording recording_;
  BlockCode code_;
  std::vector<Line> registers_;
  std::vector<Line> scratch_;
  Warp warp_;
  std::vector<StreamTraffic> traffic_;  // Of each stream, if the launch is counted.
  Terms terms_{};
  uint64_t runs_ = 0;
};

// Takes out the steps whose results nothing uses.
void remove_dead_steps(Recording& recording);

}  // namespace wg::sim::unrolled
