// Built with the shared runtime and per-thread default streams.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "scenarios.h"

void* launch_and_check(void* = nullptr) {
  int* value = device_ints(1);
  for (int digit = 1; digit <= 3; ++digit) append_digit<<<1, 1>>>(value, digit);
  CHECK(read(value) == 123);
  return nullptr;
}

void in_child(void (*work)()) {
  if (fork() == 0) work(), std::exit(0);
  int status = 1;
  CHECK(wait(&status) > 0 && status == 0);
}

void forks() {
  in_child([] { launch_and_check(); });
  launch_and_check();
  in_child([] { FAILS(cudaFree(nullptr), cudaErrorInitializationError); });
}

void threads() {
  pthread_t threads[4];
  for (pthread_t& thread : threads) pthread_create(&thread, nullptr, launch_and_check, nullptr);
  for (pthread_t thread : threads) pthread_join(thread, nullptr);
}

void killed() {
  launch_and_check();
  std::raise(SIGKILL);
}

void never_waits() {
  int* value = device_ints(1);
  for (int launch = 0; launch < 2000; ++launch) append_digit<<<1, 1>>>(value, 0);
}

void at_exit() {
  std::atexit([] { launch_and_check(); });
  launch_and_check();
}

int main(int, char** arguments) {
  return run_scenario(
      arguments[1],
      {{"forks", forks}, {"threads", threads}, {"killed", killed}, {"never_waits", never_waits}, {"at_exit", at_exit}});
}
