// Tensor maps, which tell the tensor memory accelerator (TMA) how to copy a tensor.
#include <cuda.h>

#include <cstring>

#include "capture/sim/api/entries.h"
#include "sim/tensor_map.h"

namespace wg::capture {
namespace {

using sim::TensorElement;
using sim::TensorMap;

constexpr uint32_t row_alignment = 16, longest_side = 256;

// What both kinds of map are given.
struct TensorArguments {
  CUtensorMapDataType type;
  uint32_t rank;
  void* address;
  const uint64_t* sizes;
  const uint64_t* strides;
  const uint32_t* steps;
  CUtensorMapInterleave interleave;
  CUtensorMapSwizzle swizzle;
  CUtensorMapL2promotion promotion;
  CUtensorMapFloatOOBfill fill;
};

uint32_t alignment_of(const TensorMap& map) {
  return map.interleave == CU_TENSOR_MAP_INTERLEAVE_32B || map.element > TensorElement::b4x16 ? 2 * row_alignment
                                                                                              : row_alignment;
}

void set_address(TensorMap& map, const void* address) {
  map.address = address_of(address);
  require(map.address % alignment_of(map) == 0);
}

void set_formats(TensorMap& map, const TensorArguments& given) {
  using enum TensorElement;
  constexpr std::array elements{u8,  u16,  u32,     s32,  u64,      s64,   f16,       f32,
                                f64, bf16, f32_ftz, tf32, tf32_ftz, b4x16, b4x16_p64, b6x16_p32};
  const uint32_t swizzle = given.swizzle, widest = CU_TENSOR_MAP_SWIZZLE_128B;
  require(static_cast<uint32_t>(given.type) < elements.size() &&
          static_cast<uint32_t>(given.interleave) <= CU_TENSOR_MAP_INTERLEAVE_32B &&
          swizzle <= CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B &&
          static_cast<uint32_t>(given.promotion) <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B &&
          static_cast<uint32_t>(given.fill) <= CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA);
  map.element = elements[given.type];
  map.interleave = given.interleave;
  map.swizzle = static_cast<sim::TensorSwizzle>(std::min(swizzle, widest));
  map.atom = static_cast<sim::SwizzleAtom>(swizzle - std::min(swizzle, widest));
  map.fills_with_nan = given.fill;
  require(!map.fills_with_nan || (map.element >= f16 && map.element < b4x16));
  require(map.interleave != CU_TENSOR_MAP_INTERLEAVE_32B || swizzle == CU_TENSOR_MAP_SWIZZLE_32B);
}

TensorMap map_of(Call& call, const TensorArguments& given) {
  require(call.gpu().architecture() >= gpu::hopper, cudaErrorNotSupported);
  constexpr uint32_t longest_step = 8;
  TensorMap map;
  set_formats(map, given);
  set_address(map, given.address);
  require(given.rank >= (map.interleave == 0 ? 1 : 3) && given.rank <= TensorMap::most_dimensions);
  require(given.sizes != nullptr && given.steps != nullptr && (given.rank == 1 || given.strides != nullptr));
  map.highest_dimension = given.rank - 1;
  for (uint32_t dimension = 0; dimension < given.rank; ++dimension) {
    require(given.sizes[dimension] - 1 <= UINT32_MAX && given.steps[dimension] - 1 < longest_step);
    map.sizes[dimension] = given.sizes[dimension];
    map.steps[dimension] = given.steps[dimension];
    if (dimension == 0) continue;
    const uint64_t stride = map.strides[dimension - 1] = given.strides[dimension - 1];
    require(stride % alignment_of(map) == 0 && stride < uint64_t{1} << 40);
  }
  return map;
}

void give(CUtensorMap* result, const TensorMap& map) {
  const uint32_t row_bytes = map.box[0] * bits_of(map.element) / 8;
  require(map.interleave != 0 ||
          (row_bytes % row_alignment == 0 && (map.swizzle_bytes() == 0 || row_bytes <= map.swizzle_bytes())));
  require(result != nullptr);
  std::memcpy(static_cast<void*>(result), &map, sizeof map);
}

void encode_tiled(Call& call, CUtensorMap* result, CUtensorMapDataType type, uint32_t rank, void* address,
                  const uint64_t* sizes, const uint64_t* strides, const uint32_t* box, const uint32_t* steps,
                  CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                  CUtensorMapFloatOOBfill fill) {
  TensorMap map = map_of(call, {type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill});
  require(box != nullptr);
  for (uint32_t dimension = 0; dimension < rank; ++dimension) {
    require(box[dimension] - 1 < longest_side);
    map.box[dimension] = box[dimension];
  }
  give(result, map);
}

void encode_im2col(Call& call, CUtensorMap* result, CUtensorMapDataType type, uint32_t rank, void* address,
                   const uint64_t* sizes, const uint64_t* strides, const int* lower, const int* upper,
                   uint32_t channels, uint32_t pixels, const uint32_t* steps, CUtensorMapInterleave interleave,
                   CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  constexpr uint32_t most_pixels = 1024;
  TensorMap map = map_of(call, {type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill});
  require(rank >= 3 && lower != nullptr && upper != nullptr && channels - 1 < longest_side && pixels - 1 < most_pixels);
  map.is_im2col = 1;
  map.box = {static_cast<uint16_t>(channels), static_cast<uint16_t>(pixels)};
  const int reach = 1 << (16 / (rank - 2) - 1);  // A corner has 16 bits for all its coordinates.
  for (uint32_t axis = 0; axis < rank - 2; ++axis) {
    require(std::min(lower[axis], upper[axis]) >= -reach && std::max(lower[axis], upper[axis]) < reach);
    map.lower_corner[axis] = static_cast<int16_t>(lower[axis]);
    map.upper_corner[axis] = static_cast<int16_t>(upper[axis]);
  }
  give(result, map);
}

void replace_tensor_address(Call& /*call*/, CUtensorMap* result, void* address) {
  TensorMap map;
  require(result != nullptr);
  std::memcpy(static_cast<void*>(&map), result, sizeof map);
  require(map.mark == TensorMap::our_mark);
  set_address(map, address);
  give(result, map);
}

}  // namespace

void add_tensor_map_entries(EntryTable& table) {
  table.add<encode_tiled, "cuTensorMapEncodeTiled">();
  table.add<encode_im2col, "cuTensorMapEncodeIm2col">();
  table.add<replace_tensor_address, "cuTensorMapReplaceAddress">();
}

}  // namespace wg::capture
