// The host threads of one launch: the calling thread, and the helpers that it starts.
#pragma once

#include <algorithm>
#include <chrono>
#include <future>
#include <list>

#include "sim/exec/worker.h"

namespace wg::sim {

// How many a launch may use, and whether it is worth starting them at once.
uint64_t host_threads_for(const LaunchConfig& config);
bool is_worth_threads(const LaunchConfig& config, uint64_t blocks);
inline uint64_t blocks_per_claim(uint64_t blocks, uint64_t threads) {
  return std::clamp<uint64_t>(blocks / threads / 32, 1, 64);
}

class WorkerPool {
 public:
  explicit WorkerPool(Grid& grid);

  // Runs the whole grid, or the sample that its budget allows.
  LaunchResult run();
  // For a grid that has been counted, any number of times. Nothing unless it stopped early.
  std::optional<LaunchResult> repeat(bool has_other_inputs);

  const std::list<Worker>& workers() const { return workers_; }

 private:
  using Clock = std::chrono::steady_clock;

  void run_until(uint64_t end);
  bool needs_checkpoints() const { return threads_ > 1 || grid_.config.progress || grid_.config.start_children; }
  void start_clock();
  void note_company();
  bool may_be_quicker_alone() const;
  bool is_quicker_alone(Clock::duration elapsed) const;
  void start_helpers();
  void checkpoint();
  void report_progress();
  void give_interim();
  bool is_stalled() const { return grid_.program.polls && grid_.workers_advancing == 0; }
  void start_awaited_children();
  uint64_t instructions_so_far() const;
  double survey(Sampling& sampling);
  LaunchResult gather(std::optional<double> blocks_worth = {});

  Grid& grid_;
  const uint64_t blocks_ = volume_of(grid_.config.grid);
  uint64_t threads_ = host_threads_for(grid_.config);
  Clock::time_point start_;
  Clock::time_point next_progress_;
  uint32_t stalled_checkpoints_ = 0;  // In a row.
  std::list<Worker> workers_;
  std::vector<std::future<void>> helpers_;
};

}  // namespace wg::sim
