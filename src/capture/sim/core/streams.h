// Streams and events: which jobs a new one must follow.
#pragma once

#include <map>
#include <memory>
#include <thread>
#include <vector>

#include "capture/sim/core/graph.h"
#include "capture/sim/core/handles.h"
#include "capture/sim/core/scheduler.h"

namespace wg::capture {

// A graph while streams are captured into it.
struct Capture {
  uint64_t id;
  uint32_t origin;  // The stream that began it.
  Graph graph;
  bool is_invalid = false;
  bool is_over = false;
};

// A point in a stream: a job, or during capture the nodes that the next one will follow.
struct Position {
  JobRef job;
  std::shared_ptr<Capture> capture;
  std::vector<cudaGraphNode_t> nodes;

  bool is_captured() const { return capture != nullptr && !capture->is_over; }
};

struct Stream {
  uint32_t id;
  unsigned flags = cudaStreamDefault;
  int priority = 0;
  bool is_legacy = false;
  Position end;
  std::map<int, std::array<std::byte, 64>> hints;  // By cudaStreamAttrID.
};

class Streams {
 public:
  Streams(Scheduler& scheduler, uint32_t& last_id)
      : scheduler_(scheduler), last_id_(last_id), legacy_{.id = ++last_id, .is_legacy = true} {}

  cudaStream_t create(unsigned flags, int priority);
  void destroy(cudaStream_t handle);
  bool contains(cudaStream_t handle) const { return streams_.contains(handle); }

  // The null handle is the legacy stream, or with `per_thread_default` the calling thread's.
  Stream& find(cudaStream_t handle, bool per_thread_default);

  // The jobs that the next one in `stream` must follow. The legacy stream and the blocking ones wait for each other.
  std::vector<JobRef> predecessors(const Stream& stream);

  // For a call that cannot be captured: fails, and spoils the capture, if `stream` is being captured.
  static void forbid_capture(const Stream& stream);
  void forbid_any_capture();

 private:
  Scheduler& scheduler_;
  uint32_t& last_id_;
  Stream legacy_;
  std::map<std::thread::id, cudaStream_t> per_thread_;
  Handles<cudaStream_t, Stream> streams_;
  JobRef destroyed_;  // Follows the work of every blocking stream that has been destroyed.
};

}  // namespace wg::capture
