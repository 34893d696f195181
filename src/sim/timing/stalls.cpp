#include "sim/timing/stalls.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "metrics/metrics.h"

namespace wg::sim {
namespace {

constexpr std::array<std::string_view, Stalls::reason_count> stall_metrics{metrics::stall_selected,
                                                                           metrics::stall_not_selected,
                                                                           metrics::stall_wait,
                                                                           metrics::stall_short_scoreboard,
                                                                           metrics::stall_long_scoreboard,
                                                                           metrics::stall_barrier,
                                                                           metrics::stall_membar,
                                                                           metrics::stall_branch_resolving,
                                                                           metrics::stall_math_pipe_throttle,
                                                                           metrics::stall_mio_throttle,
                                                                           metrics::stall_lg_throttle,
                                                                           metrics::stall_tex_throttle,
                                                                           metrics::stall_gmma};

constexpr double cycles_per_sample = 32;
// Apart from an instruction's main reason, smaller shares would fill the report and tell nothing.
constexpr double least_share_of_samples = 0.001;
// Of the time that warps queue while barriers keep them in step, the part that the first spend waiting for the last.
constexpr double queueing_at_barriers = 0.25;

const std::array<std::string_view, Stalls::reason_count>& sample_metrics() {
  static const auto names = [] {
    auto samples = stall_metrics;
    for (std::string_view& name : samples)
      name = std::ranges::find(metrics::all_metrics(), name, &metrics::MetricInfo::name)->samples;
    return samples;
  }();
  return names;
}

Stalls::Reason reason_for(Wait wait) {
  switch (wait) {
    case Wait::on_chip: return Stalls::short_scoreboard;
    case Wait::memory:
    case Wait::copies: return Stalls::long_scoreboard;
    case Wait::branch: return Stalls::branch_resolving;
    case Wait::barrier: return Stalls::barrier;
    case Wait::fence: return Stalls::membar;
    default: return Stalls::wait;
  }
}

// What a warp shows while it waits for its turn at a unit, with this instruction.
Stalls::Reason reason_at(size_t unit, std::string_view metric, const SiteCounts& site) {
  if (metric == metrics::issue_utilization) return Stalls::not_selected;
  if (metric == metrics::xu_utilization) return Stalls::mio_throttle;
  if (metric == metrics::texture_utilization) return Stalls::tex_throttle;
  if (site.site->tensor.is_async) return Stalls::gmma;
  if (unit < compute_units) return Stalls::math_pipe_throttle;
  return site.counts[Counter::tag_lines] > 0 ? Stalls::lg_throttle : Stalls::mio_throttle;
}

double sum_of(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

}  // namespace

Stalls::Stalls(const gpu::Gpu& gpu, const LaunchResult& result, const WarpPath& path, const Workload& work,
               const TimeEstimate& time)
    : sites_(result.sites.size()) {
  double alone = 0;
  for (size_t site = 0; site < sites_.size(); ++site) {
    const double issued = result.sites[site].counts[Counter::machine_instructions];
    sites_[site][selected] = issued;
    sites_[site][reason_for(path.sites[site].reason)] += std::max(0.0, cycles_of(gpu, path.sites[site].delay) - issued);
    alone += sum_of(sites_[site]);
  }
  // A warp that is done early leaves, unless a barrier holds it.
  const double warps = work.blocks * work.warps_per_block, barriers = result.totals[Counter::barriers];
  const double slowest = std::max(alone, warps * cycles_of(gpu, path.of_block));
  const double queueing = std::max(0.0, warps * time.block_cycles - slowest);
  const double in_step = barriers > 0 ? queueing * time.share_in_step * queueing_at_barriers : 0;
  share_out_queueing(queueing - in_step, gpu, result, work);
  for (size_t site = 0; site < sites_.size(); ++site) {
    if (barriers > 0)
      sites_[site][barrier] += (slowest - alone + in_step) * result.sites[site].counts[Counter::barriers] / barriers;
    for (size_t reason = 0; reason < reason_count; ++reason) totals_[reason] += sites_[site][reason];
  }
}

// Queues form mostly at the busiest units, and at the instructions that use them.
void Stalls::share_out_queueing(double cycles, const gpu::Gpu& gpu, const LaunchResult& result, const Workload& work) {
  const UnitTimes units = unit_times(gpu, work);
  const double busiest = std::max(1e-9, std::ranges::max(units, {}, &UnitTime::busy_cycles).busy_cycles);
  std::array<double, UnitTimes().size()> queues{}, used{};
  for (size_t unit = 0; unit < units.size(); ++unit) queues[unit] = std::pow(units[unit].busy_cycles / busiest, 4);
  const double scale = cycles / std::max(1.0, sum_of(queues));

  std::vector<std::array<double, UnitTimes().size()>> uses(sites_.size());
  double awaited = 0;
  for (size_t site = 0; site < sites_.size(); ++site) {
    Workload own;
    add_site(own, gpu, result.sites[site], result);
    own.dram_bytes = own.host_bytes = own.l2_read_sectors + own.l2_write_sectors;
    const UnitTimes own_units = unit_times(gpu, own);
    for (size_t unit = 0; unit < units.size(); ++unit) used[unit] += uses[site][unit] = own_units[unit].busy_cycles;
    awaited += sites_[site][long_scoreboard];
  }

  // Beyond L1 a queue makes loads slower, and warps wait where they use the data. Stores fill the queue into L1.
  double slower_loads = 0;
  for (size_t unit = 0; unit < units.size(); ++unit) {
    const bool is_far = units[unit].is_shared || units[unit].metric == metrics::l1_to_l2_utilization;
    const bool is_dram = units[unit].metric == metrics::dram_throughput;
    for (size_t site = 0; site < sites_.size(); ++site) {
      if (uses[site][unit] == 0) continue;
      const SiteCounts& counted = result.sites[site];
      const double queue = scale * queues[unit] * uses[site][unit] / used[unit];
      const bool only_writes = counted.counts[Counter::global_store_requests] +
                                   counted.counts[Counter::local_store_requests] +
                                   counted.counts[Counter::global_reduction_requests] >
                               0;
      (is_far && awaited > 0 && (is_dram || !only_writes)
           ? slower_loads
           : sites_[site][reason_at(unit, units[unit].metric, counted)]) += queue;
    }
  }
  if (slower_loads == 0) return;
  for (Cycles& site : sites_) site[long_scoreboard] *= 1 + slower_loads / awaited;
}

void Stalls::add_totals(std::vector<Metric>& metrics) const {
  if (totals_[selected] == 0) return;
  metrics.push_back({metrics::cycles_per_issue, sum_of(totals_) / totals_[selected], true});
  metrics.push_back({metrics::pc_samples, std::round(sum_of(totals_) / cycles_per_sample), true});
  for (size_t reason = 0; reason < reason_count; ++reason) {
    if (totals_[reason] > 0) metrics.push_back({stall_metrics[reason], totals_[reason] / totals_[selected], true});
  }
}

void Stalls::add_samples(size_t site, std::vector<Metric>& metrics) const {
  const double least = std::max(cycles_per_sample / 2, least_share_of_samples * sum_of(totals_));
  const double all = sum_of(sites_[site]);
  if (all < cycles_per_sample / 2) return;
  metrics.push_back({metrics::pc_samples, std::round(all / cycles_per_sample), true});
  const auto longest = static_cast<size_t>(std::ranges::max_element(sites_[site]) - sites_[site].begin());
  for (size_t reason = 0; reason < reason_count; ++reason) {
    if (sites_[site][reason] >= (reason == longest ? cycles_per_sample / 2 : least))
      metrics.push_back({sample_metrics()[reason], std::round(sites_[site][reason] / cycles_per_sample), true});
  }
}

}  // namespace wg::sim
