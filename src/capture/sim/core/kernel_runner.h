// Places launches on the virtual clock and records them. Each is executed, unless it repeats an earlier one or --fast
// leaves it out.
#pragma once

#include <vector>

#include "capture/sim/core/executor.h"
#include "capture/sim/core/fast_mode.h"

namespace wg::capture {

// For the threads of Engine::kernels.
class KernelRunner {
 public:
  KernelRunner(DeviceState& device, Scheduler& scheduler)
      : device_(device), executor_(device, scheduler), free_at_(device.gpu.multiprocessor_count) {}

  // Both return the time at which the launch ends, with all that it launches. One that the filters removed runs too,
  // but leaves no records.
  uint64_t run(const KernelCommand& command, const Source& source, bool is_admitted, uint64_t ready);
  uint64_t run(const LibraryCommand& command, const Source& source, bool is_admitted, uint64_t ready);

  RepeatedLaunches& repeats() { return executor_.repeats; }

 private:
  struct Placed {
    uint64_t end;
    std::vector<sim::ChildLaunch> children;
  };

  Placed run_alone(const KernelCommand& command, const Source& source, bool is_admitted, uint64_t ready);
  uint64_t run_children(const KernelCommand& root, const Source& source, Placed placed);
  Placed run_child(const KernelCommand& root, sim::ChildLaunch child, Source source, uint64_t ready);
  template <class Command>
  Placed place(const Command& command, Ticket& ticket, uint64_t blocks, uint64_t ready);
  template <class Command>
  std::optional<Outcome> outcome_of(const Command& command, const Ticket& ticket);
  Ticket ticket_for(const std::string& name, const Source& source, bool is_admitted);

  DeviceState& device_;
  Executor executor_;
  FastMode fast_mode_{device_.session.writer};
  std::atomic<uint64_t> waits_ = 0;  // Of the last launch's Source.
  std::atomic<uint64_t> children_ = 0;

  std::mutex mutex_;  // Guards the rest.
  // When each multiprocessor is next free, soonest first. Small grids in different streams run side by side.
  std::vector<uint64_t> free_at_;
  uint64_t launches_ = 0;
};

}  // namespace wg::capture
