// Copies and fills, in one to three dimensions, by symbol and for arrays.
#include "capture/sim/api/entries.h"
#include "capture/sim/api/transfer_steps.h"

namespace wg::capture {
namespace {

// Each call has a blocking form, and an Async one with a stream as its last argument.
template <class... Stream>
struct Forms {
  static void copy(Call& call, void* to, const void* from, size_t bytes, cudaMemcpyKind kind, Stream... stream) {
    submit(call, linear_copy(call, to, from, bytes, kind), stream...);
  }

  static void copy_peer(Call& call, void* to, int to_ordinal, const void* from, int from_ordinal, size_t bytes,
                        Stream... stream) {
    call.device(to_ordinal);
    call.device(from_ordinal);
    copy(call, to, from, bytes, cudaMemcpyDeviceToDevice, stream...);
  }

  static void copy_2d(Call& call, void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t row_bytes,
                      size_t rows, cudaMemcpyKind kind, Stream... stream) {
    require(to_pitch >= row_bytes && from_pitch >= row_bytes, cudaErrorInvalidPitchValue);
    submit(call,
           copy_between(call, {address_of(to), to_pitch}, {address_of(from), from_pitch}, {row_bytes, rows}, kind),
           stream...);
  }

  static void copy_3d(Call& call, const cudaMemcpy3DParms* parameters, Stream... stream) {
    submit(call, volume_copy(call, checked(parameters)), stream...);
  }

  static void copy_3d_peer(Call& call, const cudaMemcpy3DPeerParms* parameters, Stream... stream) {
    const cudaMemcpy3DPeerParms& peer = checked(parameters);
    submit(call,
           volume_copy(call, {peer.srcArray, peer.srcPos, peer.srcPtr, peer.dstArray, peer.dstPos, peer.dstPtr,
                              peer.extent, cudaMemcpyDeviceToDevice}),
           stream...);
  }

  static void copy_to_symbol(Call& call, const void* symbol, const void* from, size_t bytes, size_t offset,
                             cudaMemcpyKind kind, Stream... stream) {
    submit(call, copy_to_variable(call, symbol, from, bytes, offset, kind), stream...);
  }

  static void copy_from_symbol(Call& call, void* to, const void* symbol, size_t bytes, size_t offset,
                               cudaMemcpyKind kind, Stream... stream) {
    submit(call, copy_from_variable(call, to, symbol, bytes, offset, kind), stream...);
  }

  static void copy_2d_to_array(Call& call, cudaArray_t to, size_t x_bytes, size_t y, const void* from, size_t pitch,
                               size_t row_bytes, size_t rows, cudaMemcpyKind kind, Stream... stream) {
    const Extent extent{row_bytes, rows};
    submit(call, copy_between(call, region_in(call, to, {x_bytes, y}, extent), {address_of(from), pitch}, extent, kind),
           stream...);
  }

  static void copy_2d_from_array(Call& call, void* to, size_t pitch, cudaArray_t from, size_t x_bytes, size_t y,
                                 size_t row_bytes, size_t rows, cudaMemcpyKind kind, Stream... stream) {
    const Extent extent{row_bytes, rows};
    submit(call, copy_between(call, {address_of(to), pitch}, region_in(call, from, {x_bytes, y}, extent), extent, kind),
           stream...);
  }

  static void copy_to_array(Call& call, cudaArray_t to, size_t x_bytes, size_t y, const void* from, size_t bytes,
                            cudaMemcpyKind kind, Stream... stream) {
    submit(call, copy_between(call, region_in(call, to, {x_bytes, y}, {}), {address_of(from)}, {bytes}, kind),
           stream...);
  }

  static void copy_from_array(Call& call, void* to, cudaArray_t from, size_t x_bytes, size_t y, size_t bytes,
                              cudaMemcpyKind kind, Stream... stream) {
    submit(call, copy_between(call, {address_of(to)}, region_in(call, from, {x_bytes, y}, {}), {bytes}, kind),
           stream...);
  }

  static void fill(Call& call, void* to, int value, size_t bytes, Stream... stream) {
    fill_2d(call, to, bytes, value, bytes, 1, stream...);
  }

  static void fill_2d(Call& call, void* to, size_t pitch, int value, size_t row_bytes, size_t rows, Stream... stream) {
    fill_3d(call, {to, pitch, row_bytes, rows}, value, {row_bytes, rows, 1}, stream...);
  }

