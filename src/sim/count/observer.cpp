#include "sim/count/observer.h"

#include <algorithm>

namespace wg::sim {

void Observer::on_range(AccessTally& tally, uint64_t begin, uint32_t bytes) {
  const Pattern::Run run{0, static_cast<int32_t>(bytes)};
  on_runs(tally, begin, {&run, 1}, bytes);
}

void Observer::on_pattern(AccessTally& tally, uint64_t origin, const Pattern& pattern) {
  on_runs(tally, origin, {pattern.runs.data(), pattern.run_count}, pattern.distinct_bytes);
}

void Observer::on_runs(AccessTally& tally, uint64_t origin, std::span<const Pattern::Run> runs,
                       uint32_t distinct_bytes) {
  Traffic traffic{.ideal_sectors = sectors_for(distinct_bytes)};
  LineUse open{(origin + runs[0].begin) / line_bytes, 0};
  const auto close = [&] {
    on_line(tally, open);
    traffic.sectors += sectors_in(open.sectors);
    ++traffic.lines;
  };
  for (const Pattern::Run run : runs) {
    for (uint64_t at = origin + run.begin, end = origin + run.end; at < end; at = (open.line + 1) * line_bytes) {
      if (at / line_bytes != open.line) {
        close();
        open = {at / line_bytes, 0};
      }
      open.sectors |= sectors_between(at % line_bytes, std::min<uint64_t>(end - open.line * line_bytes, line_bytes));
    }
  }
  close();
  on_global(tally, traffic);
}

}  // namespace wg::sim
