#include "capture/sim/core/virtual_clock.h"

#include <optional>

#include "platform/thread_usage.h"

namespace wg::capture {
namespace {

using std::chrono::nanoseconds;
using std::chrono::steady_clock;

constexpr std::chrono::microseconds shortest_preemption{5};

struct Departure {
  steady_clock::time_point time;
  platform::ThreadUsage usage;
};

thread_local std::optional<Departure> last_departure;

}  // namespace

// A thread that has slept or waited for input cannot tell that time from time taken from it, and counts it all.
VirtualClock::Arrival VirtualClock::arrive() {
  const steady_clock::time_point now = steady_clock::now();
  if (!last_departure || now - last_departure->time < shortest_preemption) return {now, {}};
  const platform::ThreadUsage usage = platform::thread_usage();
  if (usage.waits != last_departure->usage.waits) return {now, {}};
  return {now, std::max(nanoseconds(), now - last_departure->time - (usage.running - last_departure->usage.running))};
}

void VirtualClock::pause(const Arrival& arrival) {
  if (pauses_++ == 0) time_ += std::max(nanoseconds(), arrival.time - running_since_ - arrival.preempted).count();
}

void VirtualClock::resume() {
  const platform::ThreadUsage usage = platform::thread_usage();
  last_departure = {steady_clock::now(), usage};
  if (--pauses_ == 0) running_since_ = last_departure->time;
}

}  // namespace wg::capture
