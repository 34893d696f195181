// Runs the device's work in the background, each job after those that it depends on.
//
// A job has two times that have nothing to do with each other: when it really runs, and its place on the virtual
// clock. Kernels, transfers and host functions each have a thread, so a kernel may wait for the other two.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <vector>

#include "capture/sim/core/runtime_mutex.h"
#include "capture/sim/core/virtual_clock.h"
#include "capture/sim/order/job_order.h"

namespace wg::capture {

enum class Engine { kernels, transfers, host };

struct Work {
  Engine engine = Engine::host;
  // Takes the virtual time at which it may start, and returns that at which it ends. It runs without the runtime's
  // lock and must not throw. Empty for a mere marker.
  std::function<uint64_t(uint64_t ready)> run;
  std::shared_ptr<OrderedOperation> operation;  // For the JobWatcher.
  // Only while no device has work: the caller runs it, with the lock, since waking a thread would take longer.
  bool runs_at_once = false;
};

class Scheduler;

struct Job {
  Scheduler* scheduler;
  Work work;
  uint64_t number;
  uint64_t time;  // The earliest start so far; once done, the end.
  bool done = false;
  size_t awaited = 0;
  std::vector<std::shared_ptr<Job>> dependents;
  VectorClock clock;  // Kept by the JobWatcher.
};

// Null stands for a job that was over long ago.
using JobRef = std::shared_ptr<Job>;

// Follows the order of jobs, and what the host has seen of them. Called with the runtime's lock.
class JobWatcher {
 public:
  // Sets the job's clock, and joins it to `all_so_far`.
  virtual void on_submit(Job& job, std::span<const JobRef> after, VectorClock& all_so_far) = 0;
  virtual void on_awaited(const VectorClock& clock) = 0;

 protected:
  ~JobWatcher() = default;
};

// Each device has one, and a job may follow another device's.
// Call with the runtime's lock held and the clock paused. Waiting frees the lock, and takes the clock to the job's end.
class Scheduler {
 public:
  // `watcher` may be null.
  Scheduler(VirtualClock& clock, JobWatcher* watcher) : clock_(clock), watcher_(watcher) {}

  JobRef submit(Work work, std::span<const JobRef> after);

  void wait(JobRef job);
  void wait_for_all();

  // Calls `action`, with the lock held, once the jobs so far are done.
  void after_all(std::function<void()> action);

  // As on a GPU, only so much work can be queued. If `drains`, a full queue is left to empty for as long as jobs keep
  // ending.
  void wait_for_room(bool drains);

  // Whether the job has ended by now on the virtual clock. To find out, this waits a while for the simulator.
  bool has_ended(JobRef job);

  // For a kernel that may be waiting for a later one: runs the next beside it. Call without the lock.
  void run_another_kernel();

  bool is_idle() const { return unfinished_.empty(); }
  static bool is_own_thread();
  static bool is_in_host_function();  // On any thread.

 private:
  struct Queue {
    std::map<uint64_t, JobRef> ready;
    std::condition_variable_any wake;
    std::atomic<uint64_t> arrivals = 0;
    bool has_thread = false;
    bool has_thread_begun = false;
  };

  bool is_done_through(uint64_t number) const { return is_idle() || *unfinished_.begin() > number; }
  static void start(JobRef first);
  void finish(Job& job, std::vector<JobRef>& unblocked);
  template <class Test>
  void await(std::condition_variable_any& change, const Test& is_over,
             std::chrono::milliseconds interval = std::chrono::milliseconds(10));
  void stand_in_for_held_threads();
  [[noreturn]] void serve(Queue& queue);
  static void run_next(Queue& queue, std::unique_lock<RuntimeMutex>& lock);

  VirtualClock& clock_;
  JobWatcher* watcher_;
  VectorClock all_so_far_;
  std::array<Queue, 3> queues_;
  std::set<uint64_t> unfinished_;
  std::multimap<uint64_t, std::function<void()>> postponed_;  // By the last job that each awaits.
  std::condition_variable_any progress_;
  std::condition_variable_any room_;
  std::atomic<uint64_t> jobs_finished_ = 0;
  uint64_t last_number_ = 0;
  uint64_t latest_end_ = 0;
};

}  // namespace wg::capture
