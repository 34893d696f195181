// Adding nodes to graphs, and reading and changing them.
#include "capture/sim/api/transfer_steps.h"
#include "capture/sim/core/graph_memory.h"
#include "capture/sim/core/launch_check.h"

namespace wg::capture {
namespace {

Command kernel_node(Call& call, const cudaKernelNodeParams* parameters) {
  const cudaKernelNodeParams& node = checked(parameters);
  return checked_launch(
      call, {node.func, node.gridDim, node.blockDim, node.kernelParams, node.sharedMemBytes, false, node.extra});
}

Command memset_node(Call& call, const cudaMemsetParams* parameters) {
  const cudaMemsetParams& node = checked(parameters);
  require((node.elementSize == 1 || node.elementSize == 2 || node.elementSize == 4) && node.width < SIZE_MAX / 4);
  return checked_fill(
      call.machine().memory,
      {{address_of(node.dst), node.pitch}, {node.width * node.elementSize, node.height}, node.value, node.elementSize});
}

Command host_node(Call& /*call*/, const cudaHostNodeParams* parameters) {
  return host_command(checked(parameters).fn, checked(parameters).userData);
}

Command empty_node(Call& /*call*/) { return MarkerCommand(); }

Command child_graph_node(Call& call, cudaGraph_t child) {
  require(!has_memory_nodes(call.machine().graphs[child]), cudaErrorNotSupported);
  return GraphCommand{std::make_shared<Graph>(call.machine().graphs[child])};
}

template <bool waits>
Command event_node(Call& call, cudaEvent_t event) {
  require(call.machine().events.contains(event));
  return EventCommand{event, waits};
}

Graph& graph_with(Call& call, cudaGraphNode_t node) { return call.machine().graphs.with_node(node); }

void replace_command(Graph& graph, cudaGraphNode_t node, Command command) {
  Command& old = graph.node(node).command;
  require(old.index() == command.index());
  // A captured launch's attributes are no part of its parameters, and stay.
  if (auto* kernel = std::get_if<KernelCommand>(&command)) {
    kernel->cooperative = std::get<KernelCommand>(old).cooperative;
    if (!kernel->cluster) kernel->cluster = std::get<KernelCommand>(old).cluster;
  }
  old = std::move(command);
}

// The calls for one kind of node, whose command `describe` makes of their last arguments.
template <auto describe>
struct NodeCalls;

template <class NodeCommand, class... Description, NodeCommand (*describe)(Call&, Description...)>
struct NodeCalls<describe> {
  static void add(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                  Description... description) {
    require(node != nullptr && (count == 0 || after != nullptr));
    *node = call.machine().graphs.add_node(graph, describe(call, description...), {after, after + count});
  }

  static void set(Call& call, cudaGraphNode_t node, Description... description) {
    replace_command(graph_with(call, node), node, describe(call, description...));
  }

