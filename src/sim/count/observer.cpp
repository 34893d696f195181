#include "sim/count/observer.h"

namespace wg::sim {

void Observer::on_range(AccessTally& tally, uint64_t begin, uint32_t bytes) {
  const Pattern::Run run{0, static_cast<int32_t>(bytes)};
  on_runs(tally, begin, {&run, 1}, bytes);
}

void Observer::on_addresses(AccessTally& tally, const PerLane<uint64_t>& addresses, Mask lanes, uint32_t bytes) {
  PerLane<LineUse> lines;
  const Traffic traffic = global_traffic(addresses, lanes, bytes, lines);
  for (const LineUse use : std::span(lines).first(traffic.lines)) on_line(tally, use);
  on_global(tally, traffic);
}

void Observer::on_pattern(AccessTally& tally, uint64_t origin, const Pattern& pattern) {
  on_runs(tally, origin, {pattern.runs.data(), pattern.run_count}, pattern.distinct_bytes);
}

[[gnu::flatten]] void Observer::on_runs(AccessTally& tally, uint64_t origin, std::span<const Pattern::Run> runs,
                                        uint32_t distinct_bytes) {
  Traffic traffic{.ideal_sectors = sectors_for(distinct_bytes)};
  LineUse open{(origin + runs[0].begin) / line_bytes, 0};
  const auto close = [&] {
    on_line(tally, open);
    traffic.sectors += sectors_in(open.sectors);
    ++traffic.lines;
  };
  const auto add = [&](uint64_t line, uint32_t sectors) {
    if (line != open.line) {
      close();
      open = {line, 0};
    }
    open.sectors |= sectors;
  };
  for (const Pattern::Run run : runs) {
    uint64_t at = origin + run.begin;
    const uint64_t last = origin + run.end - 1;
    for (; at / line_bytes != last / line_bytes; at = (at | (line_bytes - 1)) + 1) {
      add(at / line_bytes, sectors_between(at % line_bytes, line_bytes));
    }
    add(at / line_bytes, sectors_between(at % line_bytes, last % line_bytes + 1));
  }
  close();
  on_global(tally, traffic);
}

}  // namespace wg::sim
