#include "capture/sim/core/executor.h"

#include <algorithm>
#include <future>
#include <map>

#include "capture/sim/core/faults.h"
#include "capture/sim/core/launch_checks.h"
#include "capture/sim/core/launch_watch.h"
#include "capture/sim/core/modules.h"
#include "capture/sim/core/program_exit.h"
#include "sim/observer.h"
#include "sim/timing/launch_model.h"
#include "sim/timing/stalls.h"

namespace wg::capture {
namespace {

// Rough costs of executing, in the unit of LaunchCache::Execution.
constexpr uint64_t cost_of_any_launch = 300'000;
constexpr uint64_t cost_of_instruction = 16;
constexpr uint64_t cost_of_sector = 16;
constexpr double cost_of_library_operation = 0.25;

constexpr size_t most_printed_bytes_kept = 1 << 20;
// Under --fast, a library's call that would take the host longer than a few seconds is left out.
constexpr double fast_operation_budget = 1e11;
constexpr double operations_of_long_call = 1e8;

uint64_t l1_bytes_for(const KernelCommand& command, const gpu::Gpu& gpu) {
  const uint64_t for_block =
      command.function->resources.shared_bytes + command.dynamic_shared_bytes + gpu.reserved_shared_memory_per_block;
  return gpu.l1_bytes_beside(for_block * command.resident_blocks);
}

uint64_t cost_of(const sim::LaunchResult& result) {
  using enum sim::Counter;
  const sim::CounterValues& counts = result.totals;
  return cost_of_any_launch + cost_of_instruction * counts[warp_instructions] +
         cost_of_sector * (counts[global_load_sectors] + counts[texture_sectors] + counts[l2_write_sectors]);
}

// Throws ApiError if an operand is not all in device memory.
std::vector<sim::AllocationUse> uses_of(const sim::DeviceMemory& memory, std::span<const Operand> operands) {
  std::map<uint64_t, std::pair<sim::AllocationUse, std::map<uint32_t, sim::ChunkUse>>> by_serial;
  for (const Operand& operand : operands) {
    for (uint64_t at = operand.address, end = at + operand.bytes; at < end;) {
      const auto allocation = memory.find(at);
      require(allocation.has_value(), cudaErrorIllegalAddress);
      auto& [use, chunks] = by_serial[allocation->serial];
      use.allocation = *allocation;
      const uint64_t stop = std::min(end, allocation->address + allocation->size);
      if (operand.is_read) use.bytes_read += stop - at;
      if (operand.is_written) use.bytes_written += stop - at;
      for (uint32_t index = (at - allocation->address) / sim::chunk_bytes;
           allocation->address + index * sim::chunk_bytes < stop; ++index) {
        sim::ChunkUse& chunk = chunks[index];
        chunk = {index, chunk.is_read || operand.is_read, chunk.is_written || operand.is_written};
        use.reads_what_it_writes |= chunk.is_read && chunk.is_written;
      }
      at = stop;
    }
  }
  std::vector<sim::AllocationUse> uses;
  for (auto& [serial, found] : by_serial) {
    for (const auto& [index, chunk] : found.second) found.first.chunks.push_back(chunk);
    uses.push_back(std::move(found.first));
  }
  return uses;
}

}  // namespace

std::optional<Outcome> Executor::execute(const KernelCommand& command, const Ticket& ticket,
                                         LaunchCache::Visit& visit) {
  if (is_cancelling_launches()) return std::nullopt;
  const uint64_t blocks = gpu::volume_of(command.grid);
  visit.begin_execution();
  sim::LaunchConfig config = config_for(command, ticket.launch.start);
  config.launch_number = ticket.number;
  config.is_alone = [&visit] { return visit.is_alone(); };
  Simulation simulation = simulate(command, ticket, visit, config);
  const sim::LaunchResult& result = *simulation.result;
  std::optional<Outcome> outcome;
  if (!result.fault && !result.is_cancelled) {
    const LaunchEvidence evidence = ticket.needs_metrics ? evidence_.gather(command, config, result) : LaunchEvidence();
    outcome = estimates_.find_or(command, ticket.needs_metrics, result, evidence, [&] {
      return estimate(command, ticket.launch, ticket.needs_metrics, result, evidence);
    });
    outcome->instructions = result.instructions_executed;
    outcome->textures = result.textures;
    outcome->printed = std::move(simulation.printed);
    outcome->is_parent = simulation.has_started_children || !result.children.empty();
    outcome->children = result.children;
  }
  const bool is_repeatable = outcome && !result.is_unrepeatable && result.out_of_bounds.empty() &&
                             result.blocks_finished == blocks && outcome->printed.size() <= most_printed_bytes_kept;
  visit.finish({result.memory, cost_of(result), is_repeatable ? outcome : std::nullopt, result.cache_rates});

  const std::lock_guard lock(mutex_);
  for (const sim::Fault& fault : result.out_of_bounds) {
    if (out_of_bounds_sites_.emplace(command.function->id, fault.site).second)
      report_fault(device_, ticket.name, fault);
  }
  if (result.fault) {
    report_fault(device_, ticket.name, *result.fault);
  } else if (outcome && result.blocks_finished < blocks) {
    device_.session.writer.count(record::Tally::launches_sampled);
    device_.session.note(evidence::Sampled{ticket.name, result.blocks_finished, blocks}, ticket.name);
  }
  return outcome;
}

std::optional<Outcome> Executor::execute(const LibraryCommand& command, const Ticket& ticket,
                                         LaunchCache::Visit& visit) {
  if (is_cancelling_launches()) return std::nullopt;
  std::vector<sim::AllocationUse> memory;
  try {
    const std::vector<Operand> operands = command.operands();
    memory = uses_of(device_.memory, operands);
    for (const auto& [address, bytes, is_read, is_written, has_gaps] : operands) {
      if (is_written && device_.memory.observer) device_.memory.observer->on_unsimulated_write(address, bytes);
    }
  } catch (const ApiError& error) {
    device_.fault = error.code;
    return std::nullopt;
  }
  const Outcome outcome{command.duration_ns};
  if (ticket.is_fast && command.operations > fast_operation_budget) {
    device_.session.writer.count(record::Tally::launches_left_out);
    return outcome;
  }
  visit.begin_execution();
  compute(command, ticket);
  auto cost = static_cast<uint64_t>(cost_of_library_operation * command.operations);
  for (const sim::AllocationUse& use : memory) cost += use.bytes_read + use.bytes_written;
  visit.finish({memory, cost, outcome});
  return outcome;
}

// A long call shows warpglass that it is alive, and has its time in the report even if the process is ended.
void Executor::compute(const LibraryCommand& command, const Ticket& ticket) {
  record::Writer& writer = device_.session.writer;
  ++writer.gauge(record::Gauge::simulator_steps);
  if (command.operations < operations_of_long_call) return command.run();
  record::Launch interim = ticket.launch;
  interim.revision = 1;
  interim.timing = record::Timing::estimated;
  interim.end = interim.start + command.duration_ns;
  if (ticket.is_admitted) writer.append(interim);
  std::future<void> done = std::async(std::launch::async | std::launch::deferred, command.run);
  while (done.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout) {
    ++device_activity.advances;
    ++writer.gauge(record::Gauge::simulator_steps);
  }
  done.get();
}

Executor::Simulation Executor::simulate(const KernelCommand& command, const Ticket& ticket, LaunchCache::Visit& visit,
                                        sim::LaunchConfig& config) {
  Simulation simulation;
  if (ticket.is_brief) return {check_and_launch(command, ticket, config)};
  config.earlier_counts = estimates_.counts_for(command);
  if (ticket.is_fast) config.instruction_budget = record::fast_instruction_budget;
  // The cache model is there for the counters. For a time alone, what it found for the same call before will do.
  if (!ticket.needs_metrics) config.cache_rates = visit.cache_rates();
  // The callbacks end with this function.
  sim::LaunchConfig watched = config;
  watched.print = [&](std::string_view text) {
    device_.output.append(text);
    if (simulation.printed.size() <= most_printed_bytes_kept) simulation.printed += text;
  };
  LaunchWatch watch(device_.session, scheduler_, visit, gpu::volume_of(command.grid));
  watched.progress = [&](sim::LaunchProgress progress) { return watch.on_progress(progress) && ticket.is_admitted; };
  // What it waits for will not come once a kernel beside it has faulted.
  watched.is_cancelled = [this] { return is_cancelling_launches() || device_.fault != cudaSuccess; };
  watched.start_children = [&](std::vector<sim::ChildLaunch> children) {
    simulation.has_started_children = true;
    visit.let_others_run();
    ticket.start_children(std::move(children));
  };
  record::Launch interim = ticket.launch;
  watched.interim = [&](const sim::LaunchResult& scaled) {
    ++interim.revision;
    interim.blocks_finished = scaled.blocks_finished;
    interim.timing = record::Timing::estimated;
    interim.end = interim.start + estimate(command, interim, ticket.needs_metrics, scaled).duration_ns;
    device_.session.writer.append(interim);
  };
  std::unique_lock lock(mutex_);
  if (waiting_functions_.contains(command.function->id)) visit.let_others_run();
  lock.unlock();
  simulation.result = check_and_launch(command, ticket, watched);
  lock.lock();
  if (watch.has_waited()) waiting_functions_.insert(command.function->id);
  return simulation;
}

RepeatedLaunches::Result Executor::check_and_launch(const KernelCommand& command, const Ticket& ticket,
                                                    const sim::LaunchConfig& config) {
  // The user cannot fix a framework's own kernels, and some of them race or read unwritten memory to no ill effect.
  if (!command.function->is_of_framework || device_.session.options.checks == record::Checks::all)
    look_for_bugs(device_, command.function->kernel, config);
  try {
    return repeats.launch(command, ticket.needs_metrics, config);
  } catch (const std::exception& error) {
    return std::make_shared<sim::LaunchResult>(
        sim::LaunchResult{sim::Fault{sim::FaultKind::unsupported, error.what()}});
  }
}

sim::LaunchConfig Executor::config_for(const KernelCommand& command, uint64_t start) const {
  const gpu::Gpu& gpu = device_.gpu;
  return {.grid = command.grid,
          .block = command.block,
          .cluster = {command.cluster.value_or(record::Shape{1, 1, 1}), command.cluster.has_value()},
          .dynamic_shared_bytes = command.dynamic_shared_bytes,
          .parameters = command.parameters,
          .device = device_.ordinal,
          .architecture = gpu.architecture(),
          .multiprocessors = static_cast<uint32_t>(gpu.multiprocessor_count),
          .resident_blocks = static_cast<uint32_t>(gpu.multiprocessor_count * command.resident_blocks),
          .cooperative = command.cooperative,
          .runs_children = true,
          .heap_bytes = device_.heap_bytes,
          .textures = &device_.textures,
          .l1_bytes = l1_bytes_for(command, gpu),
          .l2_bytes = gpu::usable_l2_bytes(gpu),
          .start_ns = start,
          .clock_ghz = gpu.clock_rate / 1e6};
}

Outcome Executor::estimate(const KernelCommand& command, const record::Launch& launch, bool needs_metrics,
                           const sim::LaunchResult& result, const LaunchEvidence& evidence) {
  const Function& function = *command.function;
  const sim::LaunchModel model(device_.gpu,
                               {gpu::volume_of(command.grid), static_cast<uint32_t>(gpu::volume_of(command.block)),
                                command.resident_blocks, l1_bytes_for(command, device_.gpu),
                                function.resources.registers, function.resources.local_bytes, function.spilled_bytes},
                               result);
  const sim::TimeEstimate& time = model.time;
  if (!needs_metrics && result.order_dependent) {
    // A trace has no counts, but its time varies just the same.
    record::Writer& writer = device_.session.writer;
    for (const sim::Metric& metric : order_marks(result)) {
      const record::Metric mark{writer.text(metric.name), record::Origin::simulated, metric.value};
      writer.append(record::LaunchMetrics{launch.key, launch.revision}, std::span(&mark, 1));
    }
  }
  if (!needs_metrics) return {time.duration_ns};
  const sim::Stalls stalls(device_.gpu, result, model.path, model.work, time);
  std::vector<sim::Metric> totals = model.metrics();
  totals.push_back({metrics::duration_low, time.low_ns, true});
  totals.push_back({metrics::duration_high, time.high_ns, true});
  stalls.add_totals(totals);
  std::ranges::copy(evidence.totals, std::back_inserter(totals));
  const std::lock_guard lock(mutex_);
  return {time.duration_ns,
          counts_.record(launch, command.function->id, result, std::move(totals), stalls, evidence.accesses.get())};
}

}  // namespace wg::capture
