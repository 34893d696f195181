#include "sim/timing/workload.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gpu/rates.h"
#include "metrics/names.h"
#include "sim/timing/dram_traffic.h"
#include "sim/timing/time_model.h"

namespace wg::sim {
namespace {

constexpr WorkloadField fields_of_workload[] = {
    {metrics::model_blocks, &Workload::blocks},
    {metrics::model_warps_per_block, &Workload::warps_per_block},
    {metrics::model_resident_blocks, &Workload::resident_blocks},
    {metrics::model_issued, &Workload::issued},
    {metrics::model_alu, &Workload::alu},
    {metrics::model_fma, &Workload::fma},
    {metrics::model_imad, &Workload::imad},
    {metrics::model_fp16, &Workload::fp16},
    {metrics::model_fp64, &Workload::fp64},
    {metrics::model_xu, &Workload::xu},
    {metrics::model_lsu, &Workload::lsu},
    {metrics::model_texture, &Workload::texture},
    {metrics::model_constant_loads, &Workload::constant_loads},
    {metrics::model_code, &Workload::code},
    {metrics::model_tensor_fma, &Workload::tensor_fma},
    {metrics::model_tensor_cycles, &Workload::tensor_cycles},
    {metrics::model_tensor_busy_cycles, &Workload::tensor_busy_cycles},
    {metrics::model_l1_wavefronts, &Workload::l1_wavefronts},
    {metrics::model_link_cycles, &Workload::link_cycles},
    {metrics::model_l2_read_sectors, &Workload::l2_read_sectors},
    {metrics::model_l2_write_sectors, &Workload::l2_write_sectors},
    {metrics::model_l2_write_requests, &Workload::l2_write_requests},
    {metrics::model_dram_bytes, &Workload::dram_bytes},
    {metrics::model_dram_write_bytes, &Workload::dram_write_bytes},
    {metrics::model_dram_reads, &Workload::dram_reads},
    {metrics::model_dram_writes, &Workload::dram_writes},
    {metrics::model_host_bytes, &Workload::host_bytes},
    {metrics::model_atomic_passes, &Workload::atomic_passes},
    {metrics::model_atomic_lines, &Workload::atomic_lines},
    {metrics::model_busiest_line_cycles, &Workload::busiest_line_cycles},
    {metrics::model_spilled_bytes, &Workload::spilled_bytes},
    {metrics::model_phase_stretch, &Workload::phase_stretch},
    {metrics::model_path_cycles, &Workload::path_cycles},
    {metrics::model_path_l2_trips, &Workload::path_l2_trips},
    {metrics::model_path_dram_trips, &Workload::path_dram_trips},
    {metrics::model_path_host_trips, &Workload::path_host_trips},
    {metrics::model_path_barriers, &Workload::path_barriers},
    {metrics::model_longest_path, &Workload::longest_path},
    {metrics::model_least_ns, &Workload::least_ns},
};

// In cycles of the unit.
constexpr double sector_cycles_in_l1 = 0.2;
constexpr double shared_atomic_cycles = 2;
constexpr double retry_cycles = 24;
constexpr double line_cycles_on_link = 2;
constexpr double sector_cycles_on_link = 0.7;
constexpr double integer_atomic_cycles = 1.3;
constexpr double float_atomic_cycles = 3;

constexpr double issue_slots_to_start_warp = 4;
constexpr double issue_slots_to_diverge = 2;

double sum_of(const CounterValues& counts, std::initializer_list<Counter> counters) {
  double sum = 0;
  for (const Counter counter : counters) sum += counts[counter];
  return sum;
}

double atomic_sectors_in(const CounterValues& counts) {
  return sum_of(counts, {Counter::global_atomic_sectors, Counter::global_reduction_sectors});
}

// L2 updates the words of a sector together, but one word only once at a time.
double atomic_passes_of(const SiteCounts& site) {
  const double sectors = atomic_sectors_in(site.counts), lanes = site.counts[Counter::atomic_lanes];
  return sectors > 0 && lanes * site.site->form.type.bytes() > sectors * gpu::sector_bytes ? lanes : sectors;
}

void add_instructions(Workload& work, const gpu::Gpu& gpu, const SiteCounts& site) {
  const MachineCost& cost = *site.site->machine;
  const InstructionMix& mix = cost.instructions;
  const double runs = site.counts[Counter::warp_instructions];
  const bool converts_in_alu = gpu.architecture() > gpu::ampere, converts_in_xu = gpu.fp64_lanes() >= 32;
  work.issued +=
      site.counts[Counter::machine_instructions] + issue_slots_to_diverge * site.counts[Counter::divergent_branches];
  work.alu += runs * (mix.alu + (converts_in_alu ? mix.int_to_float : 0));
  work.fma += runs * mix.fma;
  work.imad += runs * mix.imad;
  work.fp16 += runs * mix.fp16;
  work.fp64 += runs * (mix.fp64 + (converts_in_xu ? 0 : mix.wide_conversions));
  work.xu += runs * (mix.xu + (converts_in_alu ? 0 : mix.int_to_float) + (converts_in_xu ? mix.wide_conversions : 0));
  work.texture += runs * mix.texture;
  work.lsu += runs * mix.lsu;
  if (site.site->form.space == ptx::Space::constant) work.constant_loads += runs * mix.lsu;
  work.code += mix.total() * cost.passes_together;
}

void add_products(Workload& work, const gpu::Gpu& gpu, const SiteCounts& site) {
  const double multiply_adds = site.counts[Counter::tensor_fma];
  if (multiply_adds == 0) return;
  const gpu::TensorType type = type_of(site.site->tensor);
  work.tensor_fma += multiply_adds;
  if (const double rate = gpu::tensor_fma(gpu, type); rate > 0) {
    const bool has_peak = site.site->tensor.is_async || type == gpu::TensorType::f64;
    work.tensor_cycles += multiply_adds / rate;
    work.tensor_busy_cycles += multiply_adds / rate / (has_peak ? 1 : gpu::warp_mma_share(gpu));
  } else if (type == gpu::TensorType::f64) {
    work.fp64 += multiply_adds / gpu::warp_size;
  } else {
    work.fp16 += multiply_adds / gpu::warp_size / 2;  // Two to a thread.
  }
}

void add_accesses(Workload& work, const gpu::Gpu& gpu, const SiteCounts& site, const SiteRates& rates) {
  using enum Counter;
  const CounterValues& counts = site.counts;
  const double lines = counts[tag_lines];
  const double sectors =
      sum_of(counts, {global_load_sectors, global_store_sectors, local_load_sectors, local_store_sectors});
  const double lines_in_a_cycle = gpu::has_split_l2(gpu) ? 2 : 1;
  work.l1_wavefronts +=
      sum_of(counts, {shared_load_wavefronts, shared_store_wavefronts, async_shared_wavefronts}) +
      counts[shared_atomic_wavefronts] * (shared_atomic_cycles + (site.site->machine->is_retried ? retry_cycles : 0)) +
      std::max(lines / lines_in_a_cycle, sectors * sector_cycles_in_l1);
  if (site.site->form.opcode == ptx::Opcode::shfl) work.l1_wavefronts += counts[warp_instructions];
  work.l2_read_sectors += sum_of(counts, {global_load_sectors, texture_sectors}) * (1 - rates.l1_hits);
  work.atomic_passes += atomic_passes_of(site);

  const double written = sum_of(counts, {global_store_sectors, local_store_sectors}) + atomic_sectors_in(counts);
  if (written == 0) return;
  // About half of the stores that follow another to the same line travel with it.
  const double sent = 1 - rates.follows_store / 2;
  work.l2_write_sectors += written * sent;
  work.l2_write_requests += lines * sent;
  work.link_cycles +=
      std::max(lines * sent * line_cycles_on_link, counts[global_store_ideal_sectors] * sector_cycles_on_link);
}

// A spilled word is stored and loaded as one line of local memory.
void add_spills(Workload& work, const GridLoad& grid, const LaunchResult& result) {
  const double stores = spilled_stores(grid, result);
  work.spilled_bytes = grid.spilled_bytes;
  for (double* total : {&work.issued, &work.lsu, &work.l1_wavefronts}) *total += 2 * stores;
  work.l2_write_sectors += stores * gpu::line_sectors;
  work.l2_write_requests += stores;
  work.link_cycles += stores * line_cycles_on_link;
}

void add_far_traffic(Workload& work, const LaunchResult& result, const CounterValues& totals) {
  using enum Counter;
  const CacheRates none;
  const CacheRates& rates = result.cache_rates ? *result.cache_rates : none;
  work.l2_read_sectors = totals[l2_read_sectors];
  work.dram_bytes = gpu::sector_bytes * sum_of(totals, {dram_read_sectors, dram_write_sectors});
  work.dram_write_bytes = 1.0 * gpu::sector_bytes * totals[dram_write_sectors];
  work.dram_reads = totals[dram_read_sectors] / rates.read_run;
  work.dram_writes = totals[dram_write_sectors] / rates.write_run;
  work.host_bytes = 1.0 * gpu::sector_bytes * std::max(totals[host_read_sectors], totals[host_write_sectors]);
  work.atomic_lines = std::ceil(1.0 * result.distinct_atomic_bytes / gpu::line_bytes);
  for (const SiteCounts& site : result.sites) {
    work.busiest_line_cycles += rates.busiest_line * atomic_passes_of(site) *
                                (site.site->form.type.is_float() ? float_atomic_cycles : integer_atomic_cycles);
  }
}

// Each phase is given its share of DRAM's traffic by what it asks of L2.
double phase_stretch_of(const gpu::Gpu& gpu, const Workload& whole, const LaunchResult& result) {
  if (result.totals[Counter::barriers] == 0) return 1;
  const double all_sectors = std::max(1.0, whole.l2_read_sectors + whole.l2_write_sectors);
  const auto busiest = [&](Workload part) {
    part.dram_bytes = whole.dram_bytes * (part.l2_read_sectors + part.l2_write_sectors) / all_sectors;
    return std::ranges::max(unit_times(gpu, part), {}, &UnitTime::cycles).cycles;
  };
  Workload phase, all;
  double apart = 0;
  for (const SiteCounts& site : result.sites) {
    add_site(phase, gpu, site, result);
    add_site(all, gpu, site, result);
    if (site.counts[Counter::barriers] > 0) apart += busiest(std::exchange(phase, {}));
  }
  return std::max(1.0, (apart + busiest(phase)) / std::max(1e-9, busiest(all)));
}

}  // namespace

std::span<const WorkloadField> workload_fields() { return fields_of_workload; }

void add_site(Workload& work, const gpu::Gpu& gpu, const SiteCounts& site, const LaunchResult& result) {
  add_instructions(work, gpu, site);
  add_products(work, gpu, site);
  if (site.site->machine->wait != Wait::arithmetic) add_accesses(work, gpu, site, rates_of(site, result));
}

Workload workload_of(const gpu::Gpu& gpu, const GridLoad& grid, const LaunchResult& result, const CounterValues& totals,
                     const WarpPath& path) {
  Workload work{std::max<double>(1, grid.blocks), grid.warps_per_block(), std::max<double>(1, grid.resident_blocks)};
  const double warps = work.blocks * work.warps_per_block;
  work.issued = issue_slots_to_start_warp * warps;
  for (const SiteCounts& site : result.sites) add_site(work, gpu, site, result);
  add_spills(work, grid, result);
  add_far_traffic(work, result, totals);
  work.phase_stretch = phase_stretch_of(gpu, work, result);
  work.path_cycles = std::max(0.0, path.of_block.cycles);
  work.path_l2_trips = std::max(0.0, path.of_block.l2_trips);
  work.path_dram_trips = std::max(0.0, path.of_block.dram_trips);
  work.path_host_trips = std::max(0.0, path.of_block.host_trips);
  work.path_barriers = totals[Counter::barriers] / warps;
  work.longest_path = std::max(1.0, path.of_grid.typical_cycles() / std::max(1.0, path.of_block.typical_cycles()));
  work.least_ns = result.observed_ns;
  return work;
}

}  // namespace wg::sim