  static void fill_3d(Call& call, cudaPitchedPtr to, int value, cudaExtent extent, Stream... stream) {
    const Region region{address_of(to.ptr), to.pitch, to.pitch * to.ysize};
    submit(call, FillCommand{region, {extent.width, extent.height, extent.depth}, static_cast<uint8_t>(value)},
           stream...);
  }
};

using Blocking = Forms<>;
using Async = Forms<cudaStream_t>;

void copy_2d_between_arrays(Call& call, cudaArray_t to, size_t to_x_bytes, size_t to_y, cudaArray_t from,
                            size_t from_x_bytes, size_t from_y, size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
  const Extent extent{row_bytes, rows};
  submit(call, copy_between(call, region_in(call, to, {to_x_bytes, to_y}, extent),
                            region_in(call, from, {from_x_bytes, from_y}, extent), extent, kind));
}

void copy_between_arrays(Call& call, cudaArray_t to, size_t to_x_bytes, size_t to_y, cudaArray_t from,
                         size_t from_x_bytes, size_t from_y, size_t bytes, cudaMemcpyKind kind) {
  submit(call, copy_between(call, region_in(call, to, {to_x_bytes, to_y}, {}),
                            region_in(call, from, {from_x_bytes, from_y}, {}), {bytes}, kind));
}

void get_symbol_address(Call& call, void** address, const void* symbol) {
  checked(address) = sim::host_pointer(call.context().modules.variable(symbol).address);
}

void get_symbol_size(Call& call, size_t* size, const void* symbol) {
  checked(size) = call.context().modules.variable(symbol).size;
}

}  // namespace

Entries copy_entries() {
  return {
      entry<"cudaMemcpy", Blocking::copy>(),
      entry<"cudaMemcpyAsync", Async::copy>(),
      entry<"cudaMemcpyPeer", Blocking::copy_peer>(),
      entry<"cudaMemcpyPeerAsync", Async::copy_peer>(),
      entry<"cudaMemcpy2D", Blocking::copy_2d>(),
      entry<"cudaMemcpy2DAsync", Async::copy_2d>(),
      entry<"cudaMemcpy3D", Blocking::copy_3d>(),
      entry<"cudaMemcpy3DAsync", Async::copy_3d>(),
      entry<"cudaMemcpyToSymbol", Blocking::copy_to_symbol>(),
      entry<"cudaMemcpyToSymbolAsync", Async::copy_to_symbol>(),
      entry<"cudaMemcpyFromSymbol", Blocking::copy_from_symbol>(),
      entry<"cudaMemcpyFromSymbolAsync", Async::copy_from_symbol>(),
      entry<"cudaMemset", Blocking::fill>(),
      entry<"cudaMemsetAsync", Async::fill>(),
      entry<"cudaMemset2D", Blocking::fill_2d>(),
      entry<"cudaMemset2DAsync", Async::fill_2d>(),
      entry<"cudaMemset3D", Blocking::fill_3d>(),
      entry<"cudaMemset3DAsync", Async::fill_3d>(),
      entry<"cudaGetSymbolAddress", get_symbol_address>(),
      entry<"cudaGetSymbolSize", get_symbol_size>(),
      entry<"cudaMemcpy3DPeer", Blocking::copy_3d_peer>(),
      entry<"cudaMemcpy3DPeerAsync", Async::copy_3d_peer>(),
      entry<"cudaMemcpy2DToArray", Blocking::copy_2d_to_array>(),
      entry<"cudaMemcpy2DToArrayAsync", Async::copy_2d_to_array>(),
      entry<"cudaMemcpy2DFromArray", Blocking::copy_2d_from_array>(),
      entry<"cudaMemcpy2DFromArrayAsync", Async::copy_2d_from_array>(),
      entry<"cudaMemcpyToArray", Blocking::copy_to_array>(),
      entry<"cudaMemcpyToArrayAsync", Async::copy_to_array>(),
      entry<"cudaMemcpyFromArray", Blocking::copy_from_array>(),
      entry<"cudaMemcpyFromArrayAsync", Async::copy_from_array>(),
      entry<"cudaMemcpy2DArrayToArray", copy_2d_between_arrays>(),
      entry<"cudaMemcpyArrayToArray", copy_between_arrays>(),
  };
}

}  // namespace wg::capture
