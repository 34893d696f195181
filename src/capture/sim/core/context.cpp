#include "capture/sim/core/context.h"

#include <chrono>
#include <utility>

#include "capture/sim/core/graph_memory.h"
#include "capture/sim/core/machine.h"
#include "capture/sim/order/stream_checker.h"
#include "platform/call_stack.h"

namespace wg::capture {
namespace {

constexpr uint64_t host_function_latency_ns = 20'000;

// Nothing may leave a job. Running out of memory in one ends the context's work, as a fault does.
template <class Run>
Work guarded(DeviceState& device, Engine engine, Run run) {
  return {engine, [&device, run = std::move(run)](uint64_t ready) {
            try {
              return run(ready);
            } catch (const std::exception& error) {
              complain(error);
              device.fault = cudaErrorUnknown;
              return ready;
            }
          }};
}

}  // namespace

Context::Context(Machine& machine, uint32_t ordinal, Scheduler& scheduler)
    : device{machine.session, machine.gpu,     machine.memory,       machine.checker, machine.textures,
             machine.turns,   machine.digests, machine.launch_cache, ordinal,         ++machine.last_context_id},
      scheduler(scheduler),
      allocator(device, machine.virtual_memory),
      modules(device),
      streams(scheduler, machine.session.last_stream_id),
      machine_(machine),
      kernels_(device, scheduler),
      transfers_(device) {}

JobRef Context::enqueue(Stream& stream, Command command, uint64_t correlation) {
  Position& end = stream.end;
  if (end.is_captured()) {
    end.require_valid_capture();
    end.nodes = {end.capture->graph.add(std::move(command), end.nodes)};
    return nullptr;
  }
  const std::vector<JobRef> after = streams.predecessors(stream);
  JobRef job = scheduler.submit(
      watched_work_for(std::move(command), {{correlation}, stream.id, 0, waits_}, stream.is_legacy), after);
  streams.append(stream, job);
  scheduler.wait_for_room(std::exchange(has_queued_brief_launch_, false));
  return job;
}

void Context::launch(GraphExec& exec, Stream& stream, uint64_t correlation) {
  std::vector<JobRef> after = streams.predecessors(stream);
  after.push_back(exec.last_launch);
  apply_memory_nodes(exec.graph, exec.auto_free);
  Source source{{correlation}, stream.id, exec.id, waits_};
  exec.last_launch = submit(exec.graph, after, source);
  streams.append(stream, exec.last_launch);
  scheduler.wait_for_room(std::exchange(has_queued_brief_launch_, false));
}

JobRef Context::submit(const Graph& graph, std::span<const JobRef> after, Source& source) {
  const JobRef start = scheduler.submit({}, after);
  std::vector<JobRef> jobs(graph.nodes.size() + 1, start);
  for (const size_t index : graph.order()) {
    const Graph::Node& node = graph.nodes[index];
    std::vector<JobRef> awaited{start};
    for (cudaGraphNode_t earlier : node.after) awaited.push_back(jobs[graph.index_of(earlier)]);
    ++source.key.node;
    jobs[index] = submit(node, std::move(awaited), source);
  }
  return scheduler.submit({}, jobs);
}

JobRef Context::submit(const Graph::Node& node, std::vector<JobRef> after, Source& source) {
  if (const auto* child = std::get_if<GraphCommand>(&node.command)) return submit(*child->graph, after, source);
  const auto* use = std::get_if<EventCommand>(&node.command);
  if (use == nullptr) return scheduler.submit(node.is_enabled ? watched_work_for(node.command, source) : Work(), after);
  Position& position = machine_.events[use->event].position;
  if (use->waits) after.push_back(position.job);
  JobRef job = scheduler.submit({}, after);
  if (!use->waits) position = {job};
  return job;
}

void Context::wait(JobRef job) {
  scheduler.wait(std::move(job));
  surface_output_and_fault();
}

void Context::wait_for_all() {
  scheduler.wait_for_all();
  surface_output_and_fault();
}

void Context::synchronize() {
  streams.forbid_any_capture();
  wait_for_all();
}

bool Context::has_ended(JobRef job) {
  if (!scheduler.has_ended(std::move(job))) return false;
  surface_output_and_fault();
  return true;
}

void Context::free(const void* start, uint64_t correlation) {
  wait_for_all();
  if (const auto of_graph = allocator.graph_allocation_at(start))
    return require(std::exchange(of_graph->is_live, false));
  allocator.forget(start, correlation);
  device.memory.release(address_of(start));
}

Work Context::watched_work_for(Command command, const Source& source, bool is_legacy_stream) {
  StreamChecker* checker = StreamChecker::instance();
  if (checker == nullptr) return work_for(std::move(command), source);
  Work work = work_for(command, source);
  checker->watch(work, command, source, is_legacy_stream);
  return work;
}

void Context::unload(const Fatbin& fatbin) {
  kernels_.repeats().clear();
  modules.unload(fatbin);
}

bool Context::can_run_at_once(const KernelCommand& command, bool is_admitted) {
  // The simulator's handlers and checks keep tables on the stack.
  constexpr uint64_t stack_bytes = 512 << 10;
  const record::Options& options = device.session.options;
  const bool is_brief = !options.fast && StreamChecker::instance() == nullptr &&
                        kernels_.repeats().is_brief(command, is_admitted && !options.trace_only) &&
                        platform::has_stack_room(stack_bytes);
  has_queued_brief_launch_ = is_brief && device_activity.unfinished_jobs > 0;
  return is_brief && !has_queued_brief_launch_;
}

Work Context::work_for(Command command, Source source) {
  Session& session = device.session;
  auto* const kernel = std::get_if<KernelCommand>(&command);
  const auto for_launch = [&](auto& launch, const std::string& name, const record::LaunchConfig& config) {
    session.writer.count(record::Tally::launches_attempted);
    const bool is_admitted = session.filter.admit(name, session.clock.now(), config);
    if (is_admitted) session.stacks.record(source.key.correlation);
    source.runs_at_once = kernel != nullptr && can_run_at_once(*kernel, is_admitted);
    Work work =
        guarded(device, Engine::kernels, [this, launch = std::move(launch), source, is_admitted](uint64_t ready) {
          return kernels_.run(launch, source, is_admitted, ready);
        });
    work.runs_at_once = source.runs_at_once;
    return work;
  };
  const auto for_transfer = [&](auto& transfer) {
    return guarded(device, Engine::transfers,
                   [this, transfer, source](uint64_t ready) { return transfers_.run(transfer, source, ready); });
  };
  if (kernel != nullptr) {
    return for_launch(*kernel, kernel->function->kernel.name,
                      {device.ordinal, kernel->grid, kernel->block, kernel->dynamic_shared_bytes});
  }
  if (auto* call = std::get_if<LibraryCommand>(&command)) return for_launch(*call, call->name, {device.ordinal});
  if (auto* copy = std::get_if<CopyCommand>(&command)) return for_transfer(*copy);
  if (auto* fill = std::get_if<FillCommand>(&command)) return for_transfer(*fill);
  if (auto* host = std::get_if<HostCommand>(&command)) {
    return guarded(device, Engine::host, [this, host = *host](uint64_t ready) { return call_host(host, ready); });
  }
  if (auto* release = std::get_if<ReleaseCommand>(&command)) {
    return {Engine::transfers, [kept = *release](uint64_t ready) { return ready; }};
  }
  return {};
}

uint64_t Context::call_host(const HostCommand& command, uint64_t ready) {
  if (device.session.is_exiting) return ready;
  device.output.flush();
  const auto start = std::chrono::steady_clock::now();
  {
    const VirtualClock::HostFunction running(device.session.clock, ready);
    command.function(device.fault);
  }
  return ready + host_function_latency_ns + std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

void Context::surface_output_and_fault() {
  ++waits_;
  sticky_error_ = device.fault;
  device.flush_output();
  require(sticky_error_ == cudaSuccess, sticky_error_);
}

}  // namespace wg::capture
