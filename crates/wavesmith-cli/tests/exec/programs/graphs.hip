#include "hip.h"

static hipGraphExec_t instantiate(hipGraph_t graph) {
  hipGraphExec_t executable;
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  return executable;
}

static hipGraph_t end_capture(hipStream_t stream) {
  hipGraph_t graph;
  OK(hipStreamEndCapture(stream, &graph));
  return graph;
}

__global__ void sum(int *x) { x[2] = x[0] + x[1]; }

CASE(a_capture_forks_and_joins) {
  hipStream_t stream = new_stream(hipStreamDefault), side = new_stream();
  hipEvent_t fork = new_event(), join = new_event();
  int *x = on_device<int>(3);
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipEventRecord(fork, stream));
  OK(hipStreamWaitEvent(side, fork));
  append<<<1, 1, 0, stream>>>(x, 1);
  append<<<1, 1, 0, side>>>(x + 1, 2);
  OK(hipEventRecord(join, side));
  OK(hipStreamWaitEvent(stream, join));
  sum<<<1, 1, 0, stream>>>(x);
  hipStreamCaptureStatus status;
  OK(hipStreamIsCapturing(side, &status));
  EXPECT(status == hipStreamCaptureStatusActive);
  hipGraph_t graph = end_capture(stream);
  size_t nodes, roots, edges;
  OK(hipGraphGetNodes(graph, nullptr, &nodes));
  OK(hipGraphGetRootNodes(graph, nullptr, &roots));
  OK(hipGraphGetEdges(graph, nullptr, nullptr, &edges));
  EXPECT(nodes == 3 && roots == 2 && edges == 2 && fetch(x) == 0);
  hipGraphExec_t executable = instantiate(graph);
  OK(hipGraphDestroy(graph));
  for (int round = 0; round < 3; round++) OK(hipGraphLaunch(executable, stream));
  OK(hipGraphExecDestroy(executable));
  EXPECT(fetch(x + 2) == 111 + 222);
}

CASE(a_capture_refuses_what_cannot_be_a_node) {
  hipStream_t stream = new_stream(hipStreamDefault), side = new_stream();
  hipEvent_t fork = new_event();
  hipGraph_t graph;
  int *x = on_device<int>(1), *other;
  GIVES(hipStreamEndCapture(stream, &graph), hipErrorIllegalState);
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  GIVES(hipMalloc(&other, 4), hipErrorStreamCaptureUnsupported);
  GIVES(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
  OK(hipMalloc(&other, 4));
  GIVES(hipMemset(x, 0, 4), hipErrorStreamCaptureImplicit);
  GIVES(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipEventRecord(fork, stream));
  OK(hipStreamWaitEvent(side, fork));
  append<<<1, 1, 0, side>>>(x, 1);
  GIVES(hipStreamEndCapture(side, &graph), hipErrorStreamCaptureUnmatched);
  GIVES(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureUnjoined);
  EXPECT(!graph && fetch(x) == 0);
}

CASE(nodes_run_by_their_edges_and_can_be_changed) {
  int *number = on_device<int>(1), digit = 2, *back;
  OK(hipHostMalloc(&back, 4));
  void *arguments[] = {&number, &digit};
  hipKernelNodeParams kernel = {dim3(1), nullptr, (void *)append, dim3(1), arguments, 0}, read_back;
  hipMemsetParams fill = {number, 4, 1, 0, 1, 1};
  hipHostNodeParams host = {[](void *back) { *(int *)back = *(int *)back * 10 + 4; }, back};
  hipGraph_t graph, inner, clone;
  hipGraphNode_t first, second, third, copy, last, node;
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphCreate(&inner, 0));
  OK(hipGraphAddKernelNode(&second, graph, nullptr, 0, &kernel));
  digit = 3;
  OK(hipGraphAddKernelNode(&node, inner, nullptr, 0, &kernel));
  OK(hipGraphAddChildGraphNode(&third, graph, &second, 1, inner));
  OK(hipGraphAddMemcpyNode1D(&copy, graph, &third, 1, back, number, 4, hipMemcpyDeviceToHost));
  OK(hipGraphAddHostNode(&last, graph, &copy, 1, &host));
  OK(hipGraphAddMemsetNode(&first, graph, nullptr, 0, &fill));
  OK(hipGraphAddDependencies(graph, &first, &second, 1));
  hipGraphExec_t executable = instantiate(graph);
  auto result = [&] { OK(hipGraphLaunch(executable, 0)); OK(hipStreamSynchronize(0)); return *back; };
  EXPECT(result() == 1234);

  OK(hipGraphKernelNodeGetParams(second, &read_back));
  EXPECT(read_back.func == (void *)append && *(int *)read_back.kernelParams[1] == 2);
  digit = 7;
  OK(hipGraphExecKernelNodeSetParams(executable, second, &kernel));
  EXPECT(result() == 1734);
  OK(hipGraphNodeSetEnabled(executable, second, 0));
  EXPECT(result() == 134);
  OK(hipGraphNodeSetEnabled(executable, second, 1));

  hipGraphExecUpdateResult update;
  OK(hipGraphClone(&clone, graph));
  OK(hipGraphNodeFindInClone(&node, first, clone));
  fill.value = 9;
  OK(hipGraphMemsetNodeSetParams(node, &fill));
  OK(hipGraphExecUpdate(executable, clone, &node, &update));
  EXPECT(result() == 9234);
  GIVES(hipGraphExecUpdate(executable, inner, &node, &update), hipErrorGraphExecUpdateFailure);
  EXPECT(update == hipGraphExecUpdateErrorTopologyChanged);
  OK(hipGraphAddDependencies(graph, &last, &first, 1));
  GIVES(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0), hipErrorInvalidValue);
}

