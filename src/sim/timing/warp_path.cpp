#include "sim/timing/warp_path.h"

#include <algorithm>
#include <deque>

#include "sim/timing/machine_counts.h"
#include "sim/timing/repeats.h"

namespace wg::sim {
namespace {

// In cycles. Some are over what microbenchmarks show, since real code is not scheduled so well.
constexpr double arithmetic_latency = 3.5;
constexpr double double_latency = 18;
constexpr double narrow_double_latency = 78;  // Where a multiprocessor has two lanes for them.
constexpr double on_chip_latency = 38;        // Shared memory, shuffles and the constant cache.
constexpr double l1_latency = 46;
constexpr double tensor_latency = 18;  // Besides the time that it holds the pipe.
constexpr double branch_latency = 26;
constexpr double barrier_latency = 28;
constexpr double arrival_cycles = 2;    // More, for each warp of the block.
constexpr double retry_latency = 106;   // Of a round of loading, adding and swapping in shared memory.
constexpr double issue_interval = 3.6;  // Of one warp's independent instructions.
constexpr double pass_cycles = 1.9;     // For each further wavefront or line of a request.

constexpr double trips_to_hear_from_block = 2;  // To L2.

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
        block_warps_(grid.warps_per_block()),
        room_(std::max(grid.registers == 0 ? usual_registers : grid.registers, registers_besides_loads + 4) -
              registers_besides_loads),
        repeats_(grid, sites),
        results_(sites) {
    path.sites.resize(result.sites.size());
  }

  void run(const SiteCounts& site) {
    const MachineCost& cost = *site.site->machine;
    const std::span<const SiteCounts> loop = loop_from(site);
    const Repeats::Of& repeats = repeats_.enter(cost, site.counts[Counter::warp_instructions], takes_from_queue(loop));
    if (repeats.passes >= 2) await_inputs_of(loop);
    waiter_ = &site;
    if (cost.starts_block) start_block();
    const bool is_control = cost.wait >= Wait::branch || cost.is_retried;
    const bool issues = cost.wait != Wait::nothing || is_control || cost.is_carried;

    Result operands{earliest_, earliest_, Wait::arithmetic};
    for (const uint32_t source : cost.sources) {
      if (repeats_[source].runs < repeats.runs / 2) {
        await(source);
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
    has_stored_ = cost.wait != Wait::fence && (has_stored_ || site.counts[Counter::global_store_requests] > 0);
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

  // The sites of the outermost loop that begins here, if one does.
  std::span<const SiteCounts> loop_from(const SiteCounts& first) const {
    const auto loops_around = [](const SiteCounts& site) {
      return site.site->machine->loops - site.site->machine->loops_begun.size();
    };
    if (first.site->machine->loops_begun.empty()) return {};
    return {&first, std::find_if(&first + 1, std::to_address(result_.sites.end()),
                                 [&](const SiteCounts& site) { return loops_around(site) <= loops_around(first); })};
  }

  bool takes_from_queue(std::span<const SiteCounts> loop) const {
    return result_.order_dependent && std::ranges::any_of(loop, [](const SiteCounts& site) {
             return site.counts[Counter::global_atomic_requests] > 0 && !site.site->form.has(ptx::Flag::cas);
           });
  }

  // A wait that happens only as often as its source runs.
  void await(uint32_t source) {
    if (results_[source].ready.typical_cycles() <= now_.typical_cycles()) return;
    advance(results_[source].ready, repeats_[source], results_[source].wait);
    start_block();
  }

  // What was begun before a loop is awaited in its first pass alone, and so hides no wait of the others.
  void await_inputs_of(std::span<const SiteCounts> loop) {
    for (const SiteCounts& site : loop) {
      waiter_ = &site;
      for (const uint32_t source : site.site->machine->sources) await(source);
    }
  }

  void start_block() { earliest_ = issued_ = now_; }

  void advance(const Delay& until, const Repeats::Of& repeats, Wait reason) {
    const Delay gap = sum(until, now_, -1);
    if (gap.typical_cycles() <= 0) return;
    now_ = until;
    path.average.add(gap, repeats.runs / warps_);
    path.of_block.add(gap, repeats.in_block);
    path.of_grid.add(gap, repeats.in_grid);
    SiteDelay& site = path.sites[waiter_ - result_.sites.data()];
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

  double chain_cycles(const MachineCost& cost) const {
    return cost.chain * arithmetic_latency +
           cost.double_chain * (widths_.fp64 >= 32 ? double_latency : narrow_double_latency);
  }

  double interval_of(const SiteCounts& site, const MachineCost& cost) const {
    const InstructionMix& mix = cost.instructions;
    // All schedulers share the few lanes for doubles that most GPUs have.
    const double double_interval = std::min(16.0, widths_.issue / std::max(1.0, widths_.fp64));
    // A sequence with a branch in it overlaps with no other.
    const double serial = cost.wait == Wait::arithmetic && mix.other > 1 ? chain_cycles(cost) : 0;
    return std::max({serial, issue_interval * mix.total(), (mix.fp64 + mix.wide_conversions) * double_interval,
                     mix.xu * widths_.issue / widths_.xu, passes_of(site), tensor_interval(site)});
  }

  Delay latency_of(const SiteCounts& site, const MachineCost& cost, const Repeats::Of& repeats) const {
    const double further = pass_cycles * std::max(0.0, passes_of(site) - 1);
    // The passes of an unrolled loop wait together.
    const double share = 1 / std::clamp<double>(repeats.passes, 1, cost.passes_together);
    switch (cost.wait) {
      case Wait::on_chip:
        if (cost.is_retried) return {rounds_of(site.counts, cost) * retry_latency};
        return {share * on_chip_latency + further};
      case Wait::memory: {
        const SiteRates rates = rates_of(site, result_);
        const auto trips = [&](double waits) { return std::min(waits, share); };
        return {share * l1_latency + further, trips(rates.l2_waits), trips(rates.dram_waits * (1 - rates.to_host)),
                trips(rates.l2_waits * rates.to_host)};
      }
      case Wait::tensor: return {site.site->tensor.fma > 0 ? tensor_latency + tensor_interval(site) : 0};
      case Wait::branch: return {std::min(1.0F, cost.instructions.other) * branch_latency};
      case Wait::barrier: return {barrier_latency + arrival_cycles * block_warps_};
      case Wait::fence:
        if (!site.site->form.has(ptx::Flag::cta)) return {.l2_trips = 2};
        return {on_chip_latency, has_stored_ ? 1.0 : 0.0};
      default: return {chain_cycles(cost)};
    }
  }

  const gpu::Gpu& gpu_;
  gpu::PipeWidths widths_;
  const LaunchResult& result_;
  double warps_;
  double block_warps_;
  uint32_t room_;  // The registers that loads in flight may hold.
  Repeats repeats_;
  std::vector<Result> results_;  // By position.
  std::deque<Delay> in_flight_;  // For each register that a load holds.
  const SiteCounts* waiter_ = nullptr;
  bool has_stored_ = false;  // To global memory, since the last fence.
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
  // In a simulation, the blocks that one waits for have long ended.
  if (result.may_wait && result.totals[Counter::barriers] > 0) {
    for (Delay* delay : {&walker.path.of_block, &walker.path.of_grid}) delay->l2_trips += trips_to_hear_from_block;
  }
  return std::move(walker.path);
}

}  // namespace wg::sim
