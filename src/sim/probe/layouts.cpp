#include "sim/probe/layouts.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/count/rules.h"

namespace wg::sim {
namespace {

constexpr uint32_t bytes_of_all_banks = gpu::bank_count * bank_bytes;
constexpr size_t requests_of_a_kind = 96;
// Layouts are tried from the simplest on, and a later one must be clearly better.
constexpr double clearly_better = 0.9;

BankTraffic traffic_of(const SharedRequest& request) {
  return shared_traffic(request.addresses, request.lanes, request.bytes, request.kind);
}

// Those with conflicts and those without are thinned apart, since either kind may be rare and still decide.
std::vector<SharedRequest> thinned(const std::vector<SharedRequest>& requests) {
  std::vector<const SharedRequest*> kinds[2];
  for (const SharedRequest& request : requests) kinds[traffic_of(request).conflicts > 0 ? 0 : 1].push_back(&request);
  std::vector<SharedRequest> kept;
  for (const auto& kind : kinds) {
    const size_t step = kind.size() / requests_of_a_kind + 1;
    for (size_t index = 0; index < kind.size(); index += step) {
      kept.push_back(*kind[index]);
      kept.back().weight *= static_cast<double>(step);
    }
  }
  return kept;
}

// The distance at which a warp's lanes leave one run of bytes for the next. It is mostly the length of a row.
uint32_t stride_of(const SharedRequest& request) {
  const uint32_t first = first_lane(request.lanes);
  for (uint32_t step = 1; first + step < warp_size; step *= 2) {
    if (!has_lane(request.lanes, first + step)) continue;
    const auto [low, high] = std::minmax(request.addresses[first], request.addresses[first + step]);
    if (high - low > step * request.bytes && high - low >= sector_bytes) return high - low;
  }
  return 0;
}

// The strides with the most conflicts first, and then multiples of the banks' width.
std::vector<uint32_t> periods_for(const SharedArray& array, const std::vector<SharedRequest>& requests) {
  constexpr size_t most_strides = 3;
  constexpr uint32_t longest_period = 4096;
  std::map<uint32_t, double> conflicts;
  for (const SharedRequest& request : requests) {
    if (const uint32_t count = traffic_of(request).conflicts) conflicts[stride_of(request)] += count * request.weight;
  }
  conflicts.erase(0);
  std::vector<uint32_t> periods;
  periods.reserve(conflicts.size());
  for (const auto& [stride, count] : conflicts) periods.push_back(stride);
  std::ranges::stable_sort(periods, std::greater(), [&](uint32_t stride) { return conflicts[stride]; });
  periods.resize(std::min(periods.size(), most_strides));
  if (array.needs_even_rows) return periods;
  for (uint32_t period = bytes_of_all_banks; period <= longest_period; period *= 2) {
    if (std::ranges::count(periods, period) == 0) periods.push_back(period);
  }
  // A stride so short is more often a step within a row.
  std::stable_partition(periods.begin(), periods.end(), [](uint32_t period) { return period > sector_bytes; });
  return periods;
}

struct Unchanged {
  static uint32_t place_of(uint32_t offset) { return offset; }
  static uint32_t piece_bytes() { return bytes_of_all_banks; }
};

class LayoutTrial {
 public:
  explicit LayoutTrial(const SharedArray& array)
      : begin_(array.begin), requests_(thinned(array.requests)), today_(cost_of(Unchanged(), HUGE_VAL)) {}

  const std::vector<SharedRequest>& requests() const { return requests_; }

  template <class Layout>
  std::optional<Tried<Layout>> best_of(const std::vector<Layout>& layouts) const {
    std::optional<Tried<Layout>> best;
    double to_beat = clearly_better * today_.total();
    for (const Layout& layout : layouts) {
      if (to_beat <= today_.total() - today_.conflicts) break;
      const Cost cost = cost_of(layout, to_beat);
      if (cost.total() >= to_beat) continue;
      best = {layout, cost.wavefronts / today_.wavefronts};
      to_beat = clearly_better * cost.total();
    }
    return best;
  }

 private:
  struct Cost {
    double wavefronts = 0;
    double conflicts = 0;
    double more_requests = 0;  // Where merged accesses fall apart.

    double total() const { return wavefronts + more_requests; }
  };

  // Stops once it has reached `limit`.
  Cost cost_of(const auto& layout, double limit) const {
    const uint32_t together = uint32_t{1} << std::countr_zero(layout.piece_bytes());
    Cost cost;
    for (const SharedRequest& request : requests_) {
      const uint32_t bytes = std::clamp(together, request.part_bytes, request.bytes);
      for (uint32_t part = 0; part < request.bytes; part += bytes) {
        PerLane<uint32_t> moved{};
        for (const uint32_t lane : Lanes(request.lanes))
          moved[lane] = begin_ + layout.place_of(request.addresses[lane] + part - begin_);
        const BankTraffic traffic = shared_traffic(moved, request.lanes, bytes, request.kind);
        cost.wavefronts += request.weight * traffic.wavefronts;
        cost.conflicts += request.weight * traffic.conflicts;
        cost.more_requests += part > 0 ? request.weight : 0;
      }
      if (cost.total() >= limit) break;
    }
    return cost;
  }

  uint32_t begin_;
  std::vector<SharedRequest> requests_;
  Cost today_;
};

}  // namespace

Layouts best_layouts(const SharedArray& array) {
  if (array.is_fixed) return {};
  const LayoutTrial trial(array);
  const uint32_t size = array.end - array.begin, least = std::max(array.alignment, bank_bytes);
  std::vector<Padding> paddings;
  std::vector<Swizzle> swizzles;
  for (const uint32_t period : periods_for(array, trial.requests())) {
    if (period >= size || period % array.alignment != 0) continue;
    for (uint32_t bytes = least; bytes <= std::min(period, bytes_of_all_banks) / 2; bytes *= 2) {
      paddings.push_back({period, bytes});
      for (uint32_t span = bytes_of_all_banks; span > bytes && !array.needs_even_rows; span /= 2) {
        if (period % span == 0 && size % span == 0) swizzles.push_back({period, bytes, span / bytes});
      }
    }
  }
  return {trial.best_of(paddings), trial.best_of(swizzles)};
}

}  // namespace wg::sim
