// Copies and fills as the driver API spells them.
#include <cuda.h>

#include "capture/sim/api/entries.h"
#include "capture/sim/api/transfer_steps.h"

namespace wg::capture {
namespace {

struct CopyEnd {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  CUarray array;
  cudaPos position;
  size_t pitch;
  size_t height;
};

Region region_at(Call& call, const CopyEnd& end, const Extent& extent) {
  if (end.type == CU_MEMORYTYPE_ARRAY)
    return region_in(call, reinterpret_cast<cudaArray_t>(end.array), end.position, extent);
  const void* start = end.type == CU_MEMORYTYPE_HOST ? end.host : sim::host_pointer(end.device);
  return region_in({const_cast<void*>(start), end.pitch == 0 ? extent.row_bytes : end.pitch, 0, end.height},
                   end.position);
}

template <class... Stream>
struct DriverForms {
  template <cudaMemcpyKind kind>
  static void copy(Call& call, void* to, const void* from, size_t bytes, Stream... stream) {
    submit(call, linear_copy(call, to, from, bytes, kind), stream...);
  }

  static void copy_peer(Call& call, void* to, CUcontext /*to_context*/, const void* from, CUcontext /*from_context*/,
                        size_t bytes, Stream... stream) {
    copy<cudaMemcpyDeviceToDevice>(call, to, from, bytes, stream...);
  }

  static void copy_2d(Call& call, const CUDA_MEMCPY2D* parameters, Stream... stream) {
    const CUDA_MEMCPY2D& p = checked(parameters);
    copy_region(call, {p.dstMemoryType, p.dstHost, p.dstDevice, p.dstArray, {p.dstXInBytes, p.dstY}, p.dstPitch},
                {p.srcMemoryType, p.srcHost, p.srcDevice, p.srcArray, {p.srcXInBytes, p.srcY}, p.srcPitch},
                {p.WidthInBytes, p.Height}, stream...);
  }

  static void copy_3d(Call& call, const CUDA_MEMCPY3D* parameters, Stream... stream) {
    const CUDA_MEMCPY3D& p = checked(parameters);
    copy_region(
        call,
        {p.dstMemoryType, p.dstHost, p.dstDevice, p.dstArray, {p.dstXInBytes, p.dstY, p.dstZ}, p.dstPitch, p.dstHeight},
        {p.srcMemoryType, p.srcHost, p.srcDevice, p.srcArray, {p.srcXInBytes, p.srcY, p.srcZ}, p.srcPitch, p.srcHeight},
        {p.WidthInBytes, p.Height, p.Depth}, stream...);
  }

  static void copy_region(Call& call, const CopyEnd& to, const CopyEnd& from, const Extent& extent, Stream... stream) {
    submit(call,
           copy_between(call, region_at(call, to, extent), region_at(call, from, extent), extent, cudaMemcpyDefault),
           stream...);
  }

  template <class Value>
  static void fill(Call& call, uint64_t to, Value value, size_t count, Stream... stream) {
    fill_2d(call, to, 0, value, count, 1, stream...);
  }

  template <class Value>
  static void fill_2d(Call& call, uint64_t to, size_t pitch, Value value, size_t count, size_t rows, Stream... stream) {
    require(to % sizeof value == 0 && count <= SIZE_MAX / sizeof value);
    submit(call, FillCommand{{to, pitch}, {count * sizeof value, rows}, value, sizeof value}, stream...);
  }
};

using AtOnce = DriverForms<>;
using InStream = DriverForms<cudaStream_t>;

}  // namespace

Entries driver_copy_entries() {
  return {
      entry<"cuMemcpy", AtOnce::copy<cudaMemcpyDefault>>(),
      entry<"cuMemcpyAsync", InStream::copy<cudaMemcpyDefault>>(),
      entry<"cuMemcpyPeer", AtOnce::copy_peer>(),
      entry<"cuMemcpyPeerAsync", InStream::copy_peer>(),
      entry<"cuMemcpyHtoD_v2", AtOnce::copy<cudaMemcpyHostToDevice>>(),
      entry<"cuMemcpyHtoDAsync_v2", InStream::copy<cudaMemcpyHostToDevice>>(),
      entry<"cuMemcpyDtoH_v2", AtOnce::copy<cudaMemcpyDeviceToHost>>(),
      entry<"cuMemcpyDtoHAsync_v2", InStream::copy<cudaMemcpyDeviceToHost>>(),
      entry<"cuMemcpyDtoD_v2", AtOnce::copy<cudaMemcpyDeviceToDevice>>(),
      entry<"cuMemcpyDtoDAsync_v2", InStream::copy<cudaMemcpyDeviceToDevice>>(),
      entry<"cuMemcpy2D_v2", AtOnce::copy_2d>(),
      entry<"cuMemcpy2DAsync_v2", InStream::copy_2d>(),
      entry<"cuMemcpy3D_v2", AtOnce::copy_3d>(),
      entry<"cuMemcpy3DAsync_v2", InStream::copy_3d>(),
      entry<"cuMemcpy2DUnaligned_v2", AtOnce::copy_2d>(),
      entry<"cuMemsetD8_v2", AtOnce::fill<uint8_t>>(),
      entry<"cuMemsetD8Async", InStream::fill<uint8_t>>(),
      entry<"cuMemsetD2D8_v2", AtOnce::fill_2d<uint8_t>>(),
      entry<"cuMemsetD2D8Async", InStream::fill_2d<uint8_t>>(),
      entry<"cuMemsetD16_v2", AtOnce::fill<uint16_t>>(),
      entry<"cuMemsetD16Async", InStream::fill<uint16_t>>(),
      entry<"cuMemsetD2D16_v2", AtOnce::fill_2d<uint16_t>>(),
      entry<"cuMemsetD2D16Async", InStream::fill_2d<uint16_t>>(),
      entry<"cuMemsetD32_v2", AtOnce::fill<uint32_t>>(),
      entry<"cuMemsetD32Async", InStream::fill<uint32_t>>(),
      entry<"cuMemsetD2D32_v2", AtOnce::fill_2d<uint32_t>>(),
      entry<"cuMemsetD2D32Async", InStream::fill_2d<uint32_t>>(),
  };
}

}  // namespace wg::capture