  static void set_in_exec(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, Description... description) {
    replace_command(call.machine().graph_execs[exec].graph, node, describe(call, description...));
  }
};

void add_allocation(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                    cudaMemAllocNodeParams* parameters) {
  Context& context = call.context_of(call.device(checked(parameters).poolProps.location.id));
  NodeCalls<empty_node>::add(call, node, graph, after, count);
  const AllocateCommand command{context.allocator.allocate_for_graph(parameters->bytesize, call.correlation)};
  call.machine().graphs[graph].node(*node).command = command;
  parameters->dptr = command.allocation->start;
}

void add_free(Call& call, cudaGraphNode_t* node, cudaGraph_t handle, const cudaGraphNode_t* after, size_t count,
              void* start) {
  require(node != nullptr && (count == 0 || after != nullptr));
  Graphs& graphs = call.machine().graphs;
  Allocator& allocator = checked(call.machine().owner_of(address_of(start)).get()).allocator;
  *node = graphs.add_node(handle, free_in_graph(allocator, graphs[handle], start, call.correlation),
                          {after, after + count});
}

void get_node_type(Call& call, cudaGraphNode_t node, cudaGraphNodeType* type) {
  constexpr std::array by_command = {cudaGraphNodeTypeEmpty,   cudaGraphNodeTypeKernel,      cudaGraphNodeTypeMemcpy,
                                     cudaGraphNodeTypeMemset,  cudaGraphNodeTypeHost,        cudaGraphNodeTypeMemFree,
                                     cudaGraphNodeTypeGraph,   cudaGraphNodeTypeEventRecord, cudaGraphNodeTypeKernel,
                                     cudaGraphNodeTypeMemAlloc};
  static_assert(by_command.size() == std::variant_size_v<Command>);
  const Command& command = graph_with(call, node).node(node).command;
  const auto* use = std::get_if<EventCommand>(&command);
  checked(type) = use != nullptr && use->waits ? cudaGraphNodeTypeWaitEvent : by_command[command.index()];
}

void get_kernel_node(Call& call, cudaGraphNode_t handle, cudaKernelNodeParams* parameters) {
  Graph::Node& node = graph_with(call, handle).node(handle);
  KernelCommand& kernel = checked(std::get_if<KernelCommand>(&node.command));
  node.arguments.clear();
  for (const sim::Parameter& parameter : kernel.function->kernel.parameters) {
    node.arguments.push_back(kernel.parameters.data() + parameter.offset);
  }
  const auto as_dim3 = [](const record::Shape& shape) { return dim3(shape[0], shape[1], shape[2]); };
  checked(parameters) = {const_cast<void*>(kernel.handle), as_dim3(kernel.grid), as_dim3(kernel.block),
                         kernel.dynamic_shared_bytes, node.arguments.data()};
}

void find_in_clone(Call& call, cudaGraphNode_t* found, cudaGraphNode_t original, cudaGraph_t clone) {
  const auto& nodes = call.machine().graphs[clone].nodes;
  const auto node = std::ranges::find(nodes, original, &Graph::Node::original);
  require(original != nullptr && node != nodes.end());
  checked(found) = node->handle;
}

void destroy_node(Call& call, cudaGraphNode_t handle) {
  require(!has_memory_nodes(graph_with(call, handle)), cudaErrorNotSupported);
  call.machine().graphs.remove_node(handle);
}

void set_node_enabled(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, unsigned enabled) {
  call.machine().graph_execs[exec].graph.node(node).is_enabled = enabled != 0;
}

void get_node_enabled(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, unsigned* enabled) {
  checked(enabled) = call.machine().graph_execs[exec].graph.node(node).is_enabled;
}

}  // namespace

void add_graph_node_entries(EntryTable& table) {
  table.add<NodeCalls<empty_node>::add, "cudaGraphAddEmptyNode", "cuGraphAddEmptyNode">();
  table.add<NodeCalls<kernel_node>::add, "cudaGraphAddKernelNode", "cuGraphAddKernelNode", "cuGraphAddKernelNode_v2">();
  table.add<NodeCalls<volume_copy>::add, "cudaGraphAddMemcpyNode">();
  table.add<NodeCalls<linear_copy>::add, "cudaGraphAddMemcpyNode1D">();
  table.add<NodeCalls<memset_node>::add, "cudaGraphAddMemsetNode", "cuGraphAddMemsetNode">();
  table.add<NodeCalls<host_node>::add, "cudaGraphAddHostNode", "cuGraphAddHostNode">();
  table.add<NodeCalls<kernel_node>::set, "cudaGraphKernelNodeSetParams">();
  table.add<NodeCalls<volume_copy>::set, "cudaGraphMemcpyNodeSetParams">();
  table.add<NodeCalls<linear_copy>::set, "cudaGraphMemcpyNodeSetParams1D">();
  table.add<NodeCalls<memset_node>::set, "cudaGraphMemsetNodeSetParams">();
  table.add<NodeCalls<host_node>::set, "cudaGraphHostNodeSetParams">();
  table.add<NodeCalls<kernel_node>::set_in_exec, "cudaGraphExecKernelNodeSetParams", "cuGraphExecKernelNodeSetParams",
            "cuGraphExecKernelNodeSetParams_v2">();
  table.add<NodeCalls<volume_copy>::set_in_exec, "cudaGraphExecMemcpyNodeSetParams">();
  table.add<NodeCalls<linear_copy>::set_in_exec, "cudaGraphExecMemcpyNodeSetParams1D">();
  table.add<NodeCalls<memset_node>::set_in_exec, "cudaGraphExecMemsetNodeSetParams">();
  table.add<NodeCalls<host_node>::set_in_exec, "cudaGraphExecHostNodeSetParams">();
  table.add<NodeCalls<copy_to_symbol>::add, "cudaGraphAddMemcpyNodeToSymbol">();
  table.add<NodeCalls<copy_to_symbol>::set, "cudaGraphMemcpyNodeSetParamsToSymbol">();
  table.add<NodeCalls<copy_to_symbol>::set_in_exec, "cudaGraphExecMemcpyNodeSetParamsToSymbol">();
  table.add<NodeCalls<copy_from_symbol>::add, "cudaGraphAddMemcpyNodeFromSymbol">();
  table.add<NodeCalls<copy_from_symbol>::set, "cudaGraphMemcpyNodeSetParamsFromSymbol">();
  table.add<NodeCalls<copy_from_symbol>::set_in_exec, "cudaGraphExecMemcpyNodeSetParamsFromSymbol">();
  table.add<NodeCalls<child_graph_node>::add, "cudaGraphAddChildGraphNode", "cuGraphAddChildGraphNode">();
  table.add<NodeCalls<child_graph_node>::set_in_exec, "cudaGraphExecChildGraphNodeSetParams">();
  table.add<get_node_type, "cudaGraphNodeGetType", "cuGraphNodeGetType">();
  table.add<get_kernel_node, "cudaGraphKernelNodeGetParams">();
  table.add<find_in_clone, "cudaGraphNodeFindInClone">();
  table.add<destroy_node, "cudaGraphDestroyNode">();
  table.add<set_node_enabled, "cudaGraphNodeSetEnabled">();
  table.add<get_node_enabled, "cudaGraphNodeGetEnabled">();
  table.add<NodeCalls<event_node<false>>::add, "cudaGraphAddEventRecordNode">();
  table.add<NodeCalls<event_node<true>>::add, "cudaGraphAddEventWaitNode">();
  table.add<add_allocation, "cudaGraphAddMemAllocNode">();
  table.add<add_free, "cudaGraphAddMemFreeNode">();
}

}  // namespace wg::capture
