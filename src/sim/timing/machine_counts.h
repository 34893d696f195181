// From the counts of one PTX instruction to those that a GPU would give for its machine code.
#pragma once

#include "sim/counts.h"
#include "sim/timing/machine_cost.h"

namespace wg::sim {

// `enabled_threads` are those that passed the instruction's guard.
void count_machine_code(CounterValues& counts, const MachineCost& cost, uint64_t enabled_threads, uint32_t block_warps);

// How often a warp goes through the machine code of one execution, which is more than once if it has to retry.
double rounds_of(const CounterValues& counts, const MachineCost& cost);

// After that, for a site with `guarded_at`, given the warps and threads that got there.
void count_guarded_code(CounterValues& counts, const MachineCost& cost, uint64_t warps, uint64_t threads);

}  // namespace wg::sim
