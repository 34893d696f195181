// The ways out of a process that skip its exit handlers.
#pragma once

#include <semaphore.h>

#include <chrono>

namespace wg::platform {

// Calls `hook` before _exit, quick_exit, exec, and death by a signal that the program does not handle. It must be
// async-signal-safe. It may be called without the process then ending, and in a child of fork or vfork.
void before_leaving(void (*hook)());

// Unlike std::counting_semaphore, safe in a signal handler.
class Semaphore {
 public:
  Semaphore() { sem_init(&semaphore_, 0, 0); }
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;
  ~Semaphore() { sem_destroy(&semaphore_); }

  void post() { sem_post(&semaphore_); }

  // False if the time ran out.
  bool wait(std::chrono::milliseconds limit);

 private:
  sem_t semaphore_{};
};

}  // namespace wg::platform
