#include "sim/probe/repeats.h"

#include <algorithm>

namespace wg::sim {

double RepeatedLoads::add(const Access& access) {
  constexpr uint64_t work_of_lookup = 20, bytes_of_entry = 48;
  uint32_t repeated = 0;
  uint64_t line = UINT64_MAX;
  std::bitset<gpu::line_bytes>* starts = nullptr;
  for (const uint32_t lane : Lanes(access.threads.lanes)) {
    const uint64_t address = access.address(lane);
    if (starts == nullptr || address / gpu::line_bytes != line) {
      const auto [entry, is_new] = starts_by_line_.try_emplace(line = address / gpu::line_bytes);
      starts = &entry->second;
      budget_.spend(work_of_lookup);
      if (is_new) budget_.hold(bytes_of_entry);
    }
    repeated += starts->test(address % gpu::line_bytes) ? 1 : 0;
    starts->set(address % gpu::line_bytes);
  }
  return static_cast<double>(repeated) / count_lanes(access.threads.lanes);
}

bool RepeatedStores::add(const Access& access) {
  // More values than this would strain a thread's registers.
  constexpr size_t most_recent = 16;
  const Mask lanes = access.threads.lanes;
  std::vector<Store>& recent = recent_[access.threads.warp];
  const bool repeats = std::ranges::any_of(recent, [&](const Store& earlier) {
    if ((lanes & ~earlier.lanes) != 0) return false;
    for (const uint32_t lane : Lanes(lanes)) {
      if (earlier.addresses[lane] != access.addresses[lane]) return false;
    }
    return true;
  });
  if (repeats) return true;
  if (recent.size() == most_recent) recent.erase(recent.begin());
  recent.push_back({access.addresses, lanes});
  return false;
}

}  // namespace wg::sim
