#include "sim/timing/warp_path.h"

#include <algorithm>
#include <deque>

#include "sim/timing/repeats.h"

namespace wg::sim {
namespace {

// In cycles. Each is a little over what microbenchmarks show, since real code is not scheduled so well.
constexpr double arithmetic_latency = 5;
constexpr double double_latency = 13;
constexpr double narrow_double_latency = 82;  // Where a multiprocessor has two lanes for them.
constexpr double on_chip_latency = 34;        // Shared memory, shuffles and the constant cache.
constexpr double l1_latency = 46;
constexpr double tensor_latency = 18;  // Besides the time that it holds the pipe.
constexpr double branch_latency = 23;
constexpr double barrier_latency = 45;
constexpr double issue_interval = 2.9;  // Of one warp's independent instructions.
constexpr double pass_cycles = 2;       // For each further wavefront or line of a request.

constexpr uint32_t usual_registers = 40;
constexpr uint32_t registers_besides_loads = 12;

const Delay& later(const Delay& one, const Delay& other) {
  return one.typical_cycles() >= other.typical_cycles() ? one : other;
}

Delay sum(Delay one, const Delay& other, double times = 1) {
  one.add(other, times);
  return one;
}

class Walker {
 public:
  Walker(const gpu::Gpu& gpu, const GridLoad& grid, const LaunchResult& result, size_t sites)
      : gpu_(gpu),
        widths_(gpu.pipe_widths()),
        result_(result),
        warps_(std::max<double>(1, grid.blocks) * grid.warps_per_block()),
        room_(std::max(grid.registers == 0 ? usual_registers : grid.registers, registers_besides_loads + 4) -
              registers_besides_loads),
        repeats_(grid, sites),
        results_(sites) {}

  void run(const SiteCounts& site) {
    const MachineCost& cost = *site.site->machine;
    const Repeats::Of& repeats = repeats_.enter(cost, site.counts[Counter::warp_instructions], takes_from_queue(site));
    path.sites.emplace_back();
    if (cost.starts_block) start_block();
    const bool is_control = cost.wait >= Wait::branch;
    const bool issues = cost.wait != Wait::nothing || is_control || cost.is_carried;

    Result operands{earliest_, earliest_, Wait::arithmetic};
    for (const uint32_t source : cost.sources) {
      // What was begun before a loop is awaited only in its first pass.
      if (repeats_[source].runs < repeats.runs / 2) {
        if (results_[source].ready.typical_cycles() <= now_.typical_cycles()) continue;
        advance(results_[source].ready, repeats_[source], results_[source].wait);
        start_block();
      } else if (results_[source].ready.typical_cycles() > operands.ready.typical_cycles()) {
        operands = results_[source];
      }
    }
    Delay start = later(operands.ready, earliest_);
    if (cost.after) start = later(start, results_[*cost.after].start);
    if (cost.loaded_words > 0) start = later(start, wait_for_registers(cost.loaded_words));
    if (cost.wait == Wait::copies) start = later(start, copies_), operands.wait = Wait::memory;
    if (is_control) start = later(start, now_);

    const Delay ready = sum(start, latency_of(site, cost, repeats));
    results_[cost.position] = {start, ready, issues ? cost.wait : operands.wait};
    if (cost.loaded_words > 0) in_flight_.insert(in_flight_.end(), cost.loaded_words, ready);
    if (site.site->form.opcode == ptx::Opcode::cp) copies_ = later(copies_, ready);
    if (!issues) {
      issued_.cycles += issue_interval * cost.instructions.total();
      return;
    }

    // A warp issues in order, so what follows a wait for memory cannot have been issued during it.
    if (operands.wait == Wait::memory) issued_ = later(issued_, operands.ready);
    issued_.cycles += interval_of(site, cost);
    advance(start, repeats, operands.wait);
    advance(issued_, repeats, Wait::arithmetic);
    if (!is_control) return;
    advance(ready, repeats, cost.wait);
    start_block();
  }

  WarpPath path;

 private:
  struct Result {
    Delay start;
    Delay ready;
    Wait wait = Wait::nothing;
  };

  bool takes_from_queue(const SiteCounts& first) const {
    const MachineCost& start = *first.site->machine;
    if (start.loops_begun.empty() || !result_.order_dependent) return false;
    for (const SiteCounts& site : std::span(&first, std::to_address(result_.sites.end()))) {
      const MachineCost& cost = *site.site->machine;
      if (&site != &first && cost.loops - cost.loops_begun.size() <= start.loops - start.loops_begun.size()) break;
      if (site.counts[Counter::global_atomic_requests] > 0 && !site.site->form.has(ptx::Flag::cas)) return true;
    }
    return false;
  }

  void start_block() { earliest_ = issued_ = now_; }

  void advance(const Delay& until, const Repeats::Of& repeats, Wait reason) {
    const Delay gap = sum(until, now_, -1);
    if (gap.typical_cycles() <= 0) return;
    now_ = until;
    path.average.add(gap, repeats.runs / warps_);
    path.of_block.add(gap, repeats.in_block);
    path.of_grid.add(gap, repeats.in_grid);
    SiteDelay& site = path.sites.back();
    if (gap.typical_cycles() * repeats.runs > site.delay.typical_cycles()) site.reason = reason;
    site.delay.add(gap, repeats.runs);
  }

