// How the result of an integer instruction changes from block to block, given how its sources do.
#pragma once

#include <span>

#include "ptx/form.h"
#include "sim/exec/lanes.h"
#include "sim/unrolled/block_domain.h"

namespace wg::sim::unrolled {

// In any block of the domain, each lane has its recorded value plus the slope's sum, wrapped to the value's width.
struct Operand {
  Slope slope;
  PerLane<uint64_t> recorded;
};

// It may narrow the domain. Nothing if the result has no slope; a predicate's is flat if it has one.
std::optional<Slope> slope_of_result(const ptx::Form& form, std::span<const Operand> sources, Mask lanes,
                                     BlockDomain& domain);

// Narrows the domain to the blocks in which no lane's value wraps round.
void keep_from_wrapping(const Operand& operand, ptx::Type type, Mask lanes, BlockDomain& domain);

}  // namespace wg::sim::unrolled
