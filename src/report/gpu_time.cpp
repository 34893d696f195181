#include "report/gpu_time.h"

#include <algorithm>
#include <utility>

#include "base/containers.h"
#include "report/model.h"

namespace wg::report {
namespace {

// Below these sizes, starting the work costs more than doing it.
constexpr int64_t tiny_kernel_ns = 10'000;
constexpr int64_t tiny_copy_bytes = 32 << 10;
// A longer gap is the host's own work, and not the cost of a call.
constexpr double call_overhead_ns = 50'000;

using Operation = GpuTime::Operation;

// The second column is an Operation.
constexpr const char* select_operations_of_calls = R"(
    SELECT id, CASE WHEN text GLOB 'cu*Synchronize*' THEN 6
                    WHEN text GLOB '*Async*' OR text GLOB '*Address*' THEN NULL
                    WHEN text GLOB 'cu*Malloc*' OR text GLOB 'cu*Alloc' OR text GLOB 'cuMemAlloc*' THEN 7
                    WHEN text GLOB 'cudaFree*' OR text GLOB 'cuMemFree*' THEN 8
                    WHEN text GLOB 'cuModuleLoad*' OR text GLOB 'cu*LibraryLoad*' THEN 9 END AS operation
    FROM string WHERE text GLOB 'cu*' AND operation NOT NULL)";

constexpr const char* select_python_processes = R"(
    SELECT id FROM process WHERE substr(command, 1, instr(command || ' ', ' ')) GLOB '*python*'
    OR EXISTS (SELECT 1 FROM frame WHERE language = 'python'))";

constexpr const char* transfer_columns = R"(
    process, start_ns, end_ns - start_ns, bytes,
    CASE direction WHEN 'host_to_device' THEN 3 WHEN 'device_to_host' THEN 4 ELSE 5 END,
    'pageable' IN (source, destination))";

// The union of spans that arrive in the order of their starts.
struct SpanUnion {
  double until = 0;

  // How much of the span is new.
  double add(double start, double end) {
    const double fresh = std::max(0.0, end - std::max(start, until));
    until = std::max(until, end);
    return fresh;
  }
};

enum class Part : uint8_t {
  allocation,
  copies,
  host,
  kernels,
  kernels_or_copies,
  pageable_copies,
  span,
  start_up,
  synchronisation,
  tiny_copies,
  tiny_launches
};

class GpuTimeTotals {
 public:
  void add(Part part, double time, double amount = 0, uint64_t count = 1) {
    add(part, {{}, count, time, time, amount});
  }
  void add(Part part, const Activity& more) {
    std::optional<Activity>& total = totals_[static_cast<size_t>(part)];
    (total ? *total : total.emplace()) += more;
  }

  void store(const Database& database) const {
    for (size_t part = 0; part < names.size(); ++part) {
      if (const std::optional<Activity>& total = totals_[part]) {
        database.insert("activity_summary", gpu_time_kind, names[part], total->count, total->total_ns,
                        total->longest_ns, total->amount);
      }
    }
  }

 private:
  static constexpr auto names = std::to_array<std::string_view>(
      {"allocation", "copies", "host", "kernels", "kernels_or_copies", "pageable_copies", "span", "start_up",
       "synchronisation", "tiny_copies", "tiny_launches"});

  std::array<std::optional<Activity>, names.size()> totals_;
};

// One process's timeline. Each gap in the GPU's work is put down to one reason.
class Sweep {
 public:
  explicit Sweep(GpuTimeTotals& totals) : totals_(&totals) {}

  void add_call(Operation operation, double start, double end) {
    if (last_ == Operation::none) return;
    if (operation == Operation::load_code) {
      has_loaded_code_ = true;
      return;
    }
    if (operation == Operation::wait) {
      gap_.waited |= end >= any_.until;
      return;
    }
    gap_.allocating += std::max(0.0, end - std::max(start, any_.until));
    gap_.releases += static_cast<uint64_t>(operation == Operation::release);
  }