  // Each load in flight holds registers, so a load may have to wait for an earlier one.
  Delay wait_for_registers(uint32_t words) {
    Delay free;
    for (; !in_flight_.empty() && in_flight_.size() + words > room_; in_flight_.pop_front()) free = in_flight_.front();
    return free;
  }

  // The wavefronts or lines of an average request.
  static double passes_of(const SiteCounts& site) {
    using enum Counter;
    const CounterValues& counts = site.counts;
    return 1.0 *
           (counts[shared_load_wavefronts] + counts[shared_store_wavefronts] + counts[shared_atomic_wavefronts] +
            counts[tag_lines]) /
           counts[warp_instructions];
  }

  double tensor_interval(const SiteCounts& site) const {
    const TensorUse& product = site.site->tensor;
    if (product.fma == 0) return 0;
    // Each scheduler has a quarter of the tensor cores.
    const double rate = gpu::tensor_fma(gpu_, type_of(product));
    return gpu::schedulers_per_multiprocessor * product.fma / (rate > 0 ? rate : 2 * widths_.fp16);
  }

  double interval_of(const SiteCounts& site, const MachineCost& cost) const {
    const InstructionMix& mix = cost.instructions;
    // All schedulers share the few lanes for doubles that most GPUs have.
    const double double_interval = std::min(16.0, widths_.issue / std::max(1.0, widths_.fp64));
    return std::max({issue_interval * mix.total(), (mix.fp64 + mix.wide_conversions) * double_interval,
                     mix.xu * widths_.issue / widths_.xu, passes_of(site), tensor_interval(site)});
  }

  Delay latency_of(const SiteCounts& site, const MachineCost& cost, const Repeats::Of& repeats) const {
    const double further = pass_cycles * std::max(0.0, passes_of(site) - 1);
    // The passes of an unrolled loop wait together.
    const double share = 1 / std::clamp<double>(repeats.passes, 1, cost.passes_together);
    switch (cost.wait) {
      case Wait::on_chip:
        if (cost.is_retried) return {passes_of(site) * 3 * on_chip_latency};
        return {share * on_chip_latency + further};
      case Wait::memory: {
        const SiteRates rates = rates_of(site, result_);
        const auto trips = [&](double waits) { return cost.after ? waits : std::min(waits, share); };
        return {share * l1_latency + further, trips(rates.l2_waits), trips(rates.dram_waits * (1 - rates.to_host)),
                trips(rates.l2_waits * rates.to_host)};
      }
      case Wait::tensor: return {site.site->tensor.fma > 0 ? tensor_latency + tensor_interval(site) : 0};
      case Wait::branch: return {std::min(1.0F, cost.instructions.other) * branch_latency};
      case Wait::barrier: return {barrier_latency};
      case Wait::fence: return {.l2_trips = 2};
      default:
        return {cost.chain * arithmetic_latency +
                cost.double_chain * (widths_.fp64 >= 32 ? double_latency : narrow_double_latency)};
    }
  }

  const gpu::Gpu& gpu_;
  gpu::PipeWidths widths_;
  const LaunchResult& result_;
  double warps_;
  uint32_t room_;  // The registers that loads in flight may hold.
  Repeats repeats_;
  std::vector<Result> results_;  // By position.
  std::deque<Delay> in_flight_;  // For each register that a load holds.
  Delay now_;
  Delay earliest_;
  Delay issued_;
  Delay copies_;  // When the asynchronous ones so far are done.
};

}  // namespace

void Delay::add(const Delay& other, double times) {
  cycles += times * other.cycles;
  l2_trips += times * other.l2_trips;
  dram_trips += times * other.dram_trips;
  host_trips += times * other.host_trips;
}

double Delay::typical_cycles() const { return cycles + 260 * l2_trips + 300 * dram_trips + 1500 * host_trips; }

gpu::TensorType type_of(const TensorUse& product) {
  using gpu::TensorType;
  switch (product.input) {
    case MatrixType::f16: return product.sum == MatrixType::f16 ? TensorType::f16 : TensorType::f16_f32;
    case MatrixType::bf16: return TensorType::bf16;
    case MatrixType::tf32:
    case MatrixType::f32: return TensorType::tf32;
    case MatrixType::f64: return TensorType::f64;
    case MatrixType::e4m3:
    case MatrixType::e5m2: return TensorType::f8;
    case MatrixType::s4:
    case MatrixType::u4: return TensorType::s4;
    case MatrixType::b1: return TensorType::b1;
    default: return TensorType::s8;
  }
}

SiteRates rates_of(const SiteCounts& site, const LaunchResult& result) {
  if (!result.cache_rates) return {.l2_waits = 0};
  const auto known = result.cache_rates->sites.find(site.site->machine->position);
  return known == result.cache_rates->sites.end() ? SiteRates{.l2_waits = 0} : known->second;
}

WarpPath path_of(const gpu::Gpu& gpu, const GridLoad& grid, const LaunchResult& result) {
  if (result.sites.empty()) return {};
  Walker walker(gpu, grid, result, result.sites.back().site->machine->position + 1);
  for (const SiteCounts& site : result.sites) walker.run(site);
  return std::move(walker.path);
}

}  // namespace wg::sim
