#include "scenarios.h"

cudaGraphExec_t instantiated(cudaGraph_t graph) {
  cudaGraphExec_t runnable;
  OK(cudaGraphInstantiate(&runnable, graph, 0));
  return runnable;
}

cudaGraph_t capture_fork_and_join(cudaStream_t origin, int* value, int digit) {
  cudaStream_t side = new_stream();
  cudaEvent_t event = new_event();
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  append_digit<<<1, 1, 0, origin>>>(value, 1);
  OK(cudaEventRecord(event, origin));
  OK(cudaStreamWaitEvent(side, event));
  append_digit<<<1, 1, 0, side>>>(value, digit);
  OK(cudaEventRecord(event, side));
  OK(cudaStreamWaitEvent(origin, event));
  OK(cudaStreamEndCapture(origin, &graph));
  return graph;
}

void captured() {
  int* value = device_ints(1);
  cudaStream_t stream = new_stream();
  cudaGraphExec_t runnable = instantiated(capture_fork_and_join(stream, value, 2));
  CHECK(read(value) == 0);
  OK(cudaGraphLaunch(runnable, stream));
  cudaGraphExecUpdateResultInfo info;
  OK(cudaGraphExecUpdate(runnable, capture_fork_and_join(stream, value, 3), &info));
  OK(cudaGraphLaunch(runnable, stream));
  CHECK(read(value) == 1213);
}

void built() {
  int *value = device_ints(1), result = 0, digit = 2;
  void* arguments[] = {&value, &digit};
  cudaKernelNodeParams kernel{reinterpret_cast<void*>(append_digit), 1, 1, 0, arguments};
  const cudaMemsetParams fill{value, 0, 300, sizeof(int), 1, 1};
  cudaGraph_t graph, clone;
  cudaGraphNode_t fill_node, kernel_node, copy_node;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddMemsetNode(&fill_node, graph, nullptr, 0, &fill));
  OK(cudaGraphAddKernelNode(&kernel_node, graph, &fill_node, 1, &kernel));
  OK(cudaGraphAddMemcpyNode1D(&copy_node, graph, &kernel_node, 1, &result, value, sizeof result, cudaMemcpyDefault));
  OK(cudaGraphClone(&clone, graph));
  cudaGraphExec_t runnable = instantiated(graph);
  OK(cudaGraphDestroy(graph));
  digit = 7;
  OK(cudaGraphExecKernelNodeSetParams(runnable, kernel_node, &kernel));
  OK(cudaGraphLaunch(runnable, nullptr));
  OK(cudaDeviceSynchronize());
  CHECK(result == 3007);
  OK(cudaGraphLaunch(instantiated(clone), nullptr));
  OK(cudaDeviceSynchronize());
  CHECK(result == 3002);
}

void with_memory() {
  int *result = device_ints(1), *scratch = nullptr;
  cudaStream_t stream = new_stream();
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaMallocAsync(&scratch, sizeof(int), stream));
  OK(cudaMemcpyAsync(scratch, result, sizeof(int), cudaMemcpyDeviceToDevice, stream));
  append_digit<<<1, 1, 0, stream>>>(scratch, 4);
  OK(cudaMemcpyAsync(result, scratch, sizeof(int), cudaMemcpyDeviceToDevice, stream));
  OK(cudaFreeAsync(scratch, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t runnable = instantiated(graph);
  OK(cudaGraphDestroy(graph));
  for (int run = 0; run < 3; ++run) OK(cudaGraphLaunch(runnable, stream));
  CHECK(read(result) == 444);
}

void nested() {
  int* value = device_ints(1);
  cudaGraph_t child = capture_fork_and_join(new_stream(), value, 2), parent;
  cudaGraphNode_t root, first, second;
  size_t count = 1;
  cudaKernelNodeParams kernel;
  OK(cudaGraphGetRootNodes(child, &root, &count));
  OK(cudaGraphKernelNodeGetParams(root, &kernel));
  CHECK(kernel.func == reinterpret_cast<void*>(append_digit) && *static_cast<int*>(kernel.kernelParams[1]) == 1);
  OK(cudaGraphCreate(&parent, 0));
  OK(cudaGraphAddChildGraphNode(&first, parent, nullptr, 0, child));
  OK(cudaGraphDestroyNode(root));
  OK(cudaGraphAddChildGraphNode(&second, parent, &first, 1, child));
  OK(cudaGraphLaunch(instantiated(parent), nullptr));
  CHECK(read(value) == 122);
}

void timed_inside() {
  int* value = device_ints(1);
  cudaStream_t stream = new_stream();
  cudaEvent_t start = new_event(), end = new_event();
  cudaGraph_t captured, graph;
  cudaGraphNode_t child, last;
  float milliseconds = 0;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaEventRecordWithFlags(start, stream, cudaEventRecordExternal));
  append_digit<<<1, 1, 0, stream>>>(value, 1);
  OK(cudaStreamEndCapture(stream, &captured));
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddChildGraphNode(&child, graph, nullptr, 0, captured));
  OK(cudaGraphAddEventRecordNode(&last, graph, &child, 1, end));
  OK(cudaGraphLaunch(instantiated(graph), stream));
  OK(cudaEventSynchronize(end));
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  CHECK(milliseconds > 0.001 && milliseconds < 0.01);
}

void spoiled() {
  int* value = device_ints(1);
  cudaStream_t stream = new_stream(), side = new_stream();
  cudaEvent_t event = new_event();
  cudaGraph_t graph;
  FAILS(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
  FAILS(cudaStreamEndCapture(stream, &graph), cudaErrorIllegalState);

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  FAILS(cudaMemsetAsync(value, 0, sizeof(int)), cudaErrorStreamCaptureImplicit);
  FAILS(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaEventRecord(event, stream));
  OK(cudaStreamWaitEvent(side, event));
  append_digit<<<1, 1, 0, side>>>(value, 1);
  FAILS(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureUnjoined);

  append_digit<<<1, 1, 0, side>>>(value, 2);
  CHECK(read(value) == 2);
}

int main(int, char** arguments) {
  return run_scenario(arguments[1], {{"captured", captured},
                                     {"built", built},
                                     {"with_memory", with_memory},
                                     {"nested", nested},
                                     {"timed_inside", timed_inside},
                                     {"spoiled", spoiled}});
}
