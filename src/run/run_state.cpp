#include "run/run_state.h"

#include <algorithm>
#include <system_error>

#include "record/reader.h"

namespace wg::run {

RunState state_of(const std::string& run_folder) try {
  using record::Gauge, record::Tally;
  RunState state;
  for (const std::string& path : record::files_in(run_folder)) {
    const record::Reader records(path);
    state.launches += records.total(Tally::launches_attempted);
    state.most_recorded = std::max(state.most_recorded, records.total(Tally::launches_recorded));
    state.blocks += records.total(Tally::blocks_launched);
    state.blocks_finished += records.total(Tally::blocks_finished);
    state.seconds_left_in_launch = std::max(state.seconds_left_in_launch, records.gauge(Gauge::seconds_left_in_launch));
    state.simulator_steps += records.gauge(Gauge::simulator_steps);
    state.calls_returned += records.gauge(Gauge::calls_returned);
  }
  return state;
} catch (const std::system_error&) {
  return {};
}

}  // namespace wg::run
