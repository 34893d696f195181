#include "sim/repeated_launch.h"

#include <algorithm>
#include <cstring>

#include "sim/exec/worker_pool.h"
#include "sim/image.h"
#include "sim/observer.h"

namespace wg::sim {
namespace {

// Calls, textures, bulk copies and wgmma take part of what they do from memory that no address of theirs names.
bool has_hidden_inputs(const SiteCounts& counted) {
  const ptx::Family family = counted.site->form.info().family;
  return family == ptx::Family::call || family == ptx::Family::texture ||
         counted.counts[Counter::texture_sectors] > 0 || counted.counts[Counter::async_shared_wavefronts] > 0;
}

}  // namespace

struct RepeatedLaunch::Workers {
  Workers(const Program& program, const LaunchConfig& first, DeviceMemory& memory, const LaunchResult& counted)
      : config(first), grid{.program = program, .config = config, .memory = memory, .counted = &counted}, pool(grid) {}

  LaunchConfig config;
  std::vector<std::byte> parameters;  // Of the last launch.
  Grid grid;
  WorkerPool pool;
};

std::unique_ptr<RepeatedLaunch> RepeatedLaunch::after(const Kernel& kernel, const LaunchConfig& config,
                                                      std::shared_ptr<const LaunchResult> result) {
  if (result->fault || result->is_cancelled || !result->out_of_bounds.empty() || result->is_unrepeatable ||
      result->order_dependent || result->blocks_finished < volume_of(config.grid) || config.cooperative) {
    return nullptr;
  }
  const Program& program = kernel.image->program_to_launch(kernel.function, config, false);
  if (!program.resources.deciding || program.polls || std::ranges::any_of(result->sites, has_hidden_inputs))
    return nullptr;
  return std::make_unique<RepeatedLaunch>(kernel, program, config.device, std::move(result));
}

RepeatedLaunch::RepeatedLaunch(const Kernel& kernel, const Program& program, uint32_t device,
                               std::shared_ptr<const LaunchResult> result)
    : kernel_(kernel), program_(program), device_(device), counted_(std::move(result)) {
  note_constants();
  // The result has its sites twice.
  counted_bytes_ = sizeof *this + constants_.size() +
                   2 * (sizeof *counted_ + counted_->sites.size() * sizeof(SiteCounts)) +
                   counted_->written.size() * sizeof(AddressSpan);
  for (const AllocationUse& use : counted_->memory) counted_bytes_ += sizeof use + use.chunks.size() * sizeof(ChunkUse);
}

RepeatedLaunch::~RepeatedLaunch() = default;

void RepeatedLaunch::note_constants() {
  constants_.clear();
  for (const Allocation& variable : program_.constants_read)
    std::copy_n(host_pointer(variable.address), variable.size, std::back_inserter(constants_));
}

bool RepeatedLaunch::have_constants_changed() const {
  const std::byte* before = constants_.data();
  return std::ranges::any_of(program_.constants_read, [&](const Allocation& variable) {
    return std::memcmp(host_pointer(variable.address), std::exchange(before, before + variable.size), variable.size) !=
           0;
  });
}

bool RepeatedLaunch::still_holds() const {
  const auto is_as_it_was = [this](const AllocationUse& use) {
    return kernel_.image->memory().still_has(use.allocation) && use.allocation.admits(device_);
  };
  return std::ranges::all_of(counted_->memory, is_as_it_was);
}

std::shared_ptr<const LaunchResult> RepeatedLaunch::run(const LaunchConfig& config) {
  DeviceMemory& memory = kernel_.image->memory();
  if (!workers_) workers_ = std::make_unique<Workers>(program_, config, memory, *counted_);
  const bool has_other_inputs =
      !std::ranges::equal(workers_->parameters, config.parameters) || have_constants_changed();
  if (has_other_inputs) {
    workers_->parameters.assign(config.parameters.begin(), config.parameters.end());
    note_constants();
  }
  workers_->config = config;
  workers_->config.cache_rates = counted_->cache_rates;
  workers_->config.earlier_counts = nullptr;
  if (memory.observer) memory.observer->on_launch_begin(kernel_, config);
  std::shared_ptr<const LaunchResult> result = counted_;
  if (std::optional<LaunchResult> stopped = workers_->pool.repeat(has_other_inputs)) {
    stopped->memory = counted_->memory;
    stopped->written = counted_->written;
    result = std::make_shared<const LaunchResult>(std::move(*stopped));
  }
  if (memory.observer) memory.observer->on_launch_end(config, *result);
  return result;
}

size_t RepeatedLaunch::bytes() const {
  if (!workers_) return counted_bytes_;
  // Each worker's footprints may have a bit for every sector.
  const size_t footprint_bytes = (counted_->distinct_bytes_read + counted_->distinct_bytes_written) / sector_bytes / 8;
  size_t sum = counted_bytes_ + sizeof *workers_;
  for (const Worker& worker : workers_->pool.workers()) sum += worker.bytes() + footprint_bytes;
  return sum;
}

void RepeatedLaunch::release_workers() { workers_.reset(); }

}  // namespace wg::sim
