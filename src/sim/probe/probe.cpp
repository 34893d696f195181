#include "sim/probe/probe.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "metrics/names.h"
#include "sim/count/rules.h"
#include "sim/probe/repeats.h"
#include "sim/probe/shared_sample.h"

namespace wg::sim {
namespace {

// In a dry run's units of about a nanosecond. Between them, it grows with the launch.
constexpr uint64_t least_probe_work = 2'000'000, most_probe_work = 8'000'000;
constexpr uint64_t most_probe_bytes = 4 << 20;
constexpr uint64_t work_of_shared_sample = 100;
constexpr size_t most_arrays_tried = 3;
constexpr double least_share_of_conflicts = 0.1;

uint64_t conflicts_in(const CounterValues& counts) {
  return counts[Counter::shared_load_conflicts] + counts[Counter::shared_store_conflicts];
}

uint64_t shared_wavefronts_in(const CounterValues& counts) {
  return counts[Counter::shared_load_wavefronts] + counts[Counter::shared_store_wavefronts];
}

struct ProbeReasons {
  ProbeReasons(const LaunchConfig& config, const LaunchResult& counted) {
    using enum Counter;
    const CounterValues& counts = counted.totals;
    const uint64_t warps = volume_of(config.grid) * ((volume_of(config.block) + warp_size - 1) / warp_size);
    const uint64_t loads = counts[global_load_requests];
    conflicts = 8 * conflicts_in(counts) > shared_wavefronts_in(counts);
    repeated_loads = loads >= 8 * warps && loads > counts[shared_load_requests] &&
                     sector_bytes * counts[global_load_sectors] >= 3 * counted.distinct_bytes_read;
    repeated_stores = counts[global_store_requests] >= 2 * warps &&
                      2 * sector_bytes * counts[global_store_sectors] >= 3 * counted.distinct_bytes_written;
  }

  bool conflicts;
  bool repeated_loads;
  bool repeated_stores;
};

// A dry run has other objects for the same instructions.
using InstructionKey = std::pair<std::string_view, uint32_t>;
InstructionKey instruction_key(const PtxSite* site) { return {site->function, site->index}; }

class Probe final : public Observer {
 public:
  Probe(ProbeReasons reasons, DryRunBudget& budget) : reasons_(reasons), budget_(budget), loads_(budget) {}

  void on_block_begin(uint64_t /*block*/, std::span<const SharedVariable> variables) override {
    shared.set_variables(variables);
  }

  void on_access(const Access& access) override {
    if (access.space == ptx::Space::shared && reasons_.conflicts) {
      shared.add(access);
      budget_.spend(work_of_shared_sample);
    }
    if (access.space != ptx::Space::global || access.issuer) return;
    const PtxSite& site = *access.threads.instruction;
    const bool is_plain = !access.is_volatile && !site.traits.is_volatile;
    if (access.kind == AccessKind::load && reasons_.repeated_loads) {
      tally(site, is_plain && site.form.opcode != ptx::Opcode::cp ? loads_.add(access) : 0);
    } else if (access.kind == AccessKind::store && reasons_.repeated_stores) {
      tally(site, is_plain && stores_.add(access) ? 1 : 0);
      has_seen_stores = true;
    }
  }

  void on_fence(const Threads& threads) override { stores_.forget(threads.warp); }
  void on_barrier_arrive(const Threads& threads, BarrierUse /*use*/) override { stores_.forget(threads.warp); }
  void on_warp_barrier(const Threads& threads, Mask /*members*/) override {
    if (threads.instruction->form.opcode == ptx::Opcode::bar) stores_.forget(threads.warp);
  }

  struct Requests {
    double all = 0;
    double repeated = 0;
  };

  SharedSample shared;
  std::map<const PtxSite*, Requests> global;
  bool has_seen_stores = false;

 private:
  void tally(const PtxSite& site, double repeated) {
    Requests& requests = global[&site];
    ++requests.all;
    requests.repeated += repeated;
  }

