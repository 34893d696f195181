#include "analysis/advice/advice.h"

#include <algorithm>

namespace wg::analysis {

std::vector<Advice> advice_for(const Counts& counts) {
  std::vector<Advice> advice;
  if (counts.loads.empty()) return advice;
  for (const auto rule : {uncoalesced_global, misaligned_global, bank_conflicts, local_memory, contended_atomics,
                          divergence, double_precision, block_size, low_occupancy, too_few_blocks, ragged_wave}) {
    std::ranges::move(rule(counts), std::back_inserter(advice));
  }
  // A rewrite for tensor cores and a stall, which is only a symptom, are worth naming once nothing plainer is wrong.
  for (const auto last_resort : {idle_tensor_cores, main_stall}) {
    if (advice.empty()) advice = last_resort(counts);
  }
  std::ranges::stable_sort(advice, std::greater(), &Advice::speedup);
  return advice;
}

}  // namespace wg::analysis
