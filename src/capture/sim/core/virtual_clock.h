// The process's one clock. It runs with real time while every thread is in the program's own code. While any is in a
// CUDA call, where it may be waiting for the simulator, it moves only by modelled costs.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace wg::capture {

class VirtualClock {
 public:
  explicit VirtualClock(uint64_t start) : time_(start) {}

  uint64_t now() const {
    if (pauses_ > 0) return time_;
    return time_ + std::chrono::nanoseconds(std::chrono::steady_clock::now() - running_since_).count();
  }

  void pause() {
    time_ = now();
    ++pauses_;
  }
  void resume() {
    if (--pauses_ == 0) running_since_ = std::chrono::steady_clock::now();
  }

  // While paused.
  void spend(uint64_t cost) { time_ += cost; }
  void reach(uint64_t time) { time_ = std::max(time_, time); }

 private:
  uint64_t time_;
  int pauses_ = 0;
  std::chrono::steady_clock::time_point running_since_ = std::chrono::steady_clock::now();
};

}  // namespace wg::capture
