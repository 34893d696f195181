// Writes a launch's counts as records. Most programs repeat the same launch, whose counts are then written once.
// Where they differ, as in a sort, most instructions still repeat theirs, and only the others are written.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "record/writer.h"
#include "sim/count/order_marks.h"
#include "sim/probe/probe.h"

namespace wg::sim {
class Stalls;
}  // namespace wg::sim

namespace wg::capture {

// For one thread.
class CountRecorder {
 public:
  CountRecorder(record::Writer& writer, bool keeps_code) : writer_(writer), keeps_code_(keeps_code) {}

  // Returns the launch whose records have the metrics: this one, or an earlier one of this function that had the same.
  // Those that are scaled up from a part of the grid are all estimates. `evidence` may be null.
  record::LaunchKey record(const record::Launch& launch, uintptr_t function, const sim::LaunchResult& result,
                           std::vector<sim::Metric> totals, const sim::Stalls& stalls,
                           const sim::AccessEvidence* evidence);

 private:
  using Place = uint32_t;  // In `places_`. Sites that a report cannot tell apart share one.
  using Digests = std::vector<std::pair<Place, uint64_t>>;  // Of the metrics at each place, sorted.

  struct Base {
    record::LaunchKey key;
    Digests digests;
  };

  void record_sites(const record::Launch& launch, uintptr_t function, const sim::LaunchResult& result,
                    const sim::Stalls& stalls, const sim::AccessEvidence* evidence, bool is_scaled);
  // Writes a SiteBase and returns the places that differ from it, or else makes this launch the base of its shape.
  std::optional<std::vector<Place>> compare_with_base(const record::Launch& launch, uintptr_t function,
                                                      const Digests& digests);
  template <class Record>
  void append(const Record& record, const std::vector<sim::Metric>& metrics, bool are_scaled);
  Place place_of(uintptr_t function, const sim::PtxSite& site);

  record::Writer& writer_;
  bool keeps_code_;
  std::unordered_map<size_t, record::LaunchKey> launches_by_digest_;
  std::unordered_map<const char*, record::TextId> metric_names_;
  std::vector<record::SiteMetrics> places_;
  std::map<std::pair<uintptr_t, const sim::PtxSite*>, Place> places_by_site_;
  std::map<std::array<uint64_t, 5>, Place> places_by_content_;
  std::map<std::tuple<uintptr_t, record::Shape, record::Shape>, Base> bases_;
  size_t digests_in_bases_ = 0;
};

}  // namespace wg::capture
