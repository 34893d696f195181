#pragma once

#include <algorithm>

#include "sim/timing/warp_path.h"

namespace wg::sim {

// How often the slowest warp executes each site, from how often all warps together do.
class Repeats {
 public:
  struct Of {
    double runs = 0;  // By all warps.
    double in_block = 0;
    double in_grid = 0;
    double passes = 1;  // Of the loop around it, each time that a warp enters that.
  };

  Repeats(const GridLoad& grid, size_t sites)
      : blocks_(std::max<double>(1, grid.blocks)), warps_(grid.warps_per_block()), sites_(sites) {}

  const Of& operator[](uint32_t position) const { return sites_[position]; }

  // `takes_from_queue` is for the start of a loop that gets its next piece of work from an atomic.
  const Of& enter(const MachineCost& cost, double runs, bool takes_from_queue) {
    if (cost.starts_function) {
      const double calls = std::max(runs / blocks_ / warps_, std::min(1.0, runs / blocks_));
      scopes_ = {{{runs, calls, std::max(1.0, calls)}, true}};
    }
    scopes_.resize(std::clamp<size_t>(1 + cost.loops - cost.loops_begun.size(), 1, scopes_.size()));
    for (const LoopStart& loop : cost.loops_begun) {
      // The warps that enter a loop share its passes, however few they are. But the first warps to run here empty a
      // queue that all would share on a GPU.
      const bool is_known = loop.entered_from && sites_[*loop.entered_from].runs > 0 && !takes_from_queue;
      const Of entry = is_known ? sites_[*loop.entered_from] : scopes_.back().start;
      const double passes = runs / std::max(1.0, entry.runs);
      scopes_.push_back({{runs, entry.in_block * passes, entry.in_grid * passes, passes}, loop.has_barrier});
    }
    const auto& [start, is_in_step] = scopes_.back();
    // Where warps keep in step, what any one of them executes holds them all up.
    const double share = runs / std::max(1.0, start.runs);
    // Less than once for each block is rather some blocks' work than one warp's.
    const bool holds_up_block = is_in_step && runs >= blocks_;
    const double in_block = holds_up_block ? std::min(start.in_block, runs / blocks_) : start.in_block * share;
    const double slowest = std::max(in_block, runs / blocks_ / warps_);
    const double in_grid = std::max({1.0, slowest, start.in_grid * slowest / start.in_block});
    return sites_[cost.position] = {runs, slowest, in_grid, start.passes};
  }

 private:
  struct Scope {
    Of start{1, 1, 1};
    bool is_in_step = true;
  };

  double blocks_;
  double warps_;
  std::vector<Of> sites_;
  std::vector<Scope> scopes_{1};
};

}  // namespace wg::sim
