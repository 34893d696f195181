#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "capture/gpu/activity_reader.h"

namespace wg::collector {

// Turns CUPTI's activity records on and off, and lends it buffers. A process has one.
class ActivityTrace {
 public:
  // Throws cupti::Error if there can be no trace at all.
  ActivityTrace(Recording& recording, const TraceApi& api, const ApiCalls& calls, LaunchLedger& ledger);

  // CUPTI accepts this only between cuInit and the first context.
  void start_unified_memory();

  // Keeps CUPTI's cost away from the time before --delay and after --duration. Tells whether records are being made.
  bool follow_window();

  // Writes the buffers whose work has finished, or all of them. Not for resource or buffer callbacks.
  void flush(bool unfinished_too = false);

  // After a fatal error CUPTI has shut itself down.
  void abandon() { phase_ = Phase::abandoned; }
  bool is_abandoned() const { return phase_ == Phase::abandoned; }

 private:
  enum class Phase { waiting, tracing, ended, abandoned };

  static void CUPTIAPI lend_buffer(uint8_t** buffer, size_t* size, size_t* max_records);
  static void CUPTIAPI take_buffer(CUcontext, uint32_t, uint8_t* buffer, size_t size, size_t used);

  void start();
  void stop();

  Recording& recording_;
  const TraceApi& api_;
  const ApiCalls& calls_;
  ActivityReader reader_;
  const uint32_t process_;
  std::atomic<Phase> phase_ = Phase::waiting;
  std::mutex phase_mutex_;
  std::mutex buffers_mutex_;
  std::vector<uint8_t*> spare_buffers_;
};

}  // namespace wg::collector
