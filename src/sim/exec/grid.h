// What the threads that run one launch have in common.
#pragma once

#include <atomic>
#include <mutex>

#include "sim/exec/program.h"
#include "sim/exec/sampling.h"

namespace wg::sim {

class DryGrid;

// Of a block in its grid, or a thread in its block, from its number.
inline Shape index_in(const Shape& shape, uint64_t number) {
  if (number < shape[0]) return {static_cast<uint32_t>(number), 0, 0};
  const uint64_t row = number / shape[0];
  return {static_cast<uint32_t>(number % shape[0]), static_cast<uint32_t>(row % shape[1]),
          static_cast<uint32_t>(row / shape[1])};
}

struct Grid {
  const Program& program;
  const LaunchConfig& config;
  DeviceMemory& memory;
  Observer* observer = nullptr;        // Besides the counters.
  DryGrid* dry = nullptr;              // Only in a dry run.
  const Op* ops = program.ops.data();  // A dry run has its own copy.
  uint64_t workspace = 0;              // For grid barriers.
  // Only in a repeated launch: the result that it will have. Its own sums are then incomplete, and go unused.
  const LaunchResult* counted = nullptr;
  // One host thread runs it, and no other launch is running. It changes only while that thread is the only one.
  bool has_memory_to_itself = false;

  std::optional<Sampling> sampling;  // With it, the next two are positions in its order.

  // Blocks are handed out in whole clusters and in order, so one that waits for an earlier block never waits in vain.
  std::atomic<uint64_t> next_block = 0;
  std::atomic<uint64_t> end_block = 0;  // A fault lowers it: earlier blocks still run, and may fault first.
  std::atomic<uint64_t> blocks_done = 0;
  std::atomic<bool> faulted = false;
  std::atomic<bool> has_finished_block = false;  // Kept up only in a cooperative launch.
  std::atomic<uint32_t> workers_advancing = 0;
  uint32_t blocks_per_claim = 1;
  std::atomic<uint64_t> interims_wanted = 0;

  std::mutex callbacks;  // Also guards each Worker's `interim`, and the children.
  std::vector<ChildLaunch> children;
};

}  // namespace wg::sim