  void add_work(Operation operation, double start, double end, int64_t bytes, bool is_marked) {
    const bool is_kernel = operation <= Operation::replayed_kernel;
    const bool is_copy = operation == Operation::upload || operation == Operation::download;
    const bool is_tiny =
        is_copy ? bytes < tiny_copy_bytes : operation == Operation::kernel && end - start < tiny_kernel_ns;
    // What surrounds a replayed launch is the profiler's doing.
    const bool is_real_gap =
        last_ != Operation::none && last_ != Operation::replayed_kernel && operation != Operation::replayed_kernel;
    const double overhead = is_real_gap ? close_gap(std::max(0.0, start - any_.until), is_kernel, is_tiny) : 0;
    if (is_kernel) settle_long_gaps(is_marked);
    gap_ = {};
    last_ = operation;

    totals_->add(Part::span, any_.add(start, end));
    if (is_kernel || is_copy) totals_->add(Part::kernels_or_copies, either_.add(start, end));
    if (is_kernel) totals_->add(Part::kernels, kernels_.add(start, end));
    if (is_copy) totals_->add(Part::copies, copies_.add(start, end), bytes);
    if (is_tiny) totals_->add(is_copy ? Part::tiny_copies : Part::tiny_launches, end - start + overhead, bytes);
    if (is_copy && is_marked && !is_tiny) totals_->add(Part::pageable_copies, end - start, bytes);
  }

  // Imports and compilation come before a kernel's first use, and are no part of the time that advice is about.
  void settle_long_gaps(bool before_first_use) {
    const bool is_start_up = std::exchange(has_loaded_code_, false) || before_first_use;
    if (long_gaps_.count == 0) return;
    if (!is_start_up) totals_->add(Part::span, long_gaps_.total_ns, 0, 0);
    totals_->add(is_start_up ? Part::start_up : Part::host, std::exchange(long_gaps_, {}));
  }

 private:
  // Returns the part that is the cost of starting tiny work.
  double close_gap(double idle, bool before_kernel, bool before_tiny_work) {
    const double allocating = std::min(idle, gap_.allocating);
    totals_->add(Part::allocation, allocating, 0, gap_.releases);
    idle -= allocating;
    totals_->add(Part::span, allocating + (idle > call_overhead_ns ? 0 : idle), 0, 0);
    if (idle > call_overhead_ns) {
      long_gaps_ += Activity::of_one(idle);
    } else if (gap_.waited && before_kernel && last_ != Operation::download) {
      totals_->add(Part::synchronisation, idle);
    } else if (before_tiny_work) {
      return idle;
    }
    return 0;
  }

  struct Gap {
    bool waited = false;
    double allocating = 0;
    uint64_t releases = 0;
  };

  GpuTimeTotals* totals_;
  SpanUnion any_;
  SpanUnion either_;
  SpanUnion kernels_;
  SpanUnion copies_;
  Gap gap_;
  Activity long_gaps_{};  // Since the last kernel.
  bool has_loaded_code_ = false;
  Operation last_ = Operation::none;
};

}  // namespace

GpuTime::GpuTime(const Database& database) : database_(database) {
  for (Statement row = database.prepare(select_operations_of_calls); row.step();)
    operations_[row.integer(0)] = static_cast<Operation>(row.integer(1));
  for (Statement row = database.prepare(select_python_processes); row.step();) python_processes_.insert(row.integer(0));
}

void GpuTime::add(const LaunchFacts& launch) {
  const bool is_first_in_python = python_processes_.contains(launch.process) &&
                                  python_places_.insert({launch.process, launch.kernel, launch.stack}).second;
  if (!launch.start || !launch.duration) return;
  const Operation unreplayed = launch.is_in_graph ? Operation::graph_kernel : Operation::kernel;
  events_.add({launch.process, *launch.start, *launch.duration, 0,
               launch.timing == "replayed" ? Operation::replayed_kernel : unreplayed, is_first_in_python});
}

void GpuTime::add(const CallFacts& call) {
  const auto operation = base::value_at(operations_, call.name);
  if (operation && call.start != 0) events_.add({call.process, call.start, call.duration(), 0, *operation, false});
}

void GpuTime::store() {
  database_.scan(transfer_columns, "transfer", "start_ns != 0", [&](Values row) {
    events_.add({row.integer(), row.integer(), row.integer(), row.integer(), static_cast<Operation>(row.integer()),
                 row.integer() != 0});
  });
  GpuTimeTotals totals;
  Sweep sweep(totals);
  std::optional<Id> process;
  uint64_t zero = 0;  // Times since 1970 are too long for a double.
  events_.drain([&](const Event& event) {
    if (process != event.process) {
      process = event.process;
      sweep.settle_long_gaps(false);
      sweep = Sweep(totals);
      zero = event.start;
    }
    const auto start = static_cast<double>(static_cast<int64_t>(event.start - zero));
    const double end = start + static_cast<double>(std::max<int64_t>(0, event.duration));
    if (event.operation >= Operation::wait) {
      sweep.add_call(event.operation, start, end);
    } else {
      sweep.add_work(event.operation, start, end, event.bytes, event.is_marked);
    }
  });
  sweep.settle_long_gaps(false);
  totals.store(database_);
}

}  // namespace wg::report
