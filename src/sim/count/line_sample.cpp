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

uint32_t event_hash(const LineEvent& event) {
  const uint64_t mixed = (event.turn * 0x2545f4914f6cdd1d + event.line * 0xbf58476d1ce4e5b9) ^
                         (uint64_t{event.cache} << 20 ^ event.access);
  return (mixed ^ mixed >> 31) * 0x94d049bb133111eb >> 40;
}

bool try_to_combine(LineEvent& kept, const LineEvent& event) {
  if (order_of(kept) != order_of(event)) return false;
  kept.sectors |= event.sectors;
  kept.requested += event.requested;
  return true;
}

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

// Most repeats come soon. The others are combined in bulk, since a table of all events would not stay in the host's
// caches.
void LineSample::keep(const LineEvent& event) {
  uint16_t& recent = recent_[event_hash(event) % recent_.size()];
  if (recent < events_.size() && try_to_combine(events_[recent], event)) return;
  // Growing step by step would copy them all again and again.
  if (events_.size() == bound_ / 16) events_.reserve(2 * bound_);
  recent = events_.size();
  events_.push_back(event);
  if (events_.size() == 2 * bound_) thin();
}

void LineSample::combine_repeats() {
  if (distinct_ == events_.size()) return;
  // A hash table of the events' places, counted from 1.
  std::vector<uint32_t> places(std::bit_ceil(3 * events_.size()));
  uint32_t kept = 0;
  for (const LineEvent& event : events_) {
    size_t index = event_hash(event);
    while (places[index &= places.size() - 1] != 0 && !try_to_combine(events_[places[index] - 1], event)) ++index;
    if (places[index] != 0) continue;
    events_[kept] = event;
    places[index] = ++kept;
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
