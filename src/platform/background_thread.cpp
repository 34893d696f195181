#include "platform/background_thread.h"

#include <cfenv>
#include <csignal>
#include <thread>

namespace wg::platform {
namespace {

// A new thread inherits the mask.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

void start_background_thread(std::function<void()> work) {
  const BlockedSignals blocked;
  std::thread([work = std::move(work)] {
    std::fesetenv(FE_DFL_ENV);
    work();
  }).detach();
}

}  // namespace wg::platform
