// A cache of sectored lines, in sets that drop their least recently used line.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/count/rules.h"

namespace wg::sim {

class Cache {
 public:
  struct Line {
    uint64_t number : 56 = 0;  // No allocation has line 0.
    uint64_t present : 4 = 0;
    uint64_t dirty : 4 = 0;
  };

  explicit Cache(uint64_t lines)
      : sets_(std::max<uint64_t>(lines / ways, 1)),
        ways_(std::max<uint64_t>(lines / sets_, 1)),
        lines_(sets_ * ways_) {}

  // The line's place, made if need be. It holds until the next call.
  Line& use(uint64_t number) {
    // The product's upper bits choose which lines are sampled, so the set must come from a further mixing.
    const uint64_t mixed = number * 0x9e3779b97f4a7c15;
    Line* set = &lines_[(((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> 32) * sets_ >> 32) * ways_];
    Line* found = std::find_if(set, set + ways_ - 1, [&](const Line& line) { return line.number == number; });
    Line line = *found;
    if (line.number != number) {
      sectors_written_back += sectors_in(line.dirty);
      lines_written_back += line.dirty != 0 ? 1 : 0;
      line = {number};
    }
    std::move_backward(set, found, found + 1);
    return *set = line;
  }

  uint64_t sectors_written_back = 0;
  uint64_t lines_written_back = 0;

 private:
  static constexpr uint64_t ways = 16;

  uint64_t sets_;
  uint64_t ways_;
  std::vector<Line> lines_;
};

}  // namespace wg::sim
