#include "sim/count/line_sample.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

namespace wg::sim {

namespace {

auto order_of(const LineEvent& event) {
  return std::tuple(event.turn, uint64_t{event.line}, event.access, event.cache, event.allocation);
}

constexpr auto comes_before = [](const LineEvent& a, const LineEvent& b) {
  return a.turn != b.turn ? a.turn < b.turn : order_of(a) < order_of(b);
};

}  // namespace

void LineSample::merge(const LineSample& other) {
  shift_ = std::max(shift_, other.shift_);
  last_turn_ = std::min(last_turn_, other.last_turn_);
  for (const LineEvent& event : other.events_) add(event);
}

const std::vector<LineEvent>& LineSample::finish() {
  thin();
  std::ranges::sort(events_, comes_before);
  std::map<uint64_t, uint64_t> ordinals;
  auto last = ordinals.end();
  for (LineEvent& event : events_) {
    if (last == ordinals.end() || last->first != event.allocation)
      last = ordinals.try_emplace(event.allocation, ordinals.size() + 1).first;
    event.line += last->second << 36;
  }
  return events_;
}

void LineSample::combine_repeats() {
  if (distinct_ == events_.size()) return;
  // A hash table of the events' places, counted from 1.
  std::vector<uint32_t> places(std::bit_ceil(3 * events_.size()));
  uint32_t kept = 0;
  for (const LineEvent& event : events_) {
    const uint64_t mixed = (event.turn * 0x2545f4914f6cdd1d + event.line * 0xbf58476d1ce4e5b9) ^
                           (uint64_t{event.cache} << 20 ^ event.access);
    size_t index = (mixed ^ mixed >> 31) * 0x94d049bb133111eb >> 40;
    while (places[index &= places.size() - 1] != 0 && order_of(events_[places[index] - 1]) != order_of(event)) ++index;
    if (const uint32_t place = places[index]) {
      events_[place - 1].sectors |= event.sectors;
      events_[place - 1].requested += event.requested;
    } else {
      events_[kept] = event;
      places[index] = ++kept;
    }
  }
  events_.resize(kept);
}

void LineSample::thin() {
  combine_repeats();
  for (;; ++shift_) {
    std::erase_if(events_, [&](const LineEvent& event) { return line_hash(event.line) > UINT32_MAX >> shift_; });
    distinct_ = std::min(events_.size(), bound_);
    if (events_.size() <= bound_) return;
    if (shift_ == last_shift_) break;
  }
  std::ranges::nth_element(events_, events_.begin() + static_cast<ptrdiff_t>(bound_), comes_before);
  last_turn_ = events_[bound_].turn;
  events_.resize(bound_);
}

}  // namespace wg::sim
