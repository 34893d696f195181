// Global requests whose addresses keep their distances, for one place of the lowest in a line. Wherever that line is,
// they cost the same, so they are worked out once and then tallied.
#pragma once

#include "sim/exec/placement.h"

namespace wg::sim {

class LaunchSums;

// Lines count from that of the lowest address.
struct GroupTraffic {
  struct Run {
    uint64_t line;
    uint64_t sectors;  // A bit for each, from the line's first.
  };

  struct Use {
    uint32_t line;
    uint32_t sectors;
    uint32_t access;
    uint32_t turn;
  };

  // `place` is that of the request's lowest address, from the start of the first line.
  void add(uint32_t access, uint32_t turn, uint64_t place, const PerLane<int32_t>& offsets, Mask lanes, uint32_t bytes);
  void finish();
  // Gives the times, and is then ready for other footprints.
  uint64_t take_times();

  size_t bytes() const;

  static constexpr uint32_t touched_bits = 8;

  uint64_t times = 0;
  std::vector<Run> runs;
  // If there are many runs: some addresses at which the footprint has them already, each in the place that its hash
  // gives.
  std::vector<uint64_t> touched_at;
  // What each line adds to the hash of the first. They rise, and the last is repeated to fill whole vectors.
  std::vector<uint32_t> hash_steps;
  std::vector<int64_t> host_lines;   // To prefetch, in bytes from the start of the first line.
  std::vector<uint32_t> first_uses;  // For each hash step, and then their number.
  std::vector<Use> uses;
  std::vector<std::pair<uint32_t, Traffic>> requests;  // Each with its access.
};

}  // namespace wg::sim
