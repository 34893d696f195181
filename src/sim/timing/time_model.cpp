#include "sim/timing/time_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gpu/rates.h"
#include "metrics/names.h"

namespace wg::sim {
namespace {

// Typical of every GPU since Turing.
constexpr double launch_ns = 390;
constexpr double further_launch_cycles = 550;  // Since Hopper.
constexpr double gpu_block_interval = 1.06;    // In cycles, between any two blocks' starts,
constexpr double block_interval = 66;          // between those on one multiprocessor,
constexpr double warp_interval = 2.5;          // and between those of a block's warps.
constexpr double store_trips = 0.25;           // To L2, that a block waits for its last stores before it ends.
constexpr double movable_share = 0.33;  // Of the ALU's instructions, those that ptxas can give to the other pipe.
constexpr double pipe_efficiency = 0.96;
constexpr double narrow_fp64_efficiency = 0.88;
constexpr double bus_efficiency = 0.81;
constexpr double bus_latency_ns = 1100;
constexpr double read_cycles_on_link = 0.76;
constexpr double same_line_store_cycles = 2.5;
constexpr double atomic_pass_cycles = 2.4;
constexpr double split_atomic_share = 0.8;  // Of its time, that an atomic takes in a split L2.
constexpr double write_stretch = 1.03;      // DRAM loses time in turning its bus around.
// Code beyond a multiprocessor's instruction cache is issued more slowly.
constexpr double cached_instructions = 2048;
constexpr double uncached_stretch = 0.2;
// Hopper's slices of L2 send two sectors at once, and take a store in less time.
constexpr double wide_read_share = 0.67;
constexpr double wide_write_share = 0.8;

// Units that are nearly as busy as the busiest sometimes hold it up. Those of a multiprocessor serve the same
// instructions, and so overlap best.
constexpr double overlap_in_multiprocessor = 10;
constexpr double overlap_of_units = 3.7;

// Between the greater of two times and their sum.
double overlapped(double one, double other, double exponent) {
  const double most = std::max({one, other, 1e-9});
  return most * std::pow(std::pow(one / most, exponent) + std::pow(other / most, exponent), 1 / exponent);
}

UnitTime dram_time(const gpu::Gpu& gpu, const Workload& work, const FittedConstants& fitted) {
  const double access = gpu::has_hbm(gpu) ? fitted.hbm_access_bytes : fitted.gddr_access_bytes;
  const double in_runs = work.dram_bytes + work.dram_write_bytes * (write_stretch - 1);
  // A line is one access, and so is a lone sector.
  const double bytes =
      std::max(work.dram_bytes - work.dram_write_bytes, work.dram_reads * std::min<double>(access, gpu::line_bytes)) +
      std::max(work.dram_write_bytes * write_stretch, work.dram_writes * access);
  const double cycles_per_byte =
      work.dram_bytes > 0 && gpu.dram_bytes_per_second() > 0 ? gpu.clock_rate * 1e3 / gpu.dram_bytes_per_second() : 0;
  return {metrics::dram_throughput, work.dram_bytes * cycles_per_byte, bytes * cycles_per_byte / fitted.dram_efficiency,
          true, bytes > 1.25 * in_runs ? Basis::caches : Basis::streaming};
}

// A slice needs a time for each request, and for each of its sectors.
UnitTime l2_time(const gpu::Gpu& gpu, const Workload& work, const FittedConstants& fitted) {
  const bool is_wide = gpu::has_split_l2(gpu) && gpu.architecture() >= gpu::hopper;
  const double slices = gpu.l2s_count;
  const double reads =
      overlapped(work.l2_read_sectors * (is_wide ? wide_read_share : 1), work.l2_read_requests, overlap_of_units);
  const double write_cycles = fitted.l2_write_cycles * (is_wide ? wide_write_share : 1);
  const double writes = overlapped(work.l2_write_sectors, work.l2_write_requests * write_cycles, overlap_of_units);
  const double on_one_line = work.busiest_line_stores * same_line_store_cycles;
  return {metrics::l2_utilization, std::max((reads + writes) / slices, on_one_line),
          std::max((reads * fitted.l2_read_cycles + writes) / slices, on_one_line), true, Basis::caches};
}

// The range is a mean of those of its bases, weighted by their parts in the time.
void add_range(TimeEstimate& estimate, const std::array<double, basis_count>& parts, const FittedConstants& fitted) {
  double whole = 0, below = 0, above = 0;
  for (size_t basis = 0; basis < basis_count; ++basis) {
    whole += parts[basis];
    below += parts[basis] * std::log(fitted.below[basis]);
    above += parts[basis] * std::log(fitted.above[basis]);
  }
  estimate.low_ns = std::floor(estimate.duration_ns / std::exp(below / whole));
  estimate.high_ns = std::ceil(estimate.duration_ns * std::exp(above / whole));
}

void add_loads(TimeEstimate& estimate, std::string_view busiest_metric, std::span<const UnitTime> units,
               double cycles) {
  double busiest = 0;
  for (const UnitTime& unit : units) {
    if (unit.cycles == 0 && unit.metric == metrics::bus_utilization) continue;
    estimate.loads.push_back({unit.metric, 100 * unit.cycles / cycles, true});
    busiest = std::max(busiest, estimate.loads.back().value);
  }
  estimate.loads.push_back({busiest_metric, busiest, true});
}

}  // namespace

UnitTimes unit_times(const gpu::Gpu& gpu, const Workload& work, const FittedConstants& fitted) {
  using enum Basis;
  const gpu::PipeWidths widths = gpu.pipe_widths();
  const double multiprocessors = gpu.multiprocessor_count;
  const auto own = [&](std::string_view metric, double cycles, double busy_cycles, Basis basis) {
    return UnitTime{metric, cycles / multiprocessors, busy_cycles / multiprocessors, false, basis};
  };
  const auto pipe = [&](std::string_view metric, double instructions, double width,
                        double efficiency = pipe_efficiency) {
    const double cycles = instructions * gpu::warp_size / std::max(1.0, width);
    return own(metric, cycles, cycles / efficiency, width <= 16 ? streaming : arithmetic);
  };
  // ptxas turns some additions and moves into multiply-adds, to even out the two pipes.
  const double fma = work.fma + work.imad;
  const double moved = std::clamp((work.alu * widths.fp32 - fma * widths.alu) / (widths.fp32 + widths.alu), 0.0,
                                  work.alu * movable_share);
  const double lsu_cycles = std::max(work.lsu * gpu::warp_size / widths.lsu, work.constant_cycles);
  // Turing moves 64 bytes a cycle, half as much as the others.
  const double l1_cycles = work.l1_wavefronts * (gpu.architecture() == gpu::turing ? 2 : 1);
  // In a cycle, a multiprocessor sends one request or sector at most, and receives two sectors.
  const double link_peak = std::max(work.link_cycles + work.l2_read_requests, work.l2_read_sectors / 2);
  const double atomic_cycles = std::max(work.atomic_passes * atomic_pass_cycles / gpu.l2s_count,
                                        work.busiest_line_cycles * (gpu::has_split_l2(gpu) ? split_atomic_share : 1));
  const double issue_stretch = 1 + uncached_stretch * std::clamp(work.code / cached_instructions - 1, 0.0, 1.0);
  const double bus_cycles = work.host_bytes / gpu::bus_bytes_per_second(gpu) * gpu.clock_rate * 1e3;
  return {pipe(metrics::issue_utilization, work.issued, widths.issue, fitted.issue_efficiency / issue_stretch),
          // Only the lanes that also serve integers multiply them.
          pipe(metrics::fma_utilization, std::max(fma + moved, work.imad * widths.fp32 / widths.alu), widths.fp32),
          pipe(metrics::alu_utilization, work.alu - moved, widths.alu),
          pipe(metrics::fp16_utilization, work.fp16, widths.fp16),
          pipe(metrics::fp64_utilization, work.fp64, widths.fp64,
               widths.fp64 < 32 ? narrow_fp64_efficiency : pipe_efficiency),
          pipe(metrics::xu_utilization, work.xu, widths.xu),
          own(metrics::texture_utilization, work.texture * gpu::warp_size / widths.texture,
              work.texture * gpu::warp_size / widths.texture, caches),
          own(metrics::tensor_utilization, work.tensor_cycles, work.tensor_busy_cycles / pipe_efficiency, arithmetic),
          own(metrics::lsu_utilization, lsu_cycles, lsu_cycles, arithmetic),
          own(metrics::l1_data_utilization, l1_cycles, l1_cycles, caches),
          own(metrics::l1_to_l2_utilization, link_peak, std::max(link_peak, work.l2_read_sectors * read_cycles_on_link),
              caches),
          l2_time(gpu, work, fitted),
          {metrics::l2_atomic_utilization, atomic_cycles, atomic_cycles, true, caches},
          dram_time(gpu, work, fitted),
          {metrics::bus_utilization, bus_cycles, bus_cycles / bus_efficiency, true, caches}};
}

double cycles_of(const gpu::Gpu& gpu, const Delay& delay, const FittedConstants& fitted) {
  return delay.cycles + delay.l2_trips * (gpu::has_split_l2(gpu) ? fitted.split_l2_latency : fitted.l2_latency) +
         (delay.dram_trips * fitted.dram_latency_ns + delay.host_trips * bus_latency_ns) * gpu.clock_rate / 1e6;
}

TimeEstimate estimate_time(const gpu::Gpu& gpu, const Workload& work, const FittedConstants& fitted) {
  const double cycles_per_ns = gpu.clock_rate / 1e6;
  const double blocks_on_busiest = std::ceil(work.blocks / gpu.multiprocessor_count);
  const double resident = std::min(blocks_on_busiest, work.resident_blocks);
  // Heavy blocks are often neighbours, so a multiprocessor may get twice its share of as many as there can be.
  const double heavy_blocks = std::clamp(2 * blocks_on_busiest / work.heaviest_block, 1.0, resident);
  const double load_of_busiest = blocks_on_busiest + (work.heaviest_block - 1) * heavy_blocks;
  const double imbalance = load_of_busiest * gpu.multiprocessor_count / work.blocks;
  const UnitTimes units = unit_times(gpu, work, fitted);

  double own = 0, shared = 0;
  std::array<double, basis_count> parts{};
  for (const UnitTime& unit : units) {
    const double cycles = unit.busy_cycles * (unit.is_shared ? 1 : imbalance);
    if (cycles == 0) continue;
    if (unit.is_shared) {
      shared = overlapped(shared, cycles, overlap_of_units);
    } else {
      own = overlapped(own, cycles, overlap_in_multiprocessor);
    }
    parts[static_cast<size_t>(unit.basis)] += cycles * cycles * cycles;
  }
  double working = overlapped(own, shared, overlap_of_units);
  // Other blocks are in other phases.
  working *= 1 + (work.phase_stretch - 1) * fitted.phase_exposure / resident;

  const double waves = std::ceil(blocks_on_busiest / work.resident_blocks);
  const double latency =
      cycles_of(gpu, {work.path_cycles, work.path_l2_trips, work.path_dram_trips, work.path_host_trips}, fitted);
  const double turnover = fitted.block_turnover_cycles + warp_interval * work.warps_per_block +
                          cycles_of(gpu, {.l2_trips = work.l2_write_sectors > 0 ? store_trips : 0}, fitted);
  const double waiting = waves * latency + (waves - 1) * turnover;
  const double out_of_step = std::min(
      work.warps_per_block, 1 + std::max(1.0, latency) / std::max(1e-9, work.path_barriers) / fitted.drift_cycles);
  const double running = overlapped(
      working, waiting, fitted.lone_overlap + fitted.overlap_by_doubling * std::log2(resident * out_of_step));
  const double starting = std::max(work.blocks * gpu_block_interval, (blocks_on_busiest - 1) * block_interval);
  const double longest = latency * work.longest_path;
  const double fetching = work.code * fitted.fetch_ns * cycles_per_ns;
  const double cycles = std::max(std::max({running, starting, longest}) + fetching, work.least_ns * cycles_per_ns);
  const double fixed = launch_ns * cycles_per_ns + fitted.launch_cycles +
                       (gpu.architecture() >= gpu::hopper ? further_launch_cycles : 0);

  TimeEstimate estimate{.duration_ns = static_cast<uint64_t>(std::ceil((fixed + cycles) / cycles_per_ns)),
                        .block_cycles = running / waves,
                        .share_in_step = 1 - out_of_step / work.warps_per_block};
  parts[static_cast<size_t>(Basis::latency)] = std::pow(std::max(waiting, longest), 3);
  parts[static_cast<size_t>(Basis::launch)] =
      std::pow(starting, 3) + std::pow(fetching, 3) + std::pow(work.least_ns * cycles_per_ns, 3);
  const double all_parts = std::accumulate(parts.begin(), parts.end(), 0.0);
  for (double& part : parts) part *= cycles / all_parts;
  parts[static_cast<size_t>(Basis::launch)] += fixed;
  add_range(estimate, parts, fitted);
  const double elapsed = estimate.duration_ns * cycles_per_ns;
  add_loads(estimate, metrics::compute_throughput, std::span(units).first(compute_units), elapsed);
  // Load and store issue comes next, and a GPU counts it on both sides.
  estimate.loads.back().value = std::max(estimate.loads.back().value, 100 * units[compute_units].cycles / elapsed);
  add_loads(estimate, metrics::memory_throughput, std::span(units).subspan(compute_units), elapsed);
  return estimate;
}

}  // namespace wg::sim
