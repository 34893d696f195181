#include "sample/sample_run.h"

#include <algorithm>
#include <cstring>

#include "base/containers.h"
#include "binary/ptx_texts.h"
#include "gpu/occupancy.h"
#include "metrics/metrics.h"
#include "sample/real_gpu.h"
#include "sample/result_writer.h"
#include "sim/count/order_marks.h"
#include "sim/timing/launch_model.h"

namespace wg::sample {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds time_for_probe(100);

// Only our own wording leaves this process: a fault's message may quote the program's data.
Refusal refusal_for(const sim::Fault& fault) {
  if (fault.kind == sim::FaultKind::unsupported) return {SampleObstacle::unsupported, fault.message};
  if (fault.site != nullptr && ptx::info_of(fault.site->form.opcode).family == ptx::Family::texture)
    return {SampleObstacle::textures};
  if (fault.kind == sim::FaultKind::deadlock) return {SampleObstacle::waits};
  return {SampleObstacle::fault};
}

}  // namespace

SampleRun::SampleRun(CollectorLink& link, const record::SampleRequest& request, platform::Deadline deadline)
    : link_(link),
      request_(request),
      deadline_(deadline),
      gpu_(real_gpu(request)),
      code_(request, gpu_.architecture()),
      remote_(link, [this](uint64_t bytes) { check_limits(bytes); }) {
  memory_.source = &remote_;
  if (gpu_.architecture() < gpu::volta) memory_.observer = &older_memory_.emplace(gpu_.architecture());
  module_.emplace(memory_, code_.texts);
  for (const binary::CompiledFile& file : binary::as_compiled(module_->source_files(), code_.images))
    sources_.push_back({file.path, file.modified, file.bytes});
}

record::SampleResult SampleRun::run() {
  const sim::Kernel* kernel = module_->find_kernel(request_.kernel);
  if (kernel == nullptr) throw Refusal{SampleObstacle::no_ptx};
  const sim::KernelResources declared = sim::resources_of(*kernel);
  spilled_bytes_ = sim::spilled_bytes_in(request_.local_bytes, declared.local_bytes_per_thread);
  const auto occupancy =
      gpu::theoretical_occupancy(gpu_, {static_cast<uint32_t>(gpu::volume_of(request_.block)), request_.registers,
                                        request_.static_shared_bytes, request_.dynamic_shared_bytes});
  if (occupancy) resident_blocks_ = std::max(occupancy->blocks, 1U);

  const std::vector<std::byte> parameters = parameters_for(*kernel);
  sim::LaunchConfig config = config_for(parameters);
  const gpu::Shape cluster = gpu::volume_of(request_.cluster) != 0 ? request_.cluster : kernel->cluster.required;
  if (gpu::volume_of(cluster) != 0) config.cluster = {cluster, true};
  if (kernel->cluster.grid_counts_clusters)
    throw Refusal{SampleObstacle::unsupported, "the simulator cannot sample a grid that is given in clusters"};
  sim::LaunchResult counted = sim::launch(*kernel, config);
  if (counted.fault) throw refusal_for(*counted.fault);
  // The probe knows the banks of Volta and later. Should it reach a limit, the counts still stand.
  if (!older_memory_ && deadline_ - Clock::now() > time_for_probe && sim::AccessEvidence::is_wanted(config, counted)) {
    so_far_ = counted;
    evidence_ =
        sim::AccessEvidence(*kernel, config, counted, [this] { return deadline_ - Clock::now() < time_for_probe / 2; });
  }
  return result_of(std::move(counted));
}

std::vector<std::byte> SampleRun::parameters_for(const sim::Kernel& kernel) {
  const std::vector<uint32_t> sizes = base::transformed(kernel.parameters, &sim::Parameter::size);
  const auto arguments =
      deserialise<std::vector<std::string>>(link_.ask({.ask = record::Ask::arguments, .text = serialise(sizes)}));
  std::vector<std::byte> parameters(kernel.parameter_bytes);
  if (arguments.size() == 1 && arguments.front().size() >= parameters.size()) {
    std::memcpy(parameters.data(), arguments.front().data(), parameters.size());
    return parameters;
  }
  // Then this is not the PTX of the kernel that runs.
  if (!std::ranges::equal(arguments, sizes, {}, &std::string::size)) throw Refusal{SampleObstacle::unseen};
  for (size_t index = 0; index < sizes.size(); ++index)
    std::memcpy(&parameters[kernel.parameters[index].offset], arguments[index].data(), sizes[index]);
  return parameters;
}