  ProbeReasons reasons_;
  DryRunBudget& budget_;
  RepeatedLoads loads_;
  RepeatedStores stores_;
};

// The grid's ends have its special cases, but in a grid that is too large for its work the middle has nothing to do.
void run_typical_block(const Kernel& kernel, const LaunchConfig& config, const LaunchResult& counted, Probe& probe,
                       DryRunBudget& budget) {
  const auto [columns, rows, planes] = config.grid;
  const uint64_t middle = (uint64_t{planes} / 2 * rows + rows / 2) * columns + columns / 2;
  for (const uint64_t block : {middle, uint64_t{0}}) {
    GridPart part{block, block + 1};
    dry_run(kernel, config, probe, budget, {.next = [&] { return std::exchange(part, {}); }});
    const uint64_t of_average_block = counted.totals[Counter::warp_instructions] / volume_of(config.grid);
    if (middle == 0 || budget.spent() >= std::min(4 * of_average_block, budget.limits().work)) return;
  }
}

uint32_t alignment_needed_by(const ptx::Form& form) {
  const bool is_plain = form.opcode == ptx::Opcode::ld || form.opcode == ptx::Opcode::st;
  return is_plain ? form.type.bytes() * (form.has(ptx::Flag::v4) ? 4 : form.has(ptx::Flag::v2) ? 2 : 1) : 16;
}

// Any array may be the one that an instruction uses which the probe did not reach.
uint32_t alignment_of_unseen(const std::vector<SampledArray>& arrays, const LaunchResult& counted) {
  std::vector<InstructionKey> seen;
  for (const SampledArray& array : arrays) std::ranges::transform(array.sites, back_inserter(seen), instruction_key);
  std::ranges::sort(seen);
  uint32_t alignment = 1;
  for (const auto& [site, counts] : counted.sites) {
    if (shared_wavefronts_in(counts) > 0 && !std::ranges::binary_search(seen, instruction_key(site)))
      alignment = std::max(alignment, alignment_needed_by(site->form));
  }
  return alignment;
}

struct ArrayTraffic {
  SampledArray* array;
  double wavefronts = 0;
  double conflicts = 0;
};

// Those with enough conflicts to matter, the worst first, in shares of the launch's wavefronts and conflicts.
std::vector<ArrayTraffic> worst_of(std::vector<SampledArray>& arrays) {
  std::vector<ArrayTraffic> worst;
  double wavefronts = 0, conflicts = 0;
  for (SampledArray& array : arrays) {
    ArrayTraffic& sum = worst.emplace_back(ArrayTraffic{&array});
    for (const SharedRequest& request : array.requests) {
      const BankTraffic traffic = shared_traffic(request.addresses, request.lanes, request.bytes, request.kind);
      sum.wavefronts += request.weight * traffic.wavefronts;
      sum.conflicts += request.weight * traffic.conflicts;
    }
    wavefronts += sum.wavefronts;
    conflicts += sum.conflicts;
  }
  std::erase_if(worst, [&](const ArrayTraffic& sum) { return sum.conflicts <= least_share_of_conflicts * conflicts; });
  std::ranges::stable_sort(worst, std::greater(), &ArrayTraffic::conflicts);
  worst.resize(std::min(worst.size(), most_arrays_tried));
  for (ArrayTraffic& sum : worst) sum = {sum.array, sum.wavefronts / wavefronts, sum.conflicts / wavefronts};
  return worst;
}

std::vector<Metric> metrics_of_array(const ArrayTraffic& traffic) {
  const SampledArray& array = *traffic.array;
  std::vector<Metric> metrics;
  const auto add = [&](std::string_view name, double value) { metrics.push_back({name, value, true}); };
  add(metrics::array_bytes, array.end - array.begin);
  add(metrics::array_alignment, array.alignment);
  add(metrics::array_wavefronts, traffic.wavefronts);
  add(metrics::array_conflicts, traffic.conflicts);
  const auto [padding, swizzle] = best_layouts(array);
  if (padding) {
    add(metrics::array_padding_period, padding->layout.period);
    add(metrics::array_padding_bytes, padding->layout.bytes);
    add(metrics::array_padding_wavefronts, padding->wavefronts * traffic.wavefronts);
  }
  if (swizzle) {
    add(metrics::array_swizzle_period, swizzle->layout.period);
    add(metrics::array_swizzle_unit, swizzle->layout.unit);
    add(metrics::array_swizzle_rows, swizzle->layout.rows);
    add(metrics::array_swizzle_wavefronts, swizzle->wavefronts * traffic.wavefronts);
  }
  return metrics;
}

const PtxSite* worst_site_of(const SampledArray& array, const LaunchResult& counted) {
  std::vector<InstructionKey> keys;
  std::ranges::transform(array.sites, back_inserter(keys), instruction_key);
  std::ranges::sort(keys);
  const auto worst = std::ranges::max_element(counted.sites, {}, [&](const SiteCounts& some) {
    return std::ranges::binary_search(keys, instruction_key(some.site)) ? conflicts_in(some.counts) : 0;
  });
  return worst->site;
}

}  // namespace

bool AccessEvidence::is_wanted(const LaunchConfig& config, const LaunchResult& counted) {
  const ProbeReasons reasons(config, counted);
  return reasons.conflicts || reasons.repeated_loads || reasons.repeated_stores;
}

AccessEvidence::AccessEvidence(const Kernel& kernel, const LaunchConfig& config, const LaunchResult& counted,
                               std::function<bool()> should_stop) {
  const uint64_t work = std::clamp(counted.instructions_executed / 4, least_probe_work, most_probe_work);
  DryRunBudget budget({.work = work, .bytes = most_probe_bytes}, std::move(should_stop));
  Probe probe(ProbeReasons(config, counted), budget);
  run_typical_block(kernel, config, counted, probe, budget);
  has_seen_stores_ = probe.has_seen_stores;

  std::map<InstructionKey, double> repeated;
  for (const auto& [site, requests] : probe.global) repeated[instruction_key(site)] = requests.repeated / requests.all;
  for (const SiteCounts& some : counted.sites) {
    const auto share = repeated.find(instruction_key(some.site));
    if (share != repeated.end() && share->second > 0) sites_[some.site].repeated = share->second;
  }

  std::vector<SampledArray> arrays = probe.shared.take_arrays();
  const uint32_t alignment = alignment_of_unseen(arrays, counted);
  for (const ArrayTraffic& traffic : worst_of(arrays)) {
    traffic.array->alignment = std::max(traffic.array->alignment, alignment);
    // An instruction that alternates between two buffers is the worst of both, and one cure serves them.
    const PtxSite* worst = worst_site_of(*traffic.array, counted);
    if (!sites_[worst].array.empty()) continue;
    sites_[worst].array = metrics_of_array(traffic);
    // The name is left to the text of an instruction that takes its address, which a report without source drops.
    const std::string_view name = traffic.array->name;
    const auto naming = std::ranges::find_if(counted.sites, [&](const SiteCounts& some) {
      const std::string_view text = some.site->instruction;
      return some.site->form.opcode == ptx::Opcode::mov && text.substr(text.rfind(' ') + 1) == name;
    });
    if (naming != counted.sites.end())
      sites_[naming->site].array = {{metrics::array_named_at, worst->index + 1.0, true}};
  }
}

void AccessEvidence::add_totals(const LaunchConfig& config, const LaunchResult& counted,
                                std::vector<Metric>& metrics) const {
  if (!has_seen_stores_ && ProbeReasons(config, counted).repeated_stores) return;
  double stores = 0;
  for (const auto& [site, counts] : has_seen_stores_ ? std::span(counted.sites) : std::span<const SiteCounts>()) {
    const auto known = sites_.find(site);
    if (known != sites_.end()) stores += known->second.repeated * counts[Counter::global_store_requests];
  }
  metrics.push_back({metrics::repeated_store_requests, std::round(stores), true});
}

void AccessEvidence::add_site(const SiteCounts& counted, std::vector<Metric>& metrics) const {
  const auto known = sites_.find(counted.site);
  if (known == sites_.end()) return;
  const auto add_repeated = [&](std::string_view name, Counter requests) {
    const double count = std::round(known->second.repeated * counted.counts[requests]);
    if (count > 0) metrics.push_back({name, count, true});
  };
  add_repeated(metrics::repeated_load_requests, Counter::global_load_requests);
  add_repeated(metrics::repeated_store_requests, Counter::global_store_requests);
  std::ranges::copy(known->second.array, back_inserter(metrics));
}

}  // namespace wg::sim
