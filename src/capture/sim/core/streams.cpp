#include "capture/sim/core/streams.h"

namespace wg::capture {
namespace {

bool is_blocking(const Stream& stream) { return (stream.flags & cudaStreamNonBlocking) == 0; }

void spoil_capture(const Stream& stream, cudaError_t error) {
  if (!stream.end.is_captured()) return;
  stream.end.capture->is_invalid = true;
  throw ApiError{error};
}

}  // namespace

cudaStream_t Streams::create(unsigned flags, int priority) { return streams_.add({++last_id_, flags, priority}); }

void Streams::destroy(cudaStream_t handle) {
  const Stream& stream = streams_[handle];
  if (is_blocking(stream)) destroyed_ = scheduler_.submit({}, std::array{destroyed_, stream.end.job});
  streams_.remove(handle);
}

Stream& Streams::find(cudaStream_t handle, bool per_thread_default) {
  if (handle == nullptr) handle = per_thread_default ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy) return legacy_;
  if (handle != cudaStreamPerThread) return streams_[handle];
  cudaStream_t& own = per_thread_[std::this_thread::get_id()];
  if (!streams_.contains(own)) own = create(cudaStreamDefault, 0);
  return streams_[own];
}

std::vector<JobRef> Streams::predecessors(const Stream& stream) {
  std::vector<JobRef> jobs{stream.end.job};
  if (!stream.is_legacy) {
    if (is_blocking(stream)) jobs.push_back(legacy_.end.job);
    return jobs;
  }
  jobs.push_back(destroyed_);
  for (const auto& [handle, other] : streams_) {
    if (!is_blocking(other)) continue;
    spoil_capture(other, cudaErrorStreamCaptureImplicit);
    jobs.push_back(other.end.job);
  }
  return jobs;
}

void Streams::forbid_capture(const Stream& stream) { spoil_capture(stream, cudaErrorStreamCaptureUnsupported); }

void Streams::forbid_any_capture() {
  for (const auto& [handle, stream] : streams_) forbid_capture(stream);
}

}  // namespace wg::capture
