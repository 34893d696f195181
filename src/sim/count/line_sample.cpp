#include "sim/count/line_sample.h"

#include <algorithm>
#include <map>

namespace wg::sim {

void LineSample::merge(const LineSample& other) {
  shift_ = std::max(shift_, other.shift_);
  last_turn_ = std::min(last_turn_, other.last_turn_);
  events_.insert(events_.end(), other.events_.begin(), other.events_.end());
}

const std::vector<LineEvent>& LineSample::finish() {
  thin();
  std::sort(events_.begin(), events_.end());
  std::map<uint64_t, uint64_t> ordinals;
  for (LineEvent& event : events_)
    event.line += ordinals.try_emplace(event.allocation, ordinals.size() + 1).first->second << 36;
  return events_;
}

void LineSample::thin() {
  for (;; ++shift_) {
    std::erase_if(events_, [&](const LineEvent& event) { return line_hash(event.line) > highest_hash(); });
    if (events_.size() <= bound_) return;
    if (shift_ == last_shift_) break;
  }
  std::nth_element(events_.begin(), events_.begin() + bound_, events_.end());
  last_turn_ = events_[bound_].turn;
  events_.resize(bound_);
}

}  // namespace wg::sim
