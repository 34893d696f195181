// Counts the requests of one Stream of an unrolled block.
#pragma once

#include "sim/unrolled/recording.h"

namespace wg::sim::unrolled {

// Each origin is the stream's in the block at hand.
class StreamTraffic {
 public:
  StreamTraffic(const Recording& recording, uint32_t stream);

  // For a block and so many of its neighbours along x.
  void touch(uint64_t origin, uint64_t neighbours) const;
  // For each of them.
  void count(Counters& counters, uint64_t origin);
  void settle(LaunchSums& sums);

 private:
  // From the origin. No whole sector within it is untouched.
  struct Span {
    int64_t begin;
    int64_t end;
  };

  const Stream& stream_;
  std::vector<const KnownGroup*> groups_;
  std::vector<Span> spans_;                                        // In order.
  std::array<std::unique_ptr<GroupTraffic>, line_bytes> traffic_;  // By the place of the first byte in its line.
};

}  // namespace wg::sim::unrolled
