#include "sim/count/launch_sums.h"

#include <cmath>

#include "sim/count/reported_counts.h"
#include "sim/timing/expansion.h"
#include "sim/timing/machine_counts.h"

namespace wg::sim {
namespace {

struct AccessCounters {
  Counter global_requests, global_sectors, shared_requests, shared_wavefronts, shared_conflicts;
};

AccessCounters counters_of(AccessKind kind) {
  using enum Counter;
  switch (kind) {
    case AccessKind::load:
      return {global_load_requests, global_load_sectors, shared_load_requests, shared_load_wavefronts,
              shared_load_conflicts};
    case AccessKind::store:
      return {global_store_requests, global_store_sectors, shared_store_requests, shared_store_wavefronts,
              shared_store_conflicts};
    case AccessKind::atomic:
      return {global_atomic_requests, global_atomic_sectors, shared_atomic_requests, shared_atomic_wavefronts,
              shared_atomic_conflicts};
    default:
      return {global_reduction_requests, global_reduction_sectors, shared_atomic_requests, shared_atomic_wavefronts,
              shared_atomic_conflicts};
  }
}

void add_access(CounterValues& counts, AccessKind kind, const AccessSums& sums) {
  const AccessCounters counters = counters_of(kind);
  counts[counters.global_requests] += sums.global.requests;
  counts[counters.global_sectors] += sums.global.sectors;
  counts[counters.shared_requests] += sums.shared_requests;
  counts[counters.shared_wavefronts] += sums.shared_requests + sums.further_wavefronts;
  counts[counters.shared_conflicts] += sums.conflicts;
  counts[Counter::tag_lines] += sums.global.lines + sums.local.lines;
  if (kind != AccessKind::load && kind != AccessKind::store) return;
  const bool load = kind == AccessKind::load;
  counts[load ? Counter::global_load_ideal_sectors : Counter::global_store_ideal_sectors] += sums.global.ideal_sectors;
  counts[load ? Counter::local_load_requests : Counter::local_store_requests] += sums.local.requests;
  counts[load ? Counter::local_load_sectors : Counter::local_store_sectors] += sums.local.sectors;
}

uint64_t threads_of(const SegmentSums& segment) { return segment.executions * warp_size - segment.idle_lanes; }

void add_executions(CounterValues& counts, const SitePlan& plan, const SegmentSums& issued,
                    const SegmentSums& enabled) {
  const SiteCost& cost = plan.cost;
  counts[Counter::warp_instructions] = issued.executions;
  counts[Counter::thread_instructions] = threads_of(issued);
  if (cost.pipe == ptx::Pipe::tensor) counts[Counter::tensor_instructions] = issued.executions;

  if (cost.per_thread) counts[*cost.per_thread] = threads_of(enabled) * cost.per_thread_amount;
  if (cost.per_warp) counts[*cost.per_warp] = enabled.executions * cost.per_warp_amount;
  if (cost.per_warp == Counter::branches) counts[Counter::divergent_branches] = issued.divergences;
}

void add_sums(AccessSums::Requests& sums, const AccessSums::Requests& other) {
  sums.requests += other.requests;
  sums.sectors += other.sectors;
  sums.ideal_sectors += other.ideal_sectors;
  sums.lines += other.lines;
}

// Requests are counted by sectors. Lanes that are spread over several are taken to pick their addresses at random.
uint64_t constant_addresses_in(const AccessSums::Requests& sums, uint32_t bytes) {
  const uint64_t least =
      std::max(sums.sectors, sums.requests + (sums.ideal_sectors - sums.requests) * sector_bytes / bytes);
  if (sums.sectors < 2 * sums.requests) return least;
  const double choices = 1.0 * sums.sectors / sums.requests * sector_bytes / bytes;
  const double picked = sums.requests * choices * (1 - std::pow(1 - 1 / choices, gpu::warp_size));
  return std::max(least, std::min<uint64_t>(picked, sums.ideal_sectors * sector_bytes / bytes));
}

// In a longer grid, other blocks hide a heavy one. Those of a cluster do not run one at a time.
bool are_blocks_worth_weighing(const LaunchConfig& config) {
  constexpr uint64_t most_waves = 16;
  const uint64_t blocks = volume_of(config.grid);
  return blocks > 1 && blocks <= most_waves * config.resident_blocks && config.cluster.size() == 1;
}

}  // namespace

LaunchSums::LaunchSums(const Program& program, const LaunchConfig& config)
    : program_(program),
      earlier_counts_(config.earlier_counts),
      segments_(program.segments),
      accesses_(program.accesses.size()),
      caches_(config),
      architecture_(config.architecture),
      block_warps_((volume_of(config.block) + warp_size - 1) / warp_size),
      weighs_blocks_(are_blocks_worth_weighing(config)) {}

Footprint& LaunchSums::footprint_of(const Allocation& allocation, Use use) {
  const auto [entry, is_new] = footprints_.try_emplace(allocation.serial);
  if (is_new) entry->second.allocation = allocation;
  std::optional<Footprint>& footprint = entry->second.by_use[use];
  if (!footprint && use != updated && before_plain_use) before_plain_use(allocation);
  return footprint ? *footprint : footprint.emplace(allocation);
}

TrackedRange LaunchSums::track(const Allocation& allocation, AccessKind kind) {
  const Use use = kind == AccessKind::load ? loaded : kind == AccessKind::store ? stored : updated;
  return {allocation.address, allocation.size, &footprint_of(allocation, use),
          host_address_of(allocation.address) - allocation.address, allocation.is_private()};
}

void LaunchSums::note_uncounted_read(const Allocation& allocation, uint64_t address, uint64_t bytes) {
  Footprint& footprint = footprint_of(allocation, uncounted);
  const uint64_t offset = address - allocation.address / line_bytes * line_bytes;
  for (uint64_t sector = offset / sector_bytes; sector * sector_bytes < offset + bytes; ++sector) {
    footprint.touch(sector / line_sectors, lane_bit(sector % line_sectors));
  }
}

void LaunchSums::add_requests(const GroupTraffic& traffic, uint64_t times) {
  for (const auto& [access, each] : traffic.requests) accesses_[access].global.add(each, times);
}

void LaunchSums::add_segments(std::span<const SegmentSums> segments, uint64_t times) {
  for (size_t i = 0; i < segments_.size(); ++i) {
    segments_[i].executions += times * segments[i].executions;
    segments_[i].idle_lanes += times * segments[i].idle_lanes;
    segments_[i].divergences += times * segments[i].divergences;
  }
}

void LaunchSums::add_shared(uint32_t access, uint64_t requests, uint64_t further_wavefronts, uint64_t conflicts) {
  accesses_[access].shared_requests += requests;
  accesses_[access].further_wavefronts += further_wavefronts;
  accesses_[access].conflicts += conflicts;
}

uint64_t LaunchSums::warp_instructions() const {
  if (segment_sizes_.empty()) {
    segment_sizes_.resize(segments_.size());
    for (const SitePlan& plan : program_.sites) ++segment_sizes_[plan.issued_by];
  }
  uint64_t sum = 0;
  for (size_t i = 0; i < segments_.size(); ++i) sum += segments_[i].executions * segment_sizes_[i];
  return sum;
}

void LaunchSums::end_block() {
  if (weighs_blocks_) heaviest_block_ = std::max(heaviest_block_, warp_instructions() - block_start_);
}

void LaunchSums::merge(const LaunchSums& other) {
  add_segments(other.segments_, 1);
  for (uint32_t i = 0; i < accesses_.size(); ++i) {
    const AccessSums& sums = other.accesses_[i];
    add_sums(accesses_[i].global, sums.global);
    add_sums(accesses_[i].local, sums.local);
    add_shared(i, sums.shared_requests, sums.further_wavefronts, sums.conflicts);
  }
  heaviest_block_ = std::max(heaviest_block_, other.heaviest_block_);
  caches_.merge(other.caches_);
  for (const auto& [serial, footprints] : other.footprints_) {
    for (const Use use : {loaded, stored, updated, uncounted}) {
      if (const auto& footprint = footprints.by_use[use]) footprint_of(footprints.allocation, use).merge(*footprint);
    }
  }
}

void LaunchSums::report_memory(LaunchResult& result) const {
  for (const auto& entry : footprints_) {
    const Footprints& footprints = entry.second;
    const auto of = [&](Use use) { return footprints.by_use[use] ? &*footprints.by_use[use] : nullptr; };
    AllocationUse& use = result.memory.emplace_back(AllocationUse{footprints.allocation});
    result.distinct_atomic_bytes +=
        Footprint::summarise(use, result.written, of(loaded), of(stored), of(updated), of(uncounted));
    result.distinct_bytes_read += use.bytes_read;
    result.distinct_bytes_written += use.bytes_written;
  }
}

void LaunchSums::report(LaunchResult& result) {
  for (const Allocation& constant : program_.constants_read)
    note_uncounted_read(constant, constant.address, constant.size);
  report_memory(result);
  result.heaviest_block = heaviest_block_;

  std::vector<uint64_t> inputs = inputs_of_counts(result);
  if (earlier_counts_ && !inputs.empty() && inputs == earlier_counts_->inputs) {
    result.counts = earlier_counts_;
    result.sites = earlier_counts_->sites;
    result.totals = earlier_counts_->totals;
    result.cache_rates = earlier_counts_->cache_rates;
    result.order_dependent = earlier_counts_->order_dependent;
    result.may_wait = earlier_counts_->may_wait;
    return;
  }
  report_counts(result);
  result.counts = std::make_shared<const ReportedCounts>(ReportedCounts{
      std::move(inputs), result.sites, result.totals, result.cache_rates, result.order_dependent, result.may_wait});
}

// The result has its memory.
std::vector<uint64_t> LaunchSums::inputs_of_counts(const LaunchResult& result) {
  constexpr size_t usual_other_words = 64;
  std::vector<uint64_t> words;
  words.reserve(3 * segments_.size() + 11 * accesses_.size() + usual_other_words);
  const auto add = [&](auto... values) { (words.push_back(values), ...); };
  add(reinterpret_cast<uintptr_t>(&program_), result.distinct_atomic_bytes, result.memory.size());
  for (const AllocationUse& use : result.memory)
    add(use.allocation.serial, use.allocation.address, use.bytes_read, use.bytes_written);
  for (const auto& [executions, idle_lanes, divergences] : segments_) add(executions, idle_lanes, divergences);
  for (const auto& [global, shared_requests, further_wavefronts, conflicts, local, handled_moves] : accesses_) {
    add(shared_requests, further_wavefronts, conflicts);
    for (const auto& [requests, sectors, ideal_sectors, lines] : {global, local})
      add(requests, sectors, ideal_sectors, lines);
  }
  if (!caches_.add_inputs(words)) return {};
  return words;
}

void LaunchSums::report_counts(LaunchResult& result) {
  for (const auto [group, access] : program_.group_members) {
    const AccessSums& sums = accesses_[group];
    add_shared(access, sums.shared_requests, sums.further_wavefronts, sums.conflicts);
  }
  result.sites.reserve(program_.sites.size());
  size_t access = 0;  // Accesses are in the order of their sites.
  for (uint32_t site = 0; site < program_.sites.size(); ++site) {
    const SitePlan& plan = program_.sites[site];
    const size_t first_access = access;
    while (access < accesses_.size() && program_.accesses[access].site == site) ++access;
    if (segments_[plan.issued_by].executions == 0) continue;

    CounterValues& counts = result.sites.emplace_back(SiteCounts{&plan.site}).counts;
    add_executions(counts, plan, segments_[plan.issued_by], segments_[plan.enabled_by]);
    for (size_t i = first_access; i < access; ++i) {
      const AccessPlan& access_plan = program_.accesses[i];
      if (access_plan.outside_lsu) {
        counts[Counter::texture_sectors] += accesses_[i].global.sectors;
        counts[Counter::async_shared_wavefronts] += accesses_[i].shared_requests + accesses_[i].further_wavefronts;
      } else if (access_plan.counted) {
        add_access(counts, access_plan.kind, accesses_[i]);
      } else if (plan.site.form.space == ptx::Space::constant) {
        counts[Counter::constant_addresses] +=
            constant_addresses_in(accesses_[i].global, bytes_moved_by(plan.site.form));
      }
      if (accesses_[i].global.requests > 0) {
        result.order_dependent |= access_plan.racy;
        result.may_wait |= access_plan.may_wait;
      }
    }
    count_machine_code(counts, *plan.site.machine, threads_of(segments_[plan.enabled_by]), block_warps_);
    if (const std::optional<uint32_t> start = plan.site.machine->guarded_at) {
      const SegmentSums& reached = segments_[program_.sites[*start].issued_by];
      count_guarded_code(counts, *plan.site.machine, reached.executions, threads_of(reached));
    }
    result.totals += counts;
  }

  std::vector<uint64_t> sectors(accesses_.size());
  for (size_t i = 0; i < sectors.size(); ++i) sectors[i] = accesses_[i].global.sectors;
  caches_.estimate(program_.accesses, sectors, result);
}

}  // namespace wg::sim
