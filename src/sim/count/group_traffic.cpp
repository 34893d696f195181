#include "sim/count/group_traffic.h"

#include <algorithm>
#include <span>
#include <utility>

#include "sim/count/line_sample.h"

namespace wg::sim {

void GroupTraffic::add(uint32_t access, uint32_t turn, uint64_t place, const PerLane<int32_t>& offsets, Mask lanes,
                       uint32_t bytes) {
  PerLane<uint64_t> addresses;
  for (uint32_t lane = 0; lane < warp_size; ++lane) addresses[lane] = place + offsets[lane];
  PerLane<LineUse> used;
  const Traffic traffic = global_traffic(addresses, lanes, bytes, used);
  requests.emplace_back(access, traffic);
  for (const auto [line, sectors] : std::span(used).first(traffic.lines))
    uses.push_back({static_cast<uint32_t>(line), sectors, access, turn});
}

void GroupTraffic::finish() {
  constexpr size_t most_prefetched = 8;
  constexpr uint32_t lines_of_run = 64 / line_sectors;
  std::ranges::sort(uses, {}, &Use::line);
  for (auto use = uses.begin(); use != uses.end();) {
    const uint32_t line = use->line;
    uint64_t sectors = 0;
    for (; use != uses.end() && use->line == line; ++use) sectors |= use->sectors;
    if (runs.empty() || line - runs.back().line >= lines_of_run) runs.push_back({line, 0});
    runs.back().sectors |= sectors << (line - runs.back().line) * line_sectors;
    for (const uint32_t sector : {0, 2}) {
      if ((sectors >> sector & 3) != 0 && host_lines.size() < most_prefetched)
        host_lines.push_back(int64_t{line} * line_bytes + sector * sector_bytes);
    }
  }
  std::ranges::sort(uses, {}, [](const Use& use) { return use.line * line_hash_step; });
  for (uint32_t index = 0; index < uses.size(); ++index) {
    if (index > 0 && uses[index].line == uses[index - 1].line) continue;
    hash_steps.push_back(uses[index].line * line_hash_step);
    first_uses.push_back(index);
  }
  while (hash_steps.size() % chunk_lanes != 0) hash_steps.push_back(hash_steps.back());
  first_uses.resize(hash_steps.size() + 1, uses.size());
}

uint64_t GroupTraffic::take_times() {
  if (times > 0) std::ranges::fill(touched_at, 0);
  return std::exchange(times, 0);
}

size_t GroupTraffic::bytes() const {
  const auto bytes_of = [](const auto& items) { return items.capacity() * sizeof items[0]; };
  return sizeof *this + bytes_of(runs) + bytes_of(touched_at) + bytes_of(hash_steps) + bytes_of(host_lines) +
         bytes_of(first_uses) + bytes_of(uses) + bytes_of(requests);
}

}  // namespace wg::sim
