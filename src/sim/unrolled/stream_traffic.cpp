#include "sim/unrolled/stream_traffic.h"

#include <algorithm>

#include "sim/count/launch_sums.h"

namespace wg::sim::unrolled {

StreamTraffic::StreamTraffic(const Recording& recording, uint32_t stream) : stream_(recording.streams[stream]) {
  const auto add = [this](Span span) {
    if (spans_.empty() || span.begin < spans_.back().begin || span.begin >= spans_.back().end + sector_bytes)
      spans_.push_back(span);
    spans_.back().end = std::max(spans_.back().end, span.end);
  };
  for (const auto& [placement, known] : recording.known_groups) {
    if (known.stream != stream) continue;
    groups_.push_back(&known);
    for (const AccessGroup::Member& member : known.group->members) {
      for (const uint32_t lane : Lanes(known.lanes)) {
        const int64_t begin = known.lowest + member.offset + known.offsets[lane];
        add({begin, begin + known.group->bytes});
      }
    }
  }
  std::ranges::sort(spans_, {}, &Span::begin);
  std::ranges::for_each(std::exchange(spans_, {}), add);
}

void StreamTraffic::touch(uint64_t origin, uint64_t neighbours) const {
  const TrackedRange& range = stream_.range;
  const uint64_t step = std::abs(stream_.slope[0]), lowest = origin - (stream_.slope[0] < 0 ? neighbours * step : 0) -
                                                             range.begin / line_bytes * line_bytes;
  for (const auto [begin, end] : spans_) {
    const bool do_blocks_meet = step < static_cast<uint64_t>(end - begin) + sector_bytes;
    for (uint64_t block = 0; block <= (do_blocks_meet ? 0 : neighbours); ++block)
      range.footprint->touch_bytes(lowest + begin + block * step,
                                   lowest + end + (do_blocks_meet ? neighbours : block) * step);
  }
}

void StreamTraffic::count(Counters& counters, uint64_t origin) {
  const uint64_t lowest = origin + spans_.front().begin, place_in_line = lowest % line_bytes;
  std::unique_ptr<GroupTraffic>& traffic = traffic_[place_in_line];
  if (!traffic) {
    traffic = std::make_unique<GroupTraffic>();
    for (const KnownGroup* known : groups_) {
      const uint64_t place = known->lowest - spans_.front().begin + place_in_line;
      for (const auto [access, offset, turn] : known->group->members)
        traffic->add(access, known->turn + turn, place + offset, known->offsets, known->lanes, known->group->bytes);
    }
    traffic->finish();
  }
  ++traffic->times;
  counters.sample_group(stream_.range, stream_.range.line_of(lowest), *traffic);
}

void StreamTraffic::settle(LaunchSums& sums) {
  for (const std::unique_ptr<GroupTraffic>& traffic : traffic_) {
    if (traffic) sums.add_requests(*traffic, traffic->take_times());
  }
}

}  // namespace wg::sim::unrolled
