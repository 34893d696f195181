// The process's one clock. It runs with real time while every thread is in the program's own code. While any is in a
// CUDA call, where it may be waiting for the simulator, it moves only by modelled costs.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace wg::capture {

class VirtualClock {
 public:
  // When a thread left the program's code, and how long it had been kept from running, by the simulator's threads
  // among others.
  struct Arrival {
    std::chrono::steady_clock::time_point time;
    std::chrono::nanoseconds preempted;
  };

  // Needs no lock, and comes before waiting for one.
  static Arrival arrive();

  explicit VirtualClock(uint64_t start) : time_(start) {}

  void pause(const Arrival& arrival);
  void resume();

  // As of the last pause.
  uint64_t now() const { return time_; }

  // While paused.
  void spend(uint64_t cost) { time_ += cost; }
  void reach(uint64_t time) { time_ = std::max(time_, time); }

 private:
  uint64_t time_;
  int pauses_ = 0;
  std::chrono::steady_clock::time_point running_since_ = std::chrono::steady_clock::now();
};

}  // namespace wg::capture