CASE(a_graph_allocates_anew_in_each_launch) {
  hipStream_t stream = new_stream(hipStreamDefault);
  int *result = on_device<int>(1), *temporary;
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipMallocAsync(&temporary, 4, stream));
  OK(hipMemcpyAsync(temporary, result, 4, hipMemcpyDefault, stream));
  append<<<1, 1, 0, stream>>>(temporary, 5);
  OK(hipMemcpyAsync(result, temporary, 4, hipMemcpyDefault, stream));
  OK(hipFreeAsync(temporary, stream));
  hipGraphExec_t executable = instantiate(end_capture(stream));
  for (int round = 0; round < 3; round++) OK(hipGraphLaunch(executable, stream));
  EXPECT(fetch(result) == 555);
}

CASE(event_nodes_order_two_graphs) {
  hipStream_t first = new_stream(), second = new_stream();
  hipEvent_t event = new_event();
  int *number = on_device<int>(1);
  OK(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
  append<<<1, 1, 0, first>>>(number, 1);
  OK(hipEventRecordWithFlags(event, first, hipEventRecordExternal));
  hipGraphExec_t recorder = instantiate(end_capture(first));
  OK(hipStreamBeginCapture(second, hipStreamCaptureModeGlobal));
  OK(hipStreamWaitEvent(second, event, hipEventWaitExternal));
  append<<<1, 1, 0, second>>>(number, 2);
  hipGraphExec_t waiter = instantiate(end_capture(second));
  OK(hipGraphLaunch(recorder, first));
  OK(hipGraphLaunch(waiter, second));
  OK(hipStreamSynchronize(second));
  EXPECT(fetch(number) == 12);
}

CASE(a_capture_forbids_waiting_in_other_streams_too) {
  hipStream_t stream = new_stream(), other = new_stream();
  int *number = on_device<int>(1);
  hipGraph_t graph;
  auto spoils = [&](hipStreamCaptureMode mode, hipError_t error, auto call) {
    OK(hipStreamBeginCapture(stream, mode));
    GIVES(call(), error);
    GIVES(hipStreamEndCapture(stream, &graph), error ? hipErrorStreamCaptureInvalidated : hipSuccess);
  };
  spoils(hipStreamCaptureModeRelaxed, hipErrorStreamCaptureUnsupported, hipDeviceSynchronize);
  spoils(hipStreamCaptureModeRelaxed, hipErrorStreamCaptureImplicit, [&] { return hipMemset(number, 0, 4); });
  spoils(hipStreamCaptureModeGlobal, hipErrorStreamCaptureUnsupported, [&] { return hipStreamSynchronize(other); });
  spoils(hipStreamCaptureModeRelaxed, hipSuccess, [&] { return hipStreamSynchronize(other); });
}

CASE(a_graph_refuses_what_amds_runtime_does) {
  int *number = on_device<int>(1), own = 0;
  hipGraph_t graph, reverse;
  hipGraphNode_t node;
  hipGraphExecUpdateResult update;
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphCreate(&reverse, 0));
  OK(hipGraphAddMemcpyNode1D(&node, graph, nullptr, 0, number, &own, 4, hipMemcpyHostToDevice));
  OK(hipGraphAddMemcpyNode1D(&node, reverse, nullptr, 0, &own, number, 4, hipMemcpyDeviceToHost));
  GIVES(hipGraphExecUpdate(instantiate(graph), reverse, &node, &update), hipErrorGraphExecUpdateFailure);
  EXPECT(update == hipGraphExecUpdateErrorParametersChanged);

  hipMemsetParams fill = {number, 4, 0, 0, 1, 1};
  GIVES(hipGraphAddMemsetNode(&node, graph, nullptr, 0, &fill), hipErrorInvalidValue);
  fill.height = 1;
  OK(hipGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
  OK(hipGraphMemsetNodeGetParams(node, &fill));
  EXPECT(fill.pitch == 0);

  hipMemAllocNodeParams allocation = {.bytesize = 4};
  GIVES(hipGraphAddMemAllocNode(&node, graph, nullptr, 0, &allocation), hipErrorInvalidValue);
  allocation.poolProps.allocType = hipMemAllocationTypePinned;
  allocation.poolProps.location.type = hipMemLocationTypeDevice;
  OK(hipGraphAddMemAllocNode(&node, graph, nullptr, 0, &allocation));
  hipGraphExec_t executable = instantiate(graph), second;
  GIVES(hipGraphNodeSetEnabled(executable, node, 0), hipErrorInvalidValue);
  GIVES(hipGraphInstantiate(&second, graph, nullptr, nullptr, 0), hipErrorNotSupported);
  GIVES(hipGraphInstantiateWithFlags(&second, reverse, 16), hipErrorInvalidValue);
}