uint64_t SampleRun::l1_bytes() const {
  return gpu_.l1_bytes_beside(resident_blocks_ * (request_.static_shared_bytes + request_.dynamic_shared_bytes +
                                                  gpu_.reserved_shared_memory_per_block));
}

sim::LaunchConfig SampleRun::config_for(std::span<const std::byte> parameters) {
  sim::LaunchConfig config{.grid = request_.grid,
                           .block = request_.block,
                           .dynamic_shared_bytes = request_.dynamic_shared_bytes,
                           .parameters = parameters,
                           .architecture = gpu_.architecture(),
                           .multiprocessors = static_cast<uint32_t>(gpu_.multiprocessor_count),
                           .resident_blocks = static_cast<uint32_t>(gpu_.multiprocessor_count * resident_blocks_),
                           .cooperative = request_.is_cooperative,
                           .l1_bytes = l1_bytes(),
                           .l2_bytes = gpu::usable_l2_bytes(gpu_),
                           .instruction_budget = request_.instructions,
                           .clock_ghz = gpu_.clock_rate / 1e6,
                           .progress_interval = std::chrono::milliseconds(20),
                           .threads = 1};
  config.share_used = [this, start = Clock::now()] {
    const double of_time = 2.0 * (Clock::now() - start).count() / std::max<double>(1, (deadline_ - start).count());
    return std::max(of_time, 1.0 * remote_.bytes_fetched() / request_.usual_bytes);
  };
  config.progress = [this](sim::LaunchProgress progress) {
    polls_ = progress.polls;
    check_limits(remote_.bytes_fetched());
    return true;
  };
  // Blocks that share out work among themselves say nothing about those that have not run.
  config.interim = [this](const sim::LaunchResult& scaled) {
    if (scaled.blocks_finished > 0 && !(polls_ && scaled.order_dependent)) so_far_ = scaled;
  };
  return config;
}

void SampleRun::check_limits(uint64_t bytes) {
  if (bytes > request_.most_bytes) stop_early(SampleObstacle::bytes);
  if (Clock::now() >= deadline_) stop_early(polls_ ? SampleObstacle::waits : SampleObstacle::time);
}

void SampleRun::stop_early(SampleObstacle obstacle) {
  link_.finish(so_far_ ? result_of(std::move(*so_far_)) : record::SampleResult{obstacle});
}

record::SampleResult SampleRun::result_of(sim::LaunchResult counted) const {
  if (older_memory_) older_memory_->correct(counted);
  const uint64_t blocks = gpu::volume_of(request_.grid);
  sim::LaunchModel model(gpu_,
                         {blocks, static_cast<uint32_t>(gpu::volume_of(request_.block)), resident_blocks_, l1_bytes(),
                          request_.registers, request_.local_bytes, spilled_bytes_},
                         counted);
  // The cache model would put the host's memory down to DRAM.
  const bool knows_dram = gpu_.dram_bytes_per_second() > 0 && !remote_.has_host_memory();
  if (!knows_dram) {
    model.work.dram_bytes = model.work.dram_write_bytes = model.work.dram_reads = model.work.dram_writes = 0;
    model.time = sim::estimate_time(gpu_, model.work);
  }

  std::vector<sim::Metric> totals = model.metrics();
  std::ranges::copy(sim::order_marks(counted), std::back_inserter(totals));
  evidence_.add_totals({.grid = request_.grid, .block = request_.block}, counted, totals);
  if (!knows_dram)
    std::erase_if(totals, [](const sim::Metric& metric) { return metrics::depends_on_dram(metric.name); });

  record::SampleResult result{
      .blocks = counted.blocks_finished,
      .model_ns = model.time.duration_ns,
      .fits_in_l2 = std::max(counted.distinct_bytes_read, counted.distinct_bytes_written) <= gpu_.l2_cache_size,
      .sources = sources_};
  ResultWriter writer(result, counted.blocks_finished < blocks || code_.may_differ);
  writer.add_totals(totals);
  for (const sim::SiteCounts& site : counted.sites) writer.add_site(site, evidence_, request_.keeps_code);
  return result;
}

}  // namespace wg::sample
