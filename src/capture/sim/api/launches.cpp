// Kernel launches: by <<<...>>> as CUDA 12 and 13 compile it, and by the launch functions.
#include "capture/sim/api/entries.h"
#include "capture/sim/api/events.h"
#include "capture/sim/core/launch_check.h"
#include "platform/self.h"

namespace wg::capture {
namespace {

// A kernel's arguments are evaluated between push and pop, and may launch kernels themselves.
struct Configuration {
  dim3 grid;
  dim3 block;
  size_t dynamic_shared_bytes;
  cudaStream_t stream;
  Configuration* outer;
};

thread_local Configuration* pushed_configuration = nullptr;

unsigned push_configuration(dim3 grid, dim3 block, size_t dynamic_shared_bytes, cudaStream_t stream) {
  auto* pushed = new (std::nothrow) Configuration{grid, block, dynamic_shared_bytes, stream, pushed_configuration};
  if (pushed == nullptr) return last_error() = cudaErrorMemoryAllocation;
  pushed_configuration = pushed;
  return cudaSuccess;
}

cudaError_t pop_configuration(dim3* grid, dim3* block, size_t* dynamic_shared_bytes, cudaStream_t* stream) {
  const std::unique_ptr<Configuration> popped(pushed_configuration);
  if (popped == nullptr) return last_error() = cudaErrorMissingConfiguration;
  pushed_configuration = popped->outer;
  *grid = popped->grid;
  *block = popped->block;
  *dynamic_shared_bytes = popped->dynamic_shared_bytes;
  *stream = popped->stream;
  return cudaSuccess;
}

// A kernel's handle is the address that stands for it in host code.
cudaError_t get_kernel_handle(const void** handle, const void* function) {
  if (handle == nullptr) return last_error() = cudaErrorInvalidValue;
  *handle = function;
  return cudaSuccess;
}

void submit_launch(Call& call, const LaunchRequest& request, cudaStream_t stream) {
  static const bool blocks = platform::environment_variable("CUDA_LAUNCH_BLOCKING") == "1";
  const JobRef job = call.enqueue(stream, checked_launch(call, request, stream));
  if (blocks) call.context().wait(job);
}

template <bool cooperative>
void launch_kernel(Call& call, const void* function, dim3 grid, dim3 block, void** arguments,
                   size_t dynamic_shared_bytes, cudaStream_t stream) {
  submit_launch(call, {function, grid, block, arguments, dynamic_shared_bytes, cooperative}, stream);
}

template <bool cooperative, class... Extra>
void launch_by_driver(Call& call, const void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned dynamic_shared_bytes,
                      cudaStream_t stream, void** arguments, Extra... extra) {
  submit_launch(call,
                {function,
                 {grid_x, grid_y, grid_z},
                 {block_x, block_y, block_z},
                 arguments,
                 dynamic_shared_bytes,
                 cooperative,
                 extra...},
                stream);
}

// The driver's configuration has the runtime's layout, but only 32 bits for the shared memory.
template <class SharedBytes>
LaunchRequest request_in(const cudaLaunchConfig_t& given, const void* function) {
  LaunchRequest request{function, given.gridDim, given.blockDim, nullptr,
                        static_cast<SharedBytes>(given.dynamicSmemBytes)};
  require(given.numAttrs == 0 || given.attrs != nullptr);
  for (const cudaLaunchAttribute& attribute : std::span(given.attrs, given.numAttrs)) {
    if (attribute.id == cudaLaunchAttributeCooperative) request.cooperative = attribute.val.cooperative != 0;
    if (attribute.id != cudaLaunchAttributeClusterDimension) continue;
    const record::Shape cluster{attribute.val.clusterDim.x, attribute.val.clusterDim.y, attribute.val.clusterDim.z};
    if (cluster != record::Shape()) request.cluster = cluster;
  }
  return request;
}

// The attributes that are not read here are hints, or only allow an overlap. So an event that may fire early fires when
// the kernel ends.
template <class SharedBytes, class... Extra>
void launch_configured(Call& call, const cudaLaunchConfig_t* configuration, const void* function, void** arguments,
                       Extra... extra) {
  LaunchRequest request = request_in<SharedBytes>(checked(configuration), function);
  request.arguments = arguments;
  ((request.extra = extra), ...);
  submit_launch(call, request, configuration->stream);
  for (const cudaLaunchAttribute& attribute : std::span(configuration->attrs, configuration->numAttrs)) {
    if (attribute.id == cudaLaunchAttributeProgrammaticEvent)
      record_event(call, attribute.val.programmaticEvent.event, configuration->stream);
    if (attribute.id == cudaLaunchAttributeLaunchCompletionEvent)
      record_event(call, attribute.val.launchCompletionEvent.event, configuration->stream);
  }
}

// The blocks of all multiprocessors count, although a GPU's clusters cannot straddle its groups of them.
uint32_t resident_blocks_for(Call& call, const LaunchRequest& request, const Function& function) {
  if (request.dynamic_shared_bytes > function.max_dynamic_shared_bytes) return 0;
  const uint64_t threads = gpu::volume_of({request.block.x, request.block.y, request.block.z});
  require(threads > 0 && threads <= gpu::max_threads_per_block);
  return call.gpu().multiprocessor_count *
         resident_blocks_of(call.gpu(), function.block_of(threads, request.dynamic_shared_bytes));
}

template <class SharedBytes>
void get_active_clusters(Call& call, int* clusters, const void* address, const cudaLaunchConfig_t* configuration) {
  const LaunchRequest request = request_in<SharedBytes>(checked(configuration), address);
  const Function& function = *call.context().modules.function(address);
  const uint64_t size = gpu::volume_of(cluster_of(request, function).value_or(record::Shape()));
  require(size > 0 && size <= largest_cluster_of(function, call.gpu()), cudaErrorInvalidClusterSize);
  checked(clusters) = static_cast<int>(resident_blocks_for(call, request, function) / size);
}

template <class SharedBytes>
void get_largest_cluster(Call& call, int* size, const void* address, const cudaLaunchConfig_t* configuration) {
  const LaunchRequest request = request_in<SharedBytes>(checked(configuration), address);
  const Function& function = *call.context().modules.function(address);
  const uint64_t required = gpu::volume_of(function.required_cluster);
  checked(size) =
      static_cast<int>(std::min<uint64_t>(required != 0 ? required : largest_cluster_of(function, call.gpu()),
                                          resident_blocks_for(call, request, function)));
}

}  // namespace

void add_launch_entries(EntryTable& table) {
  table.add_plain<push_configuration, "__cudaPushCallConfiguration">();
  table.add_plain<pop_configuration, "__cudaPopCallConfiguration">();
  table
      .add_plain<get_kernel_handle, "__cudaGetKernel", "cudaGetKernel", "cudaGetFuncBySymbol", "cuKernelGetFunction">();
  table.add<launch_kernel<false>, "__cudaLaunchKernel", "cudaLaunchKernel">();
  table.add<launch_kernel<true>, "cudaLaunchCooperativeKernel">();
  table.add<launch_configured<size_t>, "cudaLaunchKernelExC">();
  table.add<launch_by_driver<false, void**>, "cuLaunchKernel">();
  table.add<launch_by_driver<true>, "cuLaunchCooperativeKernel">();
  table.add<launch_configured<uint32_t, void**>, "cuLaunchKernelEx">();
  table.add<get_active_clusters<size_t>, "cudaOccupancyMaxActiveClusters">();
  table.add<get_active_clusters<uint32_t>, "cuOccupancyMaxActiveClusters">();
  table.add<get_largest_cluster<size_t>, "cudaOccupancyMaxPotentialClusterSize">();
  table.add<get_largest_cluster<uint32_t>, "cuOccupancyMaxPotentialClusterSize">();
}

}  // namespace wg::capture
