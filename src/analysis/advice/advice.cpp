#include "analysis/advice/advice.h"

#include <algorithm>

namespace wg::analysis {

std::vector<Advice> advice_for(const Counts& counts) {
  std::vector<Advice> advice;
  for (const auto rule : {uncoalesced_global, bank_conflicts}) {
    std::ranges::move(rule(counts), std::back_inserter(advice));
  }
  std::ranges::stable_sort(advice, std::greater(), &Advice::speedup);
  return advice;
}

}  // namespace wg::analysis
