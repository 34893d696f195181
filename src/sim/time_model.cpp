#include "sim/time_model.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace wg::sim {
namespace {

constexpr double launch_ns = 1500;
constexpr double bytes_per_sector = 32;
constexpr double attainable_dram_share = 0.92;

// In cycles.
constexpr double block_dispatch_interval = 1.5;  // For the whole GPU.
constexpr double block_turnover = 400;
constexpr double dependent_issue_interval = 4;
constexpr double dram_latency = 500;
constexpr double cache_latency = 40;
constexpr double barrier_latency = 25;
constexpr double loads_in_flight_per_warp = 3;

// Threads that one multiprocessor serves in a cycle.
struct Widths {
  double fma;
  double fp64;
  double tensor_fma;
  double lsu;
  double alu = 64;
  double xu = 16;
  double issue = 128;
};

Widths widths_of(const gpu::Gpu& gpu) {
  const uint32_t architecture = gpu.architecture();
  const bool is_data_centre = gpu.single_to_double_precision_perf_ratio <= 4;
  const double fma = architecture <= 80 ? 64 : 128;
  // The driver gives sm_86 Turing's ratio, although its single precision doubled.
  const double fp64 = architecture == 86 ? 2 : fma / gpu.single_to_double_precision_perf_ratio;
  return {fma, fp64, !is_data_centre ? 512.0 : architecture <= 80 ? 1024.0 : 2048.0, is_data_centre ? 32.0 : 16.0};
}

double sum_of(const Counts& counts, std::initializer_list<Counter> counters) {
  double sum = 0;
  for (const Counter counter : counters) sum += counts[counter];
  return sum;
}

double issued_instructions(const Counts& counts) {
  using enum Counter;
  return sum_of(counts, {pipe_alu, pipe_fma, pipe_fp16, pipe_fp64, pipe_xu, pipe_lsu, pipe_tensor, pipe_control});
}

double l1_cycles(const Counts& counts, const Widths& widths) {
  using enum Counter;
  const double wavefronts =
      sum_of(counts, {shared_load_wavefronts, shared_store_wavefronts, shared_atomic_wavefronts, tag_lines});
  return std::max(wavefronts, counts[pipe_lsu] * gpu::warp_size / widths.lsu);
}

// Without a model of L1, a sector that is read again is taken to hit there most of the time. Writes go through.
double l2_sectors(const LaunchResult& result) {
  using enum Counter;
  constexpr double repeat_miss_share = 0.15;
  const double first_reads = result.distinct_bytes_read / bytes_per_sector;
  const double repeats = std::max(0.0, result.totals[global_load_sectors] - first_reads);
  return first_reads + repeat_miss_share * repeats +
         sum_of(result.totals,
                {global_store_sectors, global_atomic_sectors, global_reduction_sectors, local_store_sectors});
}

// Part of what is written is still in L2 when the kernel ends.
double dram_bytes(const gpu::Gpu& gpu, const LaunchResult& result) {
  const double kept = 0.4 * gpu.l2_cache_size;
  return result.distinct_bytes_read + std::max(0.0, result.distinct_bytes_written - kept);
}

// The cycles that an average warp would take with a multiprocessor to itself.
double warp_latency(const LaunchResult& result, double warps) {
  using enum Counter;
  const Counts& counts = result.totals;
  const double loads = sum_of(counts, {global_load_requests, global_atomic_requests}) / warps;
  const double round_trips = std::max(std::min(loads, 1.0), loads / loads_in_flight_per_warp);
  const double miss_share =
      std::min(1.0, result.distinct_bytes_read / bytes_per_sector / std::max<double>(1, counts[global_load_sectors]));
  return (issued_instructions(counts) * dependent_issue_interval + counts[barriers] * barrier_latency) / warps +
         round_trips * std::lerp(cache_latency, dram_latency, miss_share);
}

struct UnitTime {
  std::string_view metric;
  double cycles;         // At its peak rate, with the work spread evenly.
  double stretch = 1.0;  // How much longer it really needs.
};

}  // namespace

TimeEstimate estimate_time(const gpu::Gpu& gpu, const GridLoad& grid, const LaunchResult& result) {
  using enum Counter;
  const Counts& counts = result.totals;
  const Widths widths = widths_of(gpu);
  const double cycles_per_ns = gpu.clock_rate / 1e6;
  const double blocks = std::max<double>(1, grid.blocks);
  const double multiprocessors = gpu.multiprocessor_count;
  const double blocks_on_busiest = std::ceil(blocks / multiprocessors);
  const double imbalance = blocks_on_busiest * multiprocessors / blocks;
  const auto pipe = [&](double instructions, double width) {
    return instructions * gpu::warp_size / width / multiprocessors;
  };

  const auto units = std::to_array<UnitTime>({
      {"sm__issue_active.avg.pct_of_peak_sustained_elapsed", pipe(issued_instructions(counts), widths.issue),
       imbalance},
      {"sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_elapsed",
       pipe(sum_of(counts, {pipe_fma, pipe_fp16}), widths.fma), imbalance},
      {"sm__pipe_alu_cycles_active.avg.pct_of_peak_sustained_elapsed", pipe(counts[pipe_alu], widths.alu), imbalance},
      {"sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed", pipe(counts[pipe_fp64], widths.fp64),
       imbalance},
      {"sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed", pipe(counts[pipe_xu], widths.xu), imbalance},
      {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed",
       counts[tensor_fma] / widths.tensor_fma / multiprocessors, imbalance},
      {"l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_elapsed", l1_cycles(counts, widths) / multiprocessors,
       imbalance},
      {"lts__t_sectors.avg.pct_of_peak_sustained_elapsed", l2_sectors(result) / gpu.l2s_count},
      {"dram__throughput.avg.pct_of_peak_sustained_elapsed",
       dram_bytes(gpu, result) / gpu.dram_bytes_per_second() * 1e9 * cycles_per_ns, 1 / attainable_dram_share},
  });

  const double warps = blocks * std::ceil(std::max(1.0, 1.0 * grid.threads_per_block / gpu::warp_size));
  const double waves = std::ceil(blocks_on_busiest / std::max(1U, grid.resident_blocks));
  double cycles = std::max(blocks * block_dispatch_interval, waves * (block_turnover + warp_latency(result, warps)));
  for (const UnitTime& unit : units) cycles = std::max(cycles, unit.cycles * unit.stretch);

  const double duration_ns = launch_ns + std::max<double>(cycles / cycles_per_ns, result.observed_ns);
  TimeEstimate estimate{static_cast<uint64_t>(std::ceil(duration_ns))};
  for (const UnitTime& unit : units) {
    estimate.loads.push_back({unit.metric, 100 * unit.cycles / cycles_per_ns / estimate.duration_ns, true});
  }
  return estimate;
}

}  // namespace wg::sim
