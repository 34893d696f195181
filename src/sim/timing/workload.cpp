#include "sim/timing/workload.h"

#include <algorithm>
#include <cmath>

#include "metrics/names.h"
#include "sim/exec/lanes.h"
#include "sim/timing/machine_cost.h"

namespace wg::sim {
namespace {

constexpr WorkloadField fields_of_workload[] = {
    {metrics::model_blocks, &Workload::blocks},
    {metrics::model_warps_per_block, &Workload::warps_per_block},
    {metrics::model_resident_blocks, &Workload::resident_blocks},
    {metrics::model_issued, &Workload::issued},
    {metrics::model_alu, &Workload::alu},
    {metrics::model_fma, &Workload::fma},
    {metrics::model_fp16, &Workload::fp16},
    {metrics::model_fp64, &Workload::fp64},
    {metrics::model_xu, &Workload::xu},
    {metrics::model_lsu, &Workload::lsu},
    {metrics::model_texture, &Workload::texture},
    {metrics::model_tensor_fma, &Workload::tensor_fma},
    {metrics::model_l1_wavefronts, &Workload::l1_wavefronts},
    {metrics::model_l2_read_sectors, &Workload::l2_read_sectors},
    {metrics::model_l2_write_sectors, &Workload::l2_write_sectors},
    {metrics::model_l2_write_requests, &Workload::l2_write_requests},
    {metrics::model_dram_bytes, &Workload::dram_bytes},
    {metrics::model_atomic_passes, &Workload::atomic_passes},
    {metrics::model_atomic_lines, &Workload::atomic_lines},
    {metrics::model_spilled_bytes, &Workload::spilled_bytes},
    {metrics::model_path_cycles, &Workload::path_cycles},
    {metrics::model_path_doubles, &Workload::path_doubles},
    {metrics::model_path_barriers, &Workload::path_barriers},
    {metrics::model_path_loads, &Workload::path_loads},
    {metrics::model_path_l1_misses, &Workload::path_l1_misses},
    {metrics::model_path_l2_misses, &Workload::path_l2_misses},
    {metrics::model_least_ns, &Workload::least_ns},
};

double sum_of(const CounterValues& counts, std::initializer_list<Counter> counters) {
  double sum = 0;
  for (const Counter counter : counters) sum += counts[counter];
  return sum;
}

// L2 updates the words of a sector together, but one word only once at a time.
double atomic_passes_of(const SiteCounts& site) {
  using enum Counter;
  const double requests = sum_of(site.counts, {global_atomic_requests, global_reduction_requests});
  const double sectors = sum_of(site.counts, {global_atomic_sectors, global_reduction_sectors});
  const double lanes = site.counts[atomic_lanes];
  const bool lanes_collide = requests > 0 && lanes > sectors * gpu::sector_bytes / sizeof(uint32_t);
  return lanes_collide && !(site.site->machine->is_integer_atomic && sectors == requests) ? lanes : sectors;
}

void add_site(Workload& work, const SiteCounts& site) {
  using enum Counter;
  const MachineCost& cost = *site.site->machine;
  const CounterValues& counts = site.counts;
  const double runs = counts[warp_instructions];
  work.issued += runs * cost.instructions();
  work.alu += runs * cost.alu;
  work.fma += runs * cost.fma;
  work.fp16 += runs * cost.fp16;
  work.fp64 += runs * cost.fp64;
  work.xu += runs * cost.xu;
  work.texture += runs * cost.texture;
  work.lsu += runs * cost.lsu;
  work.atomic_passes += atomic_passes_of(site);
  if (counts[global_store_requests] + counts[local_store_requests] > 0) work.l2_write_requests += counts[tag_lines];
}

// What only one warp runs still holds up its block: once, or in each pass of a loop whose warps keep in step.
void add_path(Workload& work, const LaunchResult& result) {
  std::vector<double> passes{1};  // Of the loops around the current site.
  for (const auto& [site, counts] : result.sites) {
    const MachineCost& cost = *site->machine;
    const double runs_in_block = counts[Counter::warp_instructions] / work.blocks;
    const double runs_of_average = runs_in_block / work.warps_per_block;
    passes.resize(std::max(1, 1 + cost.synchronized_loops - cost.loops_begun));
    passes.resize(1 + cost.synchronized_loops, runs_of_average);
    const double runs_of_slowest = std::max(runs_of_average, std::min(passes.back(), runs_in_block));
    work.path_cycles += runs_of_slowest * cost.delay.cycles;
    work.path_doubles += runs_of_slowest * cost.delay.doubles;
    work.path_loads += runs_of_slowest * cost.delay.loads;
  }
  for (double* part : {&work.path_cycles, &work.path_doubles, &work.path_loads}) *part = std::max(0.0, *part);
  work.path_barriers = result.totals[Counter::barriers] / work.blocks / work.warps_per_block;
}

// PTX shows no spills. Each spilled word is taken to be stored and loaded once in each pass of the kernel's main loop.
void add_spills(Workload& work, const GridLoad& grid, const LaunchResult& result) {
  double passes = 0;
  for (const SiteCounts& site : result.sites) {
    const double runs = site.counts[Counter::warp_instructions];
    passes += runs * runs / result.totals[Counter::warp_instructions];
  }
  work.spilled_bytes = grid.spilled_bytes;
  const double stores = passes * grid.spilled_bytes / sizeof(uint32_t);
  for (double* total : {&work.issued, &work.lsu, &work.l1_wavefronts}) *total += 2 * stores;
  work.l2_write_sectors += stores * gpu::line_sectors;
}

// Loads that are issued together are awaited together, so one miss among them delays them all.
void add_misses(Workload& work, const CounterValues& counts) {
  using enum Counter;
  const double atomics = counts[global_atomic_sectors];
  const double sectors =
      std::max(1.0, sum_of(counts, {global_load_sectors, local_load_sectors, texture_sectors}) + atomics);
  const double requests = sum_of(counts, {global_load_requests, global_atomic_requests}) + work.texture;
  const double together = std::max(1.0, requests / std::max(1.0, work.path_loads * work.blocks * work.warps_per_block));
  const auto trips_with = [&](double missed) {
    return work.path_loads * (1 - std::pow(1 - std::min(1.0, missed / sectors), together));
  };
  work.path_l1_misses = trips_with(counts[l2_read_sectors] + atomics);
  work.path_l2_misses = trips_with(counts[dram_read_sectors]);
}

}  // namespace

std::span<const WorkloadField> workload_fields() { return fields_of_workload; }

Workload workload_of(const GridLoad& grid, const LaunchResult& result) {
  using enum Counter;
  const CounterValues& counts = result.totals;
  Workload work{std::max<double>(1, grid.blocks), std::ceil(std::max(1.0, 1.0 * grid.threads_per_block / warp_size)),
                std::max<double>(1, grid.resident_blocks)};
  work.issued = gpu::prologue_instructions * work.blocks * work.warps_per_block;
  work.tensor_fma = counts[tensor_fma];
  work.l1_wavefronts =
      sum_of(counts, {shared_load_wavefronts, shared_store_wavefronts, shared_atomic_wavefronts, tag_lines});
  work.l2_read_sectors = counts[l2_read_sectors];
  work.l2_write_sectors = counts[l2_write_sectors];
  work.dram_bytes = gpu::sector_bytes * sum_of(counts, {dram_read_sectors, dram_write_sectors});
  work.atomic_lines = std::ceil(1.0 * result.distinct_atomic_bytes / gpu::line_bytes);
  work.least_ns = result.observed_ns;
  for (const SiteCounts& site : result.sites) add_site(work, site);
  add_path(work, result);
  add_spills(work, grid, result);
  add_misses(work, counts);
  return work;
}

}  // namespace wg::sim
