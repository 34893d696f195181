// Ends a run before the program would: at --time-limit, for ncu's --kill, and after a Ctrl-C that the program cannot
// act on because it is waiting for the simulator, as Python is.
#pragma once

#include <chrono>
#include <optional>

#include "run/backend.h"
#include "run/plan.h"
#include "run/run_state.h"

namespace wg::run {

class EarlyEnd {
 public:
  EarlyEnd(const Run& run, const Plan& plan) : run_(run), plan_(plan) {}

  void on_interrupt();
  void on_tick(uint32_t program);

  // Once the program has ended: ends what it had started, and settles the status that warpglass is to exit with.
  void finish(platform::Outcome& outcome) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Interrupt {
    Clock::time_point time;
    RunState state;
  };

  bool has_all_launches();
  bool is_waiting_for_simulator();

  const Run& run_;
  const Plan& plan_;
  std::optional<Interrupt> interrupt_;
  std::optional<Clock::time_point> asked_to_end_;
  std::optional<Clock::time_point> reached_count_;
  bool is_planned_ = false;
};

}  // namespace wg::run
