// Capturing streams into a graph.
#include <set>

#include "capture/sim/api/entries.h"

namespace wg::capture {
namespace {

void begin_capture(Call& call, cudaStream_t handle, cudaStreamCaptureMode mode) {
  Stream& stream = call.stream(handle);
  require(static_cast<unsigned>(mode) <= cudaStreamCaptureModeRelaxed);
  require(!stream.is_legacy, cudaErrorStreamCaptureUnsupported);
  require(!stream.end.is_captured(), cudaErrorIllegalState);
  stream.end = {stream.end.job, std::make_shared<Capture>(Capture{call.correlation, stream.id})};
}

// Whether every node leads to the end of the stream that began the capture.
bool is_joined(const Graph& graph, const Position& end) {
  std::set<cudaGraphNode_t> followed(end.nodes.begin(), end.nodes.end());
  for (const Graph::Node& node : graph.nodes) followed.insert(node.after.begin(), node.after.end());
  return followed.size() == graph.nodes.size();
}

void end_capture(Call& call, cudaStream_t handle, cudaGraph_t* graph) {
  Stream& stream = call.stream(handle);
  require(stream.end.is_captured(), cudaErrorIllegalState);
  require(stream.end.capture->origin == stream.id, cudaErrorStreamCaptureUnmatched);
  const Position end = std::exchange(stream.end, {stream.end.job});
  end.capture->is_over = true;
  checked(graph) = nullptr;
  require(!end.capture->is_invalid, cudaErrorStreamCaptureInvalidated);
  require(is_joined(end.capture->graph, end), cudaErrorStreamCaptureUnjoined);
  *graph = call.machine().graphs.add(std::move(end.capture->graph));
}

void get_capture_status(Call& call, cudaStream_t stream, cudaStreamCaptureStatus* status) {
  const Position& end = call.stream(stream).end;
  checked(status) = !end.is_captured()        ? cudaStreamCaptureStatusNone
                    : end.capture->is_invalid ? cudaStreamCaptureStatusInvalidated
                                              : cudaStreamCaptureStatusActive;
}

void get_capture_id(Call& call, cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id) {
  get_capture_status(call, stream, status);
  const Position& end = call.stream(stream).end;
  if (id != nullptr && end.is_captured()) *id = end.capture->id;
}

void get_capture_info(Call& call, cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                      cudaGraph_t* graph, const cudaGraphNode_t** nodes) {
  get_capture_id(call, stream, status, id);
  if (*status == cudaStreamCaptureStatusActive && (graph != nullptr || nodes != nullptr)) {
    call.unsupported("for the graph that is being captured");
  }
}

// The mode only says which unsafe calls are refused during a capture, and none is refused here on that ground.
void exchange_capture_mode(Call& /*call*/, cudaStreamCaptureMode* mode) {
  thread_local cudaStreamCaptureMode current = cudaStreamCaptureModeGlobal;
  std::swap(current, checked(mode));
}

}  // namespace

Entries capture_entries() {
  return {
      entry<"cudaStreamBeginCapture", begin_capture>(),
      entry<"cudaStreamEndCapture", end_capture>(),
      entry<"cudaStreamIsCapturing", get_capture_status>(),
      entry<"cudaStreamGetCaptureInfo", get_capture_id>().before(13000),
      entry<"cudaStreamGetCaptureInfo", get_capture_info>().since(13000),
      entry<"cudaStreamGetCaptureInfo_v2", get_capture_info>(),
      entry<"cudaStreamGetCaptureInfo_v3", get_capture_info>(),
      entry<"cudaThreadExchangeStreamCaptureMode", exchange_capture_mode>(),
      entry<"cuStreamBeginCapture_v2", begin_capture>(),
      entry<"cuStreamEndCapture", end_capture>(),
      entry<"cuStreamIsCapturing", get_capture_status>(),
      entry<"cuStreamGetCaptureInfo", get_capture_id>(),
      entry<"cuStreamGetCaptureInfo_v2", get_capture_info>().since(11030),
      entry<"cuStreamGetCaptureInfo_v3", get_capture_info>().since(12030),
      entry<"cuThreadExchangeStreamCaptureMode", exchange_capture_mode>(),
  };
}

}  // namespace wg::capture
