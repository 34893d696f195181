#include "sim/timing/workload.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gpu/rates.h"
#include "sim/timing/cache_replay.h"
#include "sim/timing/expansion.h"
#include "sim/timing/machine_counts.h"
#include "sim/timing/time_model.h"

namespace wg::sim {
namespace {

// In cycles of the unit.
constexpr double tag_cycles = 0.45;  // For a line. Four are looked up at once, if they are in different sets.
constexpr double retry_cycles = 3.1;
constexpr double constant_address_cycles = 2;
constexpr double barrier_cycles = 2;
constexpr double line_cycles_on_link = 2.2;
constexpr double sector_cycles_on_link = 0.7;
constexpr double atomic_cycles = 1.3;
constexpr double colliding_float_cycles = 3.3;

constexpr double issue_slots_to_start_warp = 4;
constexpr double issue_slots_to_diverge = 1.75;
constexpr double further_slots_of_double = 0.85;  // To read its operands, where the pipe is fast enough to care.

// Stores wait in L1 for others to the same line, but only a few lines can. With so many in a request, half are merged.
constexpr double lines_to_follow = 7.5;
constexpr double lines_to_join = 13;
constexpr double share_joined = 0.65;
// What a request of another kind costs L2, in global stores.
constexpr double atomic_requests = 0.6;
constexpr double local_requests = 1.4;

// What a request to the host costs the bus at least, and a sector that is written in part.
constexpr double least_host_read_bytes = 76;
constexpr double least_host_write_bytes = 112;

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
  // A few lanes too many for their sectors have met by chance.
  return sectors > 0 && lanes * site.site->form.type.bytes() > 1.5 * sectors * gpu::sector_bytes ? lanes : sectors;
}

void add_instructions(Workload& work, const gpu::Gpu& gpu, const SiteCounts& site) {
  const MachineCost& cost = *site.site->machine;
  const InstructionMix& mix = cost.instructions;
  const double runs = site.counts[Counter::warp_instructions] * rounds_of(site.counts, cost);
  const bool converts_in_alu = gpu.architecture() > gpu::ampere, has_fast_doubles = gpu.fp64_lanes() >= 32;
  work.issued +=
      site.counts[Counter::machine_instructions] + issue_slots_to_diverge * site.counts[Counter::divergent_branches];
  work.alu += runs * (mix.alu + (converts_in_alu ? mix.int_to_float : 0));
  work.fma += runs * mix.fma;
  work.imad += runs * mix.imad;
  work.fp16 += runs * mix.fp16;
  work.fp64 += runs * (mix.fp64 + (has_fast_doubles ? 0 : mix.wide_conversions));
  work.xu += runs * (mix.xu + (converts_in_alu ? 0 : mix.int_to_float) + (has_fast_doubles ? mix.wide_conversions : 0));
  work.texture += runs * mix.texture;
  work.lsu += runs * mix.lsu;
  if (has_fast_doubles) work.issued += runs * mix.fp64 * further_slots_of_double;
  if (const double addresses = site.counts[Counter::constant_addresses]; addresses > 0)
    work.constant_cycles += (addresses + runs) * constant_address_cycles;
  work.constant_cycles += site.counts[Counter::barriers] * barrier_cycles;
  work.code += mix.total() * cost.passes_together;
}

void add_products(Workload& work, const gpu::Gpu& gpu, const SiteCounts& site) {
  const double multiply_adds = site.counts[Counter::tensor_fma];
  if (multiply_adds == 0) return;
  const gpu::TensorType type = type_of(site.site->tensor);
  work.tensor_fma += multiply_adds;
  if (const double rate = gpu::tensor_fma(gpu, type); rate > 0) {
    // Hopper's rate in doubles needs the shapes that came with it.
    const bool has_peak =
        site.site->tensor.is_async ||
        (type == gpu::TensorType::f64 && (gpu.architecture() != gpu::hopper || site.site->tensor.fma > 256));
    work.tensor_cycles += multiply_adds / rate;
    work.tensor_busy_cycles += multiply_adds / rate / (has_peak ? 1 : gpu::warp_mma_share(gpu));
  } else if (type == gpu::TensorType::f64) {
    work.fp64 += multiply_adds / gpu::warp_size;
  } else {
    work.fp16 += multiply_adds / gpu::warp_size / 2;  // Two to a thread.
  }
}

// A request takes as long as its lines need to be looked up, its busiest bank to be read, or its data to be returned.
double l1_cycles_of(const SiteCounts& site, const SiteRates& rates) {
  using enum Counter;
  const CounterValues& counts = site.counts;
  const MachineCost& cost = *site.site->machine;
  const double sectors =
      sum_of(counts, {global_load_sectors, global_store_sectors, local_load_sectors, local_store_sectors});
  const double loading_threads =
      1.0 * counts[global_load_requests] * counts[thread_instructions] / counts[warp_instructions];
  return sum_of(counts,
                {shared_load_wavefronts, shared_store_wavefronts, shared_atomic_wavefronts, async_shared_wavefronts}) +
         (cost.is_retried ? counts[shared_atomic_requests] * rounds_of(counts, cost) * retry_cycles : 0) +
         (site.site->form.opcode == ptx::Opcode::shfl ? counts[warp_instructions] : 0) +
         std::max({counts[tag_lines] * tag_cycles, sectors * rates.in_busiest_banks,
                   loading_threads * bytes_moved_by(site.site->form) / gpu::line_bytes});
}

// Of a store's requests, the share that leaves L1 on its own.
double share_sent(const SiteCounts& site, const SiteRates& rates) {
  const double lines = 1.0 * site.counts[Counter::tag_lines] / site.counts[Counter::warp_instructions];
  const auto with_room = [&](double half) { return 1 / (1 + std::pow(lines / half, 4)); };
  return (1 - rates.follows_store * with_room(lines_to_follow)) *
         (1 - rates.joins_store * share_joined * with_room(lines_to_join));
}

void add_accesses(Workload& work, const SiteCounts& site, const SiteRates& rates) {
  using enum Counter;
  const CounterValues& counts = site.counts;
  const double lines = counts[tag_lines], atomics = atomic_sectors_in(counts);
  work.l1_wavefronts += l1_cycles_of(site, rates);
  work.l2_read_sectors += sum_of(counts, {global_load_sectors, texture_sectors}) * (1 - rates.l1_hits);
  if (counts[global_load_requests] > 0) work.l2_read_requests += lines * rates.line_misses;
  work.atomic_passes += atomic_passes_of(site);

  const double written = sum_of(counts, {global_store_sectors, local_store_sectors}) + atomics;
  if (written == 0) return;
  const double sent = share_sent(site, rates);
  work.l2_write_sectors += written * sent;
  work.l2_write_requests += lines * sent *
                            (atomics > 0                       ? atomic_requests
                             : counts[local_store_sectors] > 0 ? local_requests
                                                               : 1);
  work.link_cycles += sent * std::max(lines * line_cycles_on_link, written * sector_cycles_on_link);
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

void add_far_traffic(Workload& work, const AllTraffic& traffic) {
  using enum Counter;
  const CounterValues& totals = traffic.totals;
  work.l2_read_sectors = totals[l2_read_sectors];
  work.dram_bytes = gpu::sector_bytes * sum_of(totals, {dram_read_sectors, dram_write_sectors});
  work.dram_write_bytes = 1.0 * gpu::sector_bytes * totals[dram_write_sectors];
  work.dram_reads = traffic.dram_reads;
  work.dram_writes = traffic.dram_writes;
}

void add_host_traffic(Workload& work, const LaunchResult& result) {
  using enum Counter;
  if (sum_of(result.totals, {host_read_sectors, host_write_sectors}) == 0) return;
  double read = 0, written = 0;
  for (const SiteCounts& site : result.sites) {
    const CounterValues& counts = site.counts;
    const double sectors = sum_of(counts, {global_load_sectors, global_store_sectors}) + atomic_sectors_in(counts);
    const double lines_per_sector = counts[tag_lines] / std::max(1.0, sectors);
    const bool stores_in_part = counts[global_store_sectors] >= 2 * counts[global_store_ideal_sectors];
    read += counts[host_read_sectors] * std::max<double>(gpu::sector_bytes, lines_per_sector * least_host_read_bytes);
    written += counts[host_write_sectors] *
               std::max<double>(gpu::sector_bytes,
                                (sectors > 0 && stores_in_part ? 1 : lines_per_sector) * least_host_write_bytes) *
               share_sent(site, rates_of(site, result));
  }
  work.host_bytes = std::max({read, written, 1.0 * gpu::sector_bytes * result.totals[host_read_sectors]});
  for (const AllocationUse& use : result.memory) {
    if (!is_host_memory(use.allocation)) continue;
    const double in_all_blocks = use.bytes_read * work.blocks / std::max<uint64_t>(result.blocks_finished, 1);
    work.host_data_bytes += std::min<double>(in_all_blocks, use.allocation.size);
  }
}

void add_contention(Workload& work, const LaunchResult& result) {
  work.atomic_lines = std::ceil(1.0 * result.distinct_atomic_bytes / gpu::line_bytes);
  if (!result.cache_rates) return;
  for (const SiteCounts& site : result.sites) {
    const double passes = atomic_passes_of(site);
    const bool collides = site.site->form.type.is_float() && passes == site.counts[Counter::atomic_lanes];
    work.busiest_line_cycles +=
        result.cache_rates->busiest_line * passes * (collides ? colliding_float_cycles : atomic_cycles);
    if (site.counts[Counter::global_store_requests] > 0)
      work.busiest_line_stores += result.cache_rates->busiest_stored_line * site.counts[Counter::tag_lines] *
                                  share_sent(site, rates_of(site, result));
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

// Where blocks wait for each other or claim their work with atomics, the first to be simulated does too much.
double heaviest_block_in(const LaunchResult& result, double blocks) {
  if (result.may_wait || (result.order_dependent && result.totals[Counter::global_atomic_requests] >= blocks)) return 1;
  return std::max(1.0, result.heaviest_block * blocks / std::max<double>(1, result.totals[Counter::warp_instructions]));
}

}  // namespace

void add_site(Workload& work, const gpu::Gpu& gpu, const SiteCounts& site, const LaunchResult& result) {
  add_instructions(work, gpu, site);
  add_products(work, gpu, site);
  if (site.site->machine->wait != Wait::arithmetic) add_accesses(work, site, rates_of(site, result));
}

Workload workload_of(const gpu::Gpu& gpu, const GridLoad& grid, const LaunchResult& result, const AllTraffic& traffic,
                     const WarpPath& path) {
  Workload work{std::max<double>(1, grid.blocks), grid.warps_per_block(), std::max<double>(1, grid.resident_blocks)};
  const double warps = work.blocks * work.warps_per_block;
  work.issued = issue_slots_to_start_warp * warps;
  for (const SiteCounts& site : result.sites) add_site(work, gpu, site, result);
  add_spills(work, grid, result);
  add_far_traffic(work, traffic);
  add_host_traffic(work, result);
  add_contention(work, result);
  work.phase_stretch = phase_stretch_of(gpu, work, result);
  work.path_cycles = std::max(0.0, path.of_block.cycles);
  work.path_l2_trips = std::max(0.0, path.of_block.l2_trips);
  work.path_dram_trips = std::max(0.0, path.of_block.dram_trips);
  work.path_host_trips = std::max(0.0, path.of_block.host_trips);
  work.path_barriers = result.totals[Counter::barriers] / warps;
  work.heaviest_block = heaviest_block_in(result, work.blocks);
  const double longest = std::max(path.of_grid.typical_cycles(), work.heaviest_block * path.average.typical_cycles());
  work.longest_path = std::max(1.0, longest / std::max(1.0, path.of_block.typical_cycles()));
  work.least_ns = result.observed_ns;
  return work;
}

}  // namespace wg::sim
