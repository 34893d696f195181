// Events. Their times are those of the virtual clock.
#include "capture/sim/api/entries.h"

namespace wg::capture {
namespace {

void create_event_with_flags(Call& call, cudaEvent_t* event, unsigned flags) {
  require(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess));
  call.context();
  checked(event) = call.machine().events.add({flags, &call.device()});
}

void create_event(Call& call, cudaEvent_t* event) { create_event_with_flags(call, event, cudaEventDefault); }
void destroy_event(Call& call, cudaEvent_t event) { call.machine().events.remove(event); }

void record_event(Call& call, cudaEvent_t event, cudaStream_t stream) {
  auto& events = call.machine().events;
  require(&call.context_of(*events[event].device) == &call.context_of(stream), cudaErrorInvalidResourceHandle);
  const Position& end = call.stream(stream).end;
  const Position position = end.is_captured() ? end : Position{call.enqueue(stream, MarkerCommand())};
  events[event].position = position;
}

void capture_external(Call& call, cudaStream_t stream, EventCommand use) {
  require(call.machine().events.contains(use.event), cudaErrorInvalidResourceHandle);
  require(call.stream(stream).end.is_captured(), cudaErrorIllegalState);
  call.enqueue(stream, use);
}

void record_event_with_flags(Call& call, cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  if (flags == cudaEventRecordDefault) return record_event(call, event, stream);
  capture_external(call, stream, {event, false});
}

// Waiting for a captured event draws the stream into that capture.
void join_capture(Position& end, const Position& awaited) {
  require(awaited.is_captured(), cudaErrorStreamCaptureIsolation);
  require(!end.is_captured() || end.capture == awaited.capture, cudaErrorStreamCaptureMerge);
  if (!end.is_captured()) end = {end.job, awaited.capture};
  for (cudaGraphNode_t node : awaited.nodes) {
    if (std::ranges::count(end.nodes, node) == 0) end.nodes.push_back(node);
  }
}

void wait_for_event(Call& call, cudaStream_t handle, cudaEvent_t event, unsigned flags) {
  if (flags != cudaEventWaitDefault) return capture_external(call, handle, {event, true});
  const Position& awaited = call.machine().events[event].position;
  Stream& stream = call.stream(handle);
  call.spend(cost::marker);
  if (awaited.job == nullptr && awaited.capture == nullptr) return;
  if (stream.end.is_captured() || awaited.is_captured()) {
    require(!stream.is_legacy, cudaErrorStreamCaptureImplicit);
    return join_capture(stream.end, awaited);
  }
  stream.end.job = call.context_of(handle).scheduler.submit({}, std::array{stream.end.job, awaited.job});
}

JobRef job_of(Call& call, cudaEvent_t event) {
  const Position& position = call.machine().events[event].position;
  require(position.capture == nullptr, cudaErrorCapturedEvent);
  return position.job;
}

Context& owner_of(Call& call, cudaEvent_t event) { return call.context_of(*call.machine().events[event].device); }

void synchronize_event(Call& call, cudaEvent_t event) { owner_of(call, event).wait(job_of(call, event)); }

void query_event(Call& call, cudaEvent_t event) {
  if (!owner_of(call, event).has_ended(job_of(call, event))) call.answer(cudaErrorNotReady);
  call.spend(cost::marker);
}

JobRef timed_job_of(Call& call, cudaEvent_t event) {
  JobRef job = job_of(call, event);
  require(job != nullptr && (call.machine().events[event].flags & cudaEventDisableTiming) == 0,
          cudaErrorInvalidResourceHandle);
  return job;
}

void get_elapsed_time(Call& call, float* milliseconds, cudaEvent_t first, cudaEvent_t second) {
  require(milliseconds != nullptr);
  const JobRef start = timed_job_of(call, first);
  const JobRef end = timed_job_of(call, second);
  Context& context = owner_of(call, first);
  require(&context == &owner_of(call, second), cudaErrorInvalidResourceHandle);
  if (!context.has_ended(start) || !context.has_ended(end)) return call.answer(cudaErrorNotReady);
  *milliseconds = static_cast<float>(static_cast<int64_t>(end->time - start->time) / 1e6);
}

}  // namespace

Entries event_entries() {
  return {
      entry<"cudaEventCreate", create_event>(),
      entry<"cudaEventCreateWithFlags", create_event_with_flags>(),
      entry<"cudaEventDestroy", destroy_event>(),
      entry<"cudaEventRecord", record_event>(),
      entry<"cudaEventRecordWithFlags", record_event_with_flags>(),
      entry<"cudaStreamWaitEvent", wait_for_event>(),
      entry<"cudaEventSynchronize", synchronize_event>(),
      entry<"cudaEventQuery", query_event>(),
      entry<"cudaEventElapsedTime", get_elapsed_time>(),
      entry<"cudaEventElapsedTime_v2", get_elapsed_time>(),
      entry<"cuEventCreate", create_event_with_flags>(),
      entry<"cuEventDestroy_v2", destroy_event>(),
      entry<"cuEventRecord", record_event>(),
      entry<"cuEventRecordWithFlags", record_event_with_flags>(),
      entry<"cuStreamWaitEvent", wait_for_event>(),
      entry<"cuEventSynchronize", synchronize_event>(),
      entry<"cuEventQuery", query_event>(),
      entry<"cuEventElapsedTime", get_elapsed_time>(),
      entry<"cuEventElapsedTime_v2", get_elapsed_time>(),
  };
}

}  // namespace wg::capture
