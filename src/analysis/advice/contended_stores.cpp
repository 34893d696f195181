// Stores from all multiprocessors to one cache line, which one slice of L2 takes one after another.
#include <algorithm>

#include "analysis/advice/gain.h"
#include "analysis/advice/location.h"
#include "analysis/wording.h"

namespace wg::analysis {

std::vector<Advice> contended_stores(const RuleInput& input) {
  const double stores = input.count(metrics::model_busiest_line_stores);
  const double for_each_slice =
      (input.count(metrics::model_l2_read_sectors) + input.count(metrics::model_l2_write_sectors)) /
      std::max<double>(1, input.gpu.l2s_count);
  // One from each block is as few as there can easily be.
  if (stores <= 2 * input.count(metrics::grid_size) || stores <= for_each_slice) return {};
  const Advice advice{
      .message = format("about {} from all over the grid queue up on one cache line",
                        counted(static_cast<uint64_t>(stores), "store")),
      .fix =
          "If it is a flag, read it first, and store only if that changes it. Otherwise give each block or thread a "
          "place of its own.",
      .origin = report::Origin::estimated};
  const auto stores_to_one_sector = [](const report::Site& site) {
    const double requests = count_in(site.metrics, metrics::global_store_requests);
    return count_in(site.metrics, metrics::global_store_sectors) <= requests ? requests : 0;
  };
  return if_worthwhile(input, at_heaviest(advice, input, stores_to_one_sector),
                       gain_with(input, {{HardwareUnit::l2, 0}}));
}

// No counter of a GPU shows it.
bool can_rule_out_contended_stores(const RuleInput& input) {
  return input.totals.contains(metrics::model_busiest_line_stores);
}

}  // namespace wg::analysis
