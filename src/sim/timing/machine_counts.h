// From the counts of one PTX instruction to those that a GPU would give for its machine code.
#pragma once

#include "sim/counts.h"
#include "sim/timing/machine_cost.h"

namespace wg::sim {

// `enabled_threads` are those that passed the instruction's guard.
void count_machine_code(CounterValues& counts, const MachineCost& cost, uint64_t enabled_threads);

}  // namespace wg::sim
