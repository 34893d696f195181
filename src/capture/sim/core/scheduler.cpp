#include "capture/sim/core/scheduler.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "capture/sim/core/program_exit.h"
#include "platform/background_thread.h"
#include "platform/loaded_code.h"
#include "platform/program_signals.h"

namespace wg::capture {
namespace {

constexpr size_t max_queued_jobs = 1024;

// A program that polls must get its answer in the end, since the kernel may be waiting for it.
constexpr std::chrono::milliseconds max_query_wait{250};

thread_local bool is_engine_thread = false;
uint32_t host_functions_running = 0;

// In a loop of short launches, the other thread is done sooner than this one could sleep and be woken. So the lock is
// left free for a moment, until `count` changes.
void spin_until_change(const std::atomic<uint64_t>& count) {
  const uint64_t before = count;
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(20);
  runtime_mutex().unlock();
  for (; std::chrono::steady_clock::now() < end; std::this_thread::yield()) {
    if (count != before && runtime_mutex().try_lock()) return;
  }
  runtime_mutex().lock();
}

// The runtime's lock, for a condition. A signal handler that never returns would leave the condition unusable, so
// handlers run only once the thread has woken.
struct SleepLock {
  static void unlock() {
    platform::defer_signals();
    runtime_mutex().unlock();
  }
  static void lock() {
    platform::resume_signals();
    runtime_mutex().lock();
  }
};

}  // namespace

template <class Test>
void Scheduler::await(std::condition_variable_any& change, const Test& is_over, std::chrono::milliseconds interval) {
  SleepLock lock;
  for (DeviceWait wait; stand_in_for_held_threads(), !is_over(); change.wait_for(lock, interval)) wait.tick();
}

JobRef Scheduler::submit(Work work, std::span<const JobRef> after) {
  Queue& queue = queues_[static_cast<size_t>(work.engine)];
  if (work.run && !work.runs_at_once && !queue.has_thread) {
    platform::start_background_thread([this, &queue] { serve(queue); });
    queue.has_thread = true;
  }
  auto job = std::make_shared<Job>(Job{this, std::move(work), ++last_number_, clock_.now()});
  if (watcher_ != nullptr) watcher_->on_submit(*job, after, all_so_far_);
  for (const JobRef& earlier : after) {
    if (earlier == nullptr) continue;
    if (earlier->done) {
      job->time = std::max(job->time, earlier->time);
    } else {
      earlier->dependents.push_back(job);
      ++job->awaited;
    }
  }
  if (job->work.runs_at_once) job->time = std::exchange(job->work.run, nullptr)(job->time);
  if (job->awaited == 0 && !job->work.run) {
    job->done = true;
    latest_end_ = std::max(latest_end_, job->time);
    return job;
  }
  unfinished_.insert(job->number);
  ++device_activity.unfinished_jobs;
  if (job->awaited == 0) start(job);
  return job;
}

// These take a copy, since the caller's may change while the lock is free.
void Scheduler::wait(JobRef job) {  // NOLINT(performance-unnecessary-value-param)
  if (job == nullptr) return;
  if (!job->done) spin_until_change(job->scheduler->jobs_finished_);
  job->scheduler->await(job->scheduler->progress_, [&] { return job->done; });
  clock_.reach(job->time);
  if (watcher_ != nullptr) watcher_->on_awaited(job->clock);
}

bool Scheduler::has_ended(JobRef job) {  // NOLINT(performance-unnecessary-value-param)
  if (job == nullptr) return true;
  const auto end = std::chrono::steady_clock::now() + max_query_wait;
  job->scheduler->await(job->scheduler->progress_,
                        [&] { return job->done || std::chrono::steady_clock::now() >= end; });
  const bool is_over = job->done && job->time <= clock_.now();
  if (is_over && watcher_ != nullptr) watcher_->on_awaited(job->clock);
  return is_over;
}

void Scheduler::wait_for_all() {
  const uint64_t last = last_number_;
  const VectorClock all = all_so_far_;
  if (!is_idle()) spin_until_change(jobs_finished_);
  await(progress_, [&] { return is_done_through(last); });
  clock_.reach(latest_end_);
  if (watcher_ != nullptr) watcher_->on_awaited(all);
}

void Scheduler::after_all(std::function<void()> action) {
  if (is_idle()) return action();
  postponed_.emplace(last_number_, std::move(action));
}

void Scheduler::wait_for_room(bool drains) {
  if (unfinished_.size() < max_queued_jobs) return;
  // To be woken for each job that ends would take longer than a small kernel does.
  constexpr std::chrono::milliseconds interval{1};
  uint64_t finished = 0;
  const auto is_over = [&] {
    const bool advances = std::exchange(finished, jobs_finished_) != jobs_finished_;
    return unfinished_.size() < (drains && advances ? 1 : max_queued_jobs);
  };
  await(room_, is_over, interval);
}

bool Scheduler::is_own_thread() { return is_engine_thread; }
bool Scheduler::is_in_host_function() { return host_functions_running > 0; }

void Scheduler::start(JobRef first) {
  for (std::vector<JobRef> unblocked{std::move(first)}; !unblocked.empty();) {
    const JobRef job = std::move(unblocked.back());
    unblocked.pop_back();
    if (job->work.run) {
      Queue& queue = job->scheduler->queues_[static_cast<size_t>(job->work.engine)];
      queue.ready.emplace(job->number, job);
      ++queue.arrivals;
      queue.wake.notify_one();
    } else {
      job->scheduler->finish(*job, unblocked);
    }
  }
}

void Scheduler::finish(Job& job, std::vector<JobRef>& unblocked) {
  job.done = true;
  ++jobs_finished_;
  ++device_activity.advances;
  --device_activity.unfinished_jobs;
  latest_end_ = std::max(latest_end_, job.time);
  unfinished_.erase(job.number);
  for (JobRef& dependent : std::exchange(job.dependents, {})) {
    dependent->time = std::max(dependent->time, job.time);
    if (--dependent->awaited == 0) unblocked.push_back(std::move(dependent));
  }
  while (!postponed_.empty() && is_done_through(postponed_.begin()->first))
    postponed_.extract(postponed_.begin()).mapped()();
  progress_.notify_all();
  if (unfinished_.size() == max_queued_jobs / 2) room_.notify_all();
}

// For a wait in the constructor of a DLL.
void Scheduler::stand_in_for_held_threads() {
  if (!platform::is_holding_new_threads()) return;
  const bool was_engine_thread = is_engine_thread;
  std::unique_lock lock(runtime_mutex(), std::adopt_lock);
  const auto has_held_job = [](const Queue& queue) { return !queue.has_thread_begun && !queue.ready.empty(); };
  for (auto queue = queues_.begin(); (queue = std::ranges::find_if(queues_, has_held_job)) != queues_.end();) {
    run_next(*queue, lock);
  }
  lock.release();
  is_engine_thread = was_engine_thread;
}

void Scheduler::serve(Queue& queue) {
  std::unique_lock lock(runtime_mutex());
  queue.has_thread_begun = true;
  while (true) {
    if (queue.ready.empty()) spin_until_change(queue.arrivals);
    queue.wake.wait(lock, [&] { return !queue.ready.empty(); });
    run_next(queue, lock);
  }
}

void Scheduler::run_another_kernel() {
  Queue& queue = queues_[static_cast<size_t>(Engine::kernels)];
  const std::lock_guard lock(runtime_mutex());
  if (queue.ready.empty()) return;
  platform::start_background_thread([&queue] {
    std::unique_lock own_lock(runtime_mutex());
    while (!queue.ready.empty()) run_next(queue, own_lock);
  });
}

void Scheduler::run_next(Queue& queue, std::unique_lock<RuntimeMutex>& lock) {
  is_engine_thread = true;
  const JobRef job = std::move(queue.ready.extract(queue.ready.begin()).mapped());
  const uint64_t ready = job->time;
  const uint32_t host_functions = job->work.engine == Engine::host ? 1 : 0;
  host_functions_running += host_functions;
  lock.unlock();
  const uint64_t end = job->work.run(ready);
  lock.lock();
  host_functions_running -= host_functions;
  // What is left is a marker for the end.
  job->time = end;
  job->work.run = nullptr;
  start(job);
}

}  // namespace wg::capture
