#pragma once

#include <cstdint>
#include <string>

namespace wg::run {

// How far a run's processes are just now, all taken together.
struct RunState {
  uint64_t launches = 0;
  uint64_t most_recorded = 0;  // Launches, by one process.
  uint64_t blocks = 0;
  uint64_t blocks_finished = 0;
  uint64_t seconds_left_in_launch = 0;  // The longest.
  uint64_t simulator_steps = 0;
  uint64_t calls_returned = 0;
};

RunState state_of(const std::string& run_folder);

}  // namespace wg::run
