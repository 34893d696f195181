#include "run/early_end.h"

#include <set>
#include <thread>
#include <utility>

#include "platform/self.h"

namespace wg::run {
namespace {

using namespace std::chrono_literals;

// For a simulating process to record its last estimate and flush its output.
constexpr uint64_t notice_ns = 100'000'000;
constexpr auto grace_period = 2s;

}  // namespace

void EarlyEnd::on_interrupt() {
  if (!interrupt_) interrupt_ = {Clock::now(), state_of(run_.folder)};
}

void EarlyEnd::on_tick(uint32_t program) {
  const bool by_force = asked_to_end_.has_value();
  if (by_force && Clock::now() - *asked_to_end_ < grace_period) return;
  if (!by_force) {
    const bool is_at_time_limit =
        run_.options.deadline != 0 && platform::wall_clock_ns() >= run_.options.deadline + notice_ns;
    is_planned_ = is_at_time_limit || has_all_launches();
    if (!is_planned_ && !is_waiting_for_simulator()) return;
    if (is_at_time_limit) run_.notes.evidence(evidence::TimeLimit{plan_.time_limit.value_or(0)});
    asked_to_end_ = Clock::now();
  }
  std::set<uint32_t> all{program};
  for (const platform::RunningProcess& process : run_.processes()) all.insert(process.id);
  for (const uint32_t process : all) platform::end_process(process, by_force);
}

void EarlyEnd::finish(platform::Outcome& outcome) const {
  if (!asked_to_end_) return;
  while (!run_.processes().empty() && Clock::now() - *asked_to_end_ < grace_period) std::this_thread::sleep_for(10ms);
  platform::kill_processes_with(run_.mark());
  // Whatever status the program has comes from our signal.
  outcome = is_planned_ ? platform::Outcome{} : platform::interrupted_outcome();
}

// The last launch's counts may follow its record.
bool EarlyEnd::has_all_launches() {
  if (!plan_.ends_at_count) return false;
  if (!reached_count_ && state_of(run_.folder).most_recorded >= run_.options.filter.count)
    reached_count_ = Clock::now();
  return reached_count_ && Clock::now() - *reached_count_ >= grace_period / 4;
}

// A debugger takes Ctrl-C too, but then the simulator stands still.
bool EarlyEnd::is_waiting_for_simulator() {
  if (!interrupt_) return false;
  const RunState state = state_of(run_.folder);
  const auto waited = Clock::now() - interrupt_->time;
  if (waited < grace_period / 4) interrupt_->state.simulator_steps = state.simulator_steps;
  if (waited < grace_period) return false;
  const RunState before = std::exchange(interrupt_, std::nullopt)->state;
  return state.calls_returned == before.calls_returned && state.simulator_steps != before.simulator_steps;
}

}  // namespace wg::run
