// Which of a grid's blocks to run, and in what order, where a budget of instructions may not cover them all.
//
// Blocks run in rounds, each sized by what the earlier ones cost. Only counts decide, so a sample repeats exactly.
// In a launch with clusters, each block here is a whole cluster.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/launch.h"

namespace wg::sim {

class Sampling {
 public:
  // Blocks that may wait for each other must run in order, and in whole waves.
  Sampling(const LaunchConfig& config, bool polls);

  // Waves are spread over the grid, starting in its middle, and the first wave's blocks over that wave. Wherever the
  // budget ends, the blocks so far thus stand for all.
  uint64_t block_at(uint64_t position) const;

  // The position at which the next round ends; `done` itself if there is to be none.
  uint64_t end_of_round(uint64_t done, uint64_t instructions) const;

  // A few waves may be unlike the others, as where half of a grid has nothing to do. So the positions from `done` on
  // become a survey: single blocks of waves that have not run. Returns how many it has, which may be none.
  uint64_t begin_survey(uint64_t done);
  // How many average blocks of the grid the sample and the survey are worth, given the instructions of the whole sample
  // and of each surveyed block.
  double worth_of(uint64_t sampled, std::span<const uint64_t> surveyed) const;

 private:
  uint64_t waves_begun() const { return (survey_start_ - 1) / wave_blocks_ + 1; }

  uint64_t blocks_;
  uint64_t wave_blocks_;
  uint64_t whole_waves_;
  uint64_t budget_;
  bool polls_;
  uint64_t wave_stride_;
  uint64_t survey_start_ = UINT64_MAX;
  std::vector<uint32_t> first_wave_;  // Its places, in the order in which they run.
};

}  // namespace wg::sim
