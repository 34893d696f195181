#include "capture/sim/core/kernel_runner.h"

#include <algorithm>
#include <future>

#include "capture/sim/core/faults.h"
#include "capture/sim/core/launch_check.h"
#include "capture/sim/core/launch_keys.h"
#include "capture/sim/core/modules.h"
#include "platform/file.h"

namespace wg::capture {
namespace {

using record::Tally;

std::optional<std::string_view> arguments_of(const KernelCommand& command) {
  return platform::text_of(command.parameters);
}

std::optional<std::string_view> arguments_of(const LibraryCommand& command) { return command.arguments; }

}  // namespace

uint64_t KernelRunner::run(const KernelCommand& command, const Source& source, bool is_admitted, uint64_t ready) {
  Placed placed = run_alone(command, source, is_admitted, ready);
  return placed.children.empty() ? placed.end : run_children(command, source, std::move(placed));
}

// Children start when their parent ends: a block's one after another, and tail launches after all others. A chain of
// them may be too long for recursion.
uint64_t KernelRunner::run_children(const KernelCommand& root, const Source& source, Placed placed) {
  struct Parent {
    Placed own;
    size_t next = 0;
    uint64_t last_end = own.end;  // Of its latest child, with all that that launched.
    uint64_t end = own.end;
  };
  std::vector<Parent> parents{{std::move(placed)}};
  for (;;) {
    Parent& parent = parents.back();
    std::vector<sim::ChildLaunch>& children = parent.own.children;
    if (parent.next == children.size() || device_.fault != cudaSuccess) {
      const uint64_t end = parent.end;
      parents.pop_back();
      if (parents.empty()) return end;
      parents.back().last_end = end;
      parents.back().end = std::max(parents.back().end, end);
      continue;
    }
    const size_t index = parent.next++;
    const bool follows_last = index > 0 && children[index].parent_block == children[index - 1].parent_block;
    const uint64_t ready = children[index].is_tail ? parent.end : follows_last ? parent.last_end : parent.own.end;
    parents.push_back({run_child(root, std::move(children[index]), source, ready)});
  }
}

KernelRunner::Placed KernelRunner::run_child(const KernelCommand& root, sim::ChildLaunch child, Source source,
                                             uint64_t ready) {
  constexpr uint64_t beyond_graph_nodes = uint64_t{1} << 32;
  source.key.node = source.key.node % beyond_graph_nodes + ++children_ * beyond_graph_nodes;
  const std::string& name = child.kernel->name;
  std::optional<KernelCommand> command;
  try {
    command = checked_child(device_, root, std::move(child));
  } catch (const std::runtime_error& error) {
    report_fault(device_, name, {sim::FaultKind::unsupported, error.what()});
  }
  if (!command) return {ready};
  device_.session.writer.count(Tally::launches_attempted);
  return run_alone(*command, source, device_.session.filter.admit(name, ready), ready);
}

KernelRunner::Placed KernelRunner::run_alone(const KernelCommand& command, const Source& source, bool is_admitted,
                                             uint64_t ready) {
  const Function& function = *command.function;
  if (is_admitted && function.is_debug_build) device_.session.note(evidence::DebugBuild{function.kernel.name});
  Ticket ticket = ticket_for(function.kernel.name, source, is_admitted);
  ticket.needs_metrics = is_admitted && !device_.session.options.trace_only;
  record::Launch& launch = ticket.launch;
  launch.grid = command.grid;
  launch.block = command.block;
  launch.registers_per_thread = function.resources.registers;
  launch.static_shared_bytes = function.resources.shared_bytes;
  launch.dynamic_shared_bytes = command.dynamic_shared_bytes;
  launch.local_bytes_per_thread = function.resources.local_bytes;

  // Children that it waits for run beside it from its start, each lot after the one before.
  std::future<uint64_t> end_of_children;
  const auto start_children = [&](std::vector<sim::ChildLaunch> children) {
    end_of_children = std::async(
        std::launch::async,
        [&, start = launch.start](std::future<uint64_t> earlier, std::vector<sim::ChildLaunch> own) {
          Source awaited = source;
          awaited.is_awaited = true;
          return run_children(command, awaited, {earlier.valid() ? earlier.get() : start, std::move(own)});
        },
        std::move(end_of_children), std::move(children));
    // Its own spinning would be counted. But the children may wait for it in turn.
    end_of_children.wait_for(std::chrono::milliseconds(250));
  };
  ticket.start_children = std::ref(start_children);
  Placed placed = place(command, ticket, gpu::volume_of(command.grid), ready);
  if (end_of_children.valid()) placed.end = std::max(placed.end, end_of_children.get());
  return placed;
}

uint64_t KernelRunner::run(const LibraryCommand& command, const Source& source, bool is_admitted, uint64_t ready) {
  Ticket ticket = ticket_for(command.name, source, is_admitted);
  return place(command, ticket, UINT64_MAX, ready).end;
}

Ticket KernelRunner::ticket_for(const std::string& name, const Source& source, bool is_admitted) {
  return {name,
          {.key = source.key,
           .mangled_name = is_admitted ? device_.session.writer.text(name) : 0,
           .device = device_.ordinal,
           .context = device_.context_id,
           .stream = source.stream,
           .graph = source.graph},
          is_admitted,
          waits_.exchange(source.waits) != source.waits,
          device_.session.options.fast && !source.is_awaited,
          source.runs_at_once};
}

template <class Command>
KernelRunner::Placed KernelRunner::place(const Command& command, Ticket& ticket, uint64_t blocks, uint64_t ready) {
  record::Writer& writer = device_.session.writer;
  record::Launch& launch = ticket.launch;
  std::unique_lock lock(mutex_);
  const std::span multiprocessors(free_at_.data(), std::min(blocks, free_at_.size()));
  launch.start = launch.end = std::max(ready, multiprocessors.back());
  ticket.number = ++launches_;
  lock.unlock();

  if (ticket.is_admitted) writer.count(Tally::launches_recorded);
  std::optional<Outcome> outcome = device_.fault == cudaSuccess ? outcome_of(command, ticket) : std::nullopt;
  if (!outcome) {
    // A cancelled launch keeps its last estimate.
    if (ticket.is_admitted && device_.fault != cudaSuccess) writer.append(launch);
    return {launch.start};
  }

  launch.end = launch.start + outcome->duration_ns;
  launch.timing = record::Timing::estimated;
  if (ticket.needs_metrics) {
    writer.count(Tally::launches_measured);
    if (outcome->metrics != launch.key) launch.same_metrics_as = *outcome->metrics;
  }
  if (ticket.is_admitted) writer.append(launch);
  lock.lock();
  // Those of its multiprocessors that would have been free sooner move up to its end.
  const auto later = std::ranges::lower_bound(free_at_, launch.end);
  const auto taken = std::min(std::ssize(multiprocessors), later - free_at_.begin());
  std::fill(std::shift_left(free_at_.begin(), later, taken), later, launch.end);
  return {launch.end, std::move(outcome->children)};
}

template <class Command>
std::optional<Outcome> KernelRunner::outcome_of(const Command& command, const Ticket& ticket) {
  Session& session = device_.session;
  const bool is_fast = ticket.is_fast;
  if (ticket.is_brief) {
    LaunchCache::Visit visit(device_.launch_cache, {}, 0);
    return executor_.execute(command, ticket, visit);
  }
  std::string key;
  append_shape(key, command);
  const size_t shape_bytes = key.size();
  const std::string shape = is_fast ? key : std::string();
  if (auto assumed = is_fast ? fast_mode_.leave_out(shape, ticket) : std::nullopt) {
    device_.checker.on_launch_left_out();
    return assumed;
  }

  const auto arguments = is_fast && !fast_mode_.is_catching_up() ? std::nullopt : arguments_of(command);
  LaunchCache::Visit visit(device_.launch_cache, arguments ? std::move(key.append(*arguments)) : std::string(),
                           shape_bytes);
  std::optional<Outcome> outcome = visit.replay(ticket.needs_metrics);
  if (outcome) {
    session.writer.count(Tally::launches_reused);
    ++session.writer.gauge(record::Gauge::simulator_steps);
    device_.output.append(outcome->printed);
    return outcome;
  }
  // Written first without an end, so that the report names a kernel during which the process died.
  if (ticket.is_admitted) session.writer.append(ticket.launch);
  outcome = executor_.execute(command, ticket, visit);
  // Leaving a parent out would leave no trace of its children.
  if (outcome && is_fast && !outcome->is_parent) fast_mode_.note_execution(shape, *outcome);
  return outcome;
}

}  // namespace wg::capture
